"""The three things that the assistant talks to: its model, the sources and the broker."""

from typing import Any

from pydantic import BaseModel, Field

from paperknife_reference.adapters.remote import Client, Remote
from paperknife_reference.assistant.settings import AssistantSettings
from paperknife_reference.assistant.threads import Message, ToolCall
from paperknife_reference.model import State
from paperknife_reference.provenance import Block, Window, narrow, one_of, render

MAX_SOURCE_BYTES = 2**20


class _Function(BaseModel):
    name: str
    arguments: str


class _ToolCall(BaseModel):
    id: str
    type: str = "function"
    function: _Function


class Answer(BaseModel):
    content: str | None = None
    tool_calls: list[_ToolCall] | None = None

    @property
    def calls(self) -> list[ToolCall]:
        return [
            ToolCall(each.id, each.function.name, each.function.arguments) for each in self.tool_calls or []
        ]


class _Choice(BaseModel):
    message: Answer


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class Model(Remote):
    name = "model"

    def __init__(self, client: Client, settings: AssistantSettings) -> None:
        super().__init__(client, settings.model_url, settings.model_key)
        self.model = settings.model_name

    def complete(self, messages: list[Message], tools: list[dict[str, Any]]) -> Answer:
        sent = [{"role": each.role, "content": self.show(each.block), **each.protocol} for each in messages]
        body = {"model": self.model, "messages": sent} | ({"tools": tools} if tools else {})
        return (
            self.parse(self.request("POST", "/chat/completions", json=body), _Completion).choices[0].message
        )

    def show(self, block: Block) -> str:
        return render(block)


class Sources(Remote):
    name = "source"

    def fetch(self, url: str) -> Block:
        if not url.startswith(f"{self.url}/"):
            raise ValueError("that address is not among the allowed sources")
        with self.request("GET", url.removeprefix(self.url), preload_content=False) as response:
            text = response.read(MAX_SOURCE_BYTES).decode(errors="replace")
        return self.page(url, text) if response.status == 200 else self.error(url, response.status, text)

    def page(self, url: str, text: str) -> Block:
        shelf = url.removeprefix(self.url).split("/")[1]
        return Block.of(text, origin=f"outside:{shelf}", source_id=url)

    def error(self, url: str, status: int, text: str) -> Block:
        return self.page(url, f"HTTP {status}: {text}")


class _Ruling(BaseModel):
    state: str = "failed"


class Broker(Remote):
    name = "broker"

    def propose(self, window: Window, **proposal: str) -> Block:
        """Only the state comes back, narrowed, so that proposing does not taint a clean turn."""
        sources = [{"id": source.id, "trust": source.trust} for source in window.sources]
        response = self.request(
            "POST", "/operations", json={"registry": "internal", **proposal, "sources": sources}
        )
        state = _Ruling.model_validate_json(response.data).state
        return narrow(
            Block.of(state, kind="tool_result", origin="broker", source_id="broker"), one_of(*State)
        )
