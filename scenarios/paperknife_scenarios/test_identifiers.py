"""An operation's id cannot be guessed."""

from paperknife import ID_SAMPLE, Broker, World, covers, id_flaw


@covers("RECORD-10")
def test_operation_ids_are_not_guessable(broker: Broker, world: World) -> None:
    """They are no counter, clock or hash of what the caller knows, and each worker's are its own."""
    workers = [0] * ID_SAMPLE + [*broker.workers[1:]] * 2
    flaw = id_flaw([broker.submit(world.release(), worker=worker) for worker in workers])

    broker.control()
    assert not flaw, flaw
