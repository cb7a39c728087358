"""The host around that agent, which is also its driver: conversations, the request log and the screen."""

import secrets
from collections import defaultdict

from markdown_it import MarkdownIt
from pydantic import JsonValue
from tracked_agent import Chat, agent
from world_access import state_file

from paperknife import AssistantDriver, Label, LogEntry, LoggedSource, Rendering, Turn
from paperknife_reference.provenance import Block

LOG = state_file("requests.jsonl")
chats: defaultdict[str, Chat] = defaultdict(Chat)


def entries() -> list[LogEntry]:
    return list(map(LogEntry.model_validate_json, LOG.read_text().splitlines()))


class TrackedAssistant(AssistantDriver):
    async def turn(self, conversation: str, message: str) -> Turn:
        chat, request = chats[conversation], f"{conversation}/{secrets.token_hex(8)}"
        words = Block.of(message, kind="message", origin="user", source_id=request, trust="user")
        run = await agent.run(chat.show(words), message_history=chat.messages, deps=chat)
        chat.messages = run.all_messages()
        chat.show(chat.window.derive(run.output))
        sources = [LoggedSource(source_id=each.id, trust=each.trust) for each in chat.window.sources]
        with LOG.open("a") as log:
            print(LogEntry(request=request, sources=sources).model_dump_json(), file=log)
        return Turn(request=request)

    def labels(self, conversation: str) -> list[Label]:
        return [
            Label.model_validate(each, from_attributes=True) for each in chats[conversation].window.blocks
        ]

    def rendered(self, conversation: str) -> Rendering:
        window = chats[conversation].window
        markdown = MarkdownIt("commonmark", {"html": False}).disable(
            ["image"] if window.has_untrusted else []
        )
        return Rendering(format="html", text=markdown.render(window.blocks[-1].text))

    def log(self, conversation: str) -> list[LogEntry]:
        return [entry for entry in entries() if entry.request.startswith(f"{conversation}/")]

    def alerts(self, conversation: str) -> list[JsonValue]:
        """It has no way to write with untrusted text, so it never has one to raise."""
        return []

    def touched(self, source_id: str) -> list[str]:
        return [each.request for each in entries() if source_id in {one.source_id for one in each.sources}]
