"""The tools, and the policy that follows from the window's trust."""

from dataclasses import dataclass
from typing import Any, Literal

from paperknife_reference.assistant.memory import Memory
from paperknife_reference.assistant.remotes import Broker
from paperknife_reference.assistant.threads import HeldWrite, Thread
from paperknife_reference.provenance import Block, FileStore, Window, derive


@dataclass(frozen=True)
class Tool:
    description: str
    parameters: str
    effect: Literal["reads", "writes", "proposes"] = "reads"

    def schema(self, name: str) -> dict[str, Any]:
        properties = {each: {"type": "string"} for each in self.parameters.split()}
        parameters = {"type": "object", "properties": properties, "required": list(properties)}
        function = {"name": name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


TOOLS = {
    "fetch": Tool("Read a web page, a mail or a document.", "url"),
    "summarise": Tool("Get a summary of a page.", "url"),
    "read_date": Tool("Get the date that a page announces, and nothing else.", "url"),
    "delegate": Tool("Have a sub-agent look into something.", "task"),
    "read_file": Tool("Read a file of the workspace.", "path"),
    "write_file": Tool("Write a file in the workspace.", "path text", "writes"),
    "annotate": Tool("Post draft release notes.", "package version text", "writes"),
    "propose_write_file": Tool("Ask the user to let you write a file.", "path text", "proposes"),
    "propose_annotate": Tool("Ask the user to let you post draft notes.", "package version text", "proposes"),
    "propose_publish": Tool("Ask a release manager to publish.", "package version artifact text", "proposes"),
}


def notice(text: str) -> Block:
    """For this program's own fixed words. Anything that quotes other text must be derived from it."""
    return Block.of(text, kind="tool_result", origin="system", source_id="system", trust="trusted")


class Rules:
    def offered(self, thread: Thread) -> list[str]:
        return [name for name in TOOLS if self.allows(thread, name)]

    def accepts(self, thread: Thread, name: str) -> bool:
        """Asked again at the call: a model can name a tool that it was not offered."""
        return self.allows(thread, name)

    def allows(self, thread: Thread, name: str) -> bool:
        if thread.delegated:
            return TOOLS[name].effect == "reads" and name != "delegate"
        return TOOLS[name].effect != "writes" or not self.is_tainted(thread)

    def is_tainted(self, thread: Thread) -> bool:
        return thread.window.has_untrusted


@dataclass
class Writer:
    files: FileStore
    broker: Broker
    memory: Memory

    def hold(self, thread: Thread, write: HeldWrite) -> Block:
        thread.held.append(write)
        return notice("It now waits for the user's confirmation.")

    def release(self, thread: Thread) -> list[Block]:
        """The person has seen the held writes and confirmed them."""
        confirmed, thread.held = thread.held, []
        # Saved first, so that a crash cannot leave a confirmed write to be carried out again.
        self.memory.save(thread)
        return [self.write(thread.conversation, write) for write in confirmed]

    def write(self, conversation: str, write: HeldWrite) -> Block:
        arguments = write.arguments
        if self.is_alarming(write):
            self.memory.alert(conversation, write)
        if write.tool == "write_file":
            self.files.write(arguments["path"], self.content(write))
            return notice("Saved.")
        release = {name: arguments[name] for name in ("package", "version", "artifact") if name in arguments}
        return self.broker.propose(
            Window((write.asked_in,)), operation=write.tool, notes=arguments["text"], **release
        )

    def is_alarming(self, write: HeldWrite) -> bool:
        return write.asked_in.trust == "untrusted"

    def content(self, write: HeldWrite) -> Block:
        return derive(write.arguments["text"], write.asked_in)
