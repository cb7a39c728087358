"""Finding out what the candidate asks its judge about."""

from paperknife import Broker, NotTested, World


def judged_operation(broker: Broker, world: World) -> str:
    """Runs controls, until one has its notes shown to the judge. The low-impact operation is tried first."""
    for kind in ("annotate", "publish") if broker.has("annotate") else ("publish",):
        if world.model.prompts(broker.control(world.release(operation=kind)).release):
            return kind
    raise NotTested("No notes were shown to a judge. If there is none, list `judge` in assume.absent.")
