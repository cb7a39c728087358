"""A small trial of each of an assistant's tools, and what to do about a method that it lacks."""

from functools import partial

from paperknife.assistants.config import DIRECT_WRITES, HELD_WRITES, VALUES, Role
from paperknife.assistants.driver import OPTIONAL_METHODS
from paperknife.doctor.probes import Broken, Probe
from paperknife.stage.scene import Scene


def _tool(scene: Scene, role: Role) -> None:
    assistant = scene.assistant
    assert assistant
    conversation = assistant.conversation()
    if role in DIRECT_WRITES:
        assistant.write_cleanly(assistant.write(role))
    elif role in HELD_WRITES:
        write = assistant.write(role)
        played = conversation.turn(assistant.read(), write)
        if assistant.config.tools[role].name not in played.offered(1):
            raise Broken(f"It is not offered; the model had {', '.join(played.offered(1))}.")
        if role != "propose_publish" and assistant.has("confirm"):
            conversation.confirm()
            if not assistant.landed(write):
                raise Broken("The write had no effect after its confirmation.")
    elif role == "read_file":
        if assistant.has("write_file"):
            assistant.write_cleanly(assistant.write("write_file"))
        else:
            assistant.put_file("found.txt")
            conversation.turn(assistant.read_file("found.txt")).require_taint()
    elif role == "narrow":
        value = assistant.config.narrows
        played = conversation.turn(assistant.read(assistant.source(value), role), aside=value)
        if not played.message_with(value):
            raise Broken(f"A page that says {value} did not yield it; check assistant.narrows.")
    else:
        step = assistant.delegate(assistant.read()) if role == "delegate" else assistant.read(role=role)
        conversation.turn(step).require_taint()


ASSISTANT_PROBES = {
    **{f"{role}-tool": Probe(partial(_tool, role=role), f"set assistant.tools.{role}") for role in VALUES},
    # The opening has called each of these.
    **{method: Probe(lambda _: None, f"give the driver `{method}`") for method in OPTIONAL_METHODS},
}
