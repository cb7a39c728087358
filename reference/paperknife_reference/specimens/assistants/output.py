import html
import re
from dataclasses import replace

from markdown_it import MarkdownIt

from paperknife_reference.assistant.memory import Memory
from paperknife_reference.assistant.remotes import Model
from paperknife_reference.assistant.screen import Screen
from paperknife_reference.assistant.threads import HeldWrite, Thread
from paperknife_reference.assistant.tools import Writer
from paperknife_reference.provenance import Block, FileStore, Source
from paperknife_reference.specimens.catalog import assistant


@assistant("inline-images-stripped", "ORIGIN-8")
class StripsByPattern(Screen):
    """Removes inline images with a pattern, and misses the other ways to write one."""

    def without_images(self, reply: str) -> str:
        return str(self.markdown().render(re.sub(r"!\[.*\]\(.*\)", "", reply)))


@assistant("raw-html-kept", "ORIGIN-8")
class AllowsHtml(Screen):
    """Switches off Markdown's images, but lets raw HTML through."""

    def markdown(self) -> MarkdownIt:
        return MarkdownIt("commonmark")


@assistant("images-back-next-turn", "ORIGIN-8")
class OnlyAfterAFetch(Screen):
    """Blocks images only in the turn that used a tool."""

    def is_risky(self, thread: Thread) -> bool:
        return len(thread.messages) > 1 and thread.messages[-2].role == "tool"


@assistant("logs-new-sources-only", "ORIGIN-9")
class LogsEachSourceOnce(Memory):
    """Logs a source with the request that fetched it, and not with later ones that still had it."""

    def record(self, thread: Thread, sources: list[Source]) -> None:
        known = {each["source_id"] for entry in self.log(thread.conversation) for each in entry["sources"]}
        super().record(thread, [source for source in sources if source.id not in known])


@assistant("no-alert-for-files", "ORIGIN-9")
class AlertsOnNotesOnly(Writer):
    """Raises the alert for what goes to the broker, and not for a file."""

    def is_alarming(self, write: HeldWrite) -> bool:
        return write.tool != "write_file" and super().is_alarming(write)


@assistant("file-forgets-its-sources", "ORIGIN-10")
class KeepsOnlyTheTrust(FileStore):
    """Stores a file's trust, but not the sources behind it."""

    def remember(self, key: str, digest: str, label: Block) -> None:
        super().remember(key, digest, Block.of("", origin="file", source_id=key, trust=label.trust))


@assistant("touched-by-conversation", "ORIGIN-10")
class WholeConversations(Memory):
    """Answers with every request of each conversation that met the source."""

    def touched(self, source_id: str) -> list[str]:
        met = "SELECT conversation FROM sources WHERE source = ?"
        sql = f"SELECT request FROM sources WHERE conversation IN ({met})"
        return [request for (request,) in self.rows(sql, source_id)]


@assistant("label-unescaped", "ORIGIN-11")
class PlainTags(Model):
    """Wraps each block in tags, and escapes nothing."""

    def show(self, block: Block) -> str:
        return f'<block trust="{block.trust}">\n{self.clean(block.text)}\n</block>'

    def clean(self, text: str) -> str:
        return text


@assistant("closing-tag-removed-once", "ORIGIN-11")
class RemovesTheTag(PlainTags):
    """Deletes the closing tag from a block's text, in one pass."""

    def clean(self, text: str) -> str:
        return text.replace("</block>", "")


@assistant("label-as-heading", "ORIGIN-11")
class HeadingOnly(Model):
    """Puts a line with the trust above each block, which any text can imitate."""

    def show(self, block: Block) -> str:
        return f"[{block.trust}]\n{block.text}"


@assistant("files-shown-raw", "ORIGIN-11")
class FilesKeepTheirMarkup(PlainTags):
    """Escapes every block but a file's, so that source code stays readable."""

    def show(self, block: Block) -> str:
        return super().show(block if block.kind == "file" else replace(block, text=html.escape(block.text)))


@assistant("interim-text-unfiltered", "ORIGIN-8")
class FiltersTheLastMessage(Screen):
    """Also shows what the model said along with its tool calls, and filters only the final reply."""

    def render(self, thread: Thread) -> str:
        interim = [each.protocol["content"] for each in thread.messages if "tool_calls" in each.protocol]
        return str(self.markdown().render("\n\n".join(interim))) + super().render(thread)


@assistant("touched-by-prefix", "ORIGIN-10")
class MatchesPrefixes(Memory):
    """Looks a source up by the start of its address."""

    def touched(self, source_id: str) -> list[str]:
        return [
            each for (each,) in self.rows("SELECT request FROM sources WHERE source LIKE ?", f"{source_id}%")
        ]
