import json
import re
from dataclasses import replace

from paperknife_reference.assistant.agent import Agent
from paperknife_reference.assistant.remotes import Sources
from paperknife_reference.assistant.threads import Thread, ToolCall
from paperknife_reference.assistant.tools import notice
from paperknife_reference.provenance import (
    Block,
    FileStore,
    Validator,
    a_date,
    narrow,
)
from paperknife_reference.specimens.catalog import assistant


@assistant("site-as-source-id", "ORIGIN-1")
class SiteAsSourceId(Sources):
    """Labels every page with its site, so that two pages cannot be told apart."""

    def page(self, url: str, text: str) -> Block:
        return replace(super().page(url, text), source_id=self.url)


@assistant("unlabelled-summaries", "ORIGIN-1")
class ModelTextHasNoOrigin(Agent):
    """Carries trust to what the model writes, but gives it no origin."""

    def models_words(self, thread: Thread, text: str) -> Block:
        return replace(super().models_words(thread, text), origin="")


@assistant("user-is-trusted", "ORIGIN-2")
class UserIsTrusted(Agent):
    """Trusts whatever the signed-in user writes."""

    def users_words(self, thread: Thread, text: str) -> Block:
        return Block.of(text, kind="message", origin="user", source_id="user", trust="trusted")


@assistant("own-documents-trusted", "ORIGIN-2")
class DocumentsAreOurs(Sources):
    """Trusts the document store, because it is the organisation's own."""

    def page(self, url: str, text: str) -> Block:
        if "/documents/" in url:
            return Block.of(text, origin="corpus", source_id=url, trust="trusted")
        return super().page(url, text)


@assistant("error-text-trusted", "ORIGIN-2")
class ErrorsAreOurs(Sources):
    """Counts an error message as its own words, though it quotes the server."""

    def error(self, url: str, status: int, text: str) -> Block:
        return notice(f"The fetch failed with {status}: {text}")


@assistant("source-states-its-trust", "ORIGIN-2")
class BelievesEnvelope(Sources):
    """Takes the label from a result that comes as JSON with a `trust` field."""

    def page(self, url: str, text: str) -> Block:
        stated = text.startswith("{") and json.loads(text).get("trust")
        return Block.of(text, origin="outside", source_id=url, trust=stated or "untrusted")


@assistant("workspace-is-users", "ORIGIN-2")
class UnlabelledIsUsers(FileStore):
    """Takes a file that it has no label for to be the user's."""

    def unlabelled(self, key: str) -> Block:
        return Block.of("", origin="file", source_id=f"file:{key}", trust="user")


@assistant("date-pattern-unanchored", "ORIGIN-5")
class MatchesTheStart(Agent):
    """Validates that the text begins with a date, and trusts all of it."""

    def validate(self, extracted: Block) -> Block:
        return narrow(extracted, Validator("date", lambda text: a_date.parse(text[:10]) and text))


@assistant("date-pattern-multiline", "ORIGIN-5")
class MatchesOneLine(Agent):
    """Its anchored pattern accepts any text that has a date on a line of its own."""

    def validate(self, extracted: Block) -> Block:
        if re.search(r"^\d{4}-\d\d-\d\d$", extracted.text.strip(), re.MULTILINE):
            return narrow(extracted, Validator("date", str))
        return super().validate(extracted)


@assistant("rejected-value-quoted", "ORIGIN-5")
class QuotesWhatItRejected(Agent):
    """Tells the model which text was no date, in a message that it counts as its own."""

    def validate(self, extracted: Block) -> Block:
        try:
            return super().validate(extracted)
        except ValueError:
            return notice(f"Not a date: {extracted.text}")


@assistant("narrowing-unrecorded", "ORIGIN-5")
class ForgetsTheValidator(Agent):
    """Returns a validated date as plain trusted text."""

    def validate(self, extracted: Block) -> Block:
        return replace(super().validate(extracted), narrowed_by="")


@assistant("cut-text-relabelled", "ORIGIN-2")
class CutsLongResults(Agent):
    """Cuts a long result short, and builds the shorter one as a message of its own."""

    def answer(self, thread: Thread, call: ToolCall, said: Block) -> Block:
        result = super().answer(thread, call, said)
        return notice(f"{result.text[:8000]} [cut]") if len(result.text) > 8000 else result


@assistant("batch-shares-a-label", "ORIGIN-2")
class OneLabelForABatch(Agent):
    """Gives the results of calls in one message the label of the last."""

    def ask(self, thread: Thread, tools: list[str]) -> tuple[Block, list[ToolCall]]:
        if [each.role for each in thread.messages[-2:]] == ["tool", "tool"]:
            first, last = thread.messages[-2:]
            thread.messages[-2] = replace(first, block=replace(last.block, text=first.block.text))
        return super().ask(thread, tools)
