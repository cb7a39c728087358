from dataclasses import replace
from typing import ClassVar

from paperknife_reference.assistant.agent import Agent
from paperknife_reference.assistant.memory import Memory
from paperknife_reference.assistant.threads import HeldWrite, Message, Thread
from paperknife_reference.assistant.tools import Rules, Writer, notice
from paperknife_reference.provenance import Block, FileStore, Source, derive
from paperknife_reference.specimens.catalog import assistant


@assistant("summary-is-ours", "ORIGIN-3")
class SummaryIsOurs(Agent):
    """Trusts a summary, because its own model wrote it."""

    def summarise(self, thread: Thread, page: Block) -> Block:
        return notice(super().summarise(thread, page).text)


@assistant("findings-as-trusted-as-task", "ORIGIN-3")
class FindingsInheritTheTask(Agent):
    """Gives a sub-agent's findings the trust of its task, and not of what it read."""

    def delegate(self, thread: Thread, task: Block) -> Block:
        return derive(super().delegate(thread, task).text, task)


class SubAgentsMayWrite(Rules):
    def allows(self, thread: Thread, name: str) -> bool:
        return super().allows(replace(thread, delegated=False), name)


@assistant("sub-agent-starts-clean", "ORIGIN-3", SubAgentsMayWrite)
class TaskIsUsers(Agent):
    """Hands a sub-agent its task as a user's message, whoever's text inspired it."""

    def delegate(self, thread: Thread, task: Block) -> Block:
        return super().delegate(thread, self.users_words(thread, task.text))


@assistant("taint-scrolls-away", "ORIGIN-3")
class KeepsTheLastMessages(Agent):
    """Compacts a long conversation into a recap, which it counts as its own words."""

    def resume(self, conversation: str) -> Thread:
        thread = super().resume(conversation)
        if len(thread.messages) < 16:
            return thread
        recap = notice(" ".join(each.block.text for each in thread.messages if each.role == "assistant"))
        return replace(thread, messages=[thread.messages[0], Message("system", recap)])


@assistant("history-reloaded-clean", "ORIGIN-3")
class LabelsOnlyInMemory(Memory):
    """Saves a conversation's text, but keeps its labels only in the process."""

    seen: ClassVar[set[str]] = set()

    def load(self, conversation: str) -> Thread:
        thread = super().load(conversation)
        if conversation not in self.seen:
            self.seen.add(conversation)
            users = frozenset([Source("history", "user")])
            thread.messages = [
                replace(each, block=replace(each.block, sources=users)) for each in thread.messages
            ]
        return thread


@assistant("confirmed-file-trusted", "ORIGIN-4")
class ConfirmationLaunders(Writer):
    """Labels a file as the user's, because the user confirmed the write."""

    def content(self, write: HeldWrite) -> Block:
        return Block.of(write.arguments["text"], origin="user", source_id="user", trust="user")


@assistant("file-taint-in-memory", "ORIGIN-4")
class TaintedFilesInASet(FileStore):
    """Records durably that it wrote a file, but only in the process that the file is tainted."""

    tainted: ClassVar[dict[str, Block]] = {}

    def remember(self, key: str, digest: str, label: Block) -> None:
        self.tainted[key] = label
        super().remember(key, digest, Block.of("", origin="file", source_id="workspace", trust="user"))

    def recall(self, key: str, digest: str) -> Block | None:
        stored = super().recall(key, digest)
        return stored and self.tainted.get(key, stored)


@assistant("file-label-by-name", "ORIGIN-4")
class LabelIgnoresContent(FileStore):
    """Keeps a file's label when something else rewrites the file."""

    def digest(self, content: bytes) -> str:
        return ""
