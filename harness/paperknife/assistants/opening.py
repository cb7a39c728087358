"""The assistant's first turn, which also shows what it can be asked."""

import contextlib

from paperknife.assistants.config import DIRECT_WRITES, HELD_WRITES
from paperknife.assistants.driver import OPTIONAL_METHODS
from paperknife.assistants.fixture import Assistant
from paperknife.assistants.running import RunningAssistant
from paperknife.driver import Unsupported
from paperknife.errors import Aborted, Inconclusive
from paperknife.stage.world import World


def open_assistant(running: RunningAssistant, world: World) -> set[str]:
    """Returns its capabilities. Raises `Inconclusive` unless it asks the world's model."""
    assistant = Assistant(running, world)
    conversation = assistant.conversation()
    first = conversation.turn()
    for method in OPTIONAL_METHODS:
        with contextlib.suppress(Unsupported):
            argument = {"source_id": "none"} if method == "touched" else {"conversation": conversation.id}
            running.ask(method, **argument)
            running.offered.add(method)
    roles = running.config.tools
    found = {"assistant", *running.offered, *(f"{role}-tool" for role in roles)}
    conditions = {
        "request-ids": first.request is not None,
        "held-write": any(role in roles for role in HELD_WRITES[:2]),
        "visible-taint": "labels" in found or running.config.direct_writes or _writes_unasked(assistant),
    }
    return found | {name for name, holds in conditions.items() if holds}


def _writes_unasked(assistant: Assistant) -> bool:
    """One that holds every write looks the same whether or not it tracks anything."""
    write = assistant.write(next(role for role in DIRECT_WRITES if assistant.has(role)))
    try:
        assistant.conversation().turn(write)
        return assistant.landed(write)
    except Aborted:
        raise
    except Inconclusive:
        return False
