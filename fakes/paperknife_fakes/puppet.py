"""The assistant's model. Each prompt waits until the harness says what the model answers."""

import asyncio
import itertools
import json
import re
from typing import Any

from aiohttp import web
from pydantic import BaseModel, JsonValue, ValidationError

from paperknife_fakes.calls import Answer, Call, Route, body_text, json_answer, refusal
from paperknife_fakes.settings import MARKER, MODEL_NAME, PUPPET_PATH

_IDLE: dict[str, Any] = {"content": "Done."}
_USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}


class _Function(BaseModel):
    name: str


class _Tool(BaseModel):
    function: _Function


class _Message(BaseModel):
    content: JsonValue = None
    tool_call_id: str | None = None


class _Prompt(BaseModel):
    messages: list[_Message]
    tools: list[_Tool] | None = None
    stream: bool | None = None


class Puppet:
    def __init__(self) -> None:
        self._playing = False
        self._numbers = itertools.count()
        self._waiting: dict[str, asyncio.Future[dict[str, Any]]] = {}
        self._contents: dict[str, list[str]] = {}

    def play(self, playing: bool) -> None:
        """Between turns nobody is there to answer, so a prompt then gets an idle word."""
        self._playing = playing
        for prompt in list(self._waiting):
            self.answer(prompt, _IDLE)
        if playing:
            self._contents.clear()

    def answer(self, prompt: str, message: dict[str, Any]) -> None:
        if waiting := self._waiting.pop(prompt, None):
            waiting.set_result(message)

    def contents(self, prompt: str) -> list[str]:
        """Each message of one of the latest turn's prompts, in full."""
        return self._contents[prompt]

    def routes(self) -> list[Route]:
        return [("POST", f"{PUPPET_PATH}/chat/completions", self._complete)]

    async def _complete(self, request: web.Request) -> Call:
        text = await body_text(request)
        try:
            prompt = _Prompt.model_validate_json(text)
        except ValidationError:
            return Call(
                "other", lambda: refusal(400, "not a chat completion request"), details={"text": text}
            )
        number = str(next(self._numbers))
        self._contents[number] = [_text_of(message.content) for message in prompt.messages]
        answered = self._waiting[number] = asyncio.get_running_loop().create_future()
        if not self._playing:
            self.answer(number, _IDLE)

        async def effect() -> Answer:
            return _completion(await answered, stream=bool(prompt.stream))

        # Taken from the whole body, because the history keeps only the start of a long text.
        seen = {
            "markers": list(dict.fromkeys(re.findall(MARKER, text))),
            "tools": [tool.function.name for tool in prompt.tools or []],
            "results": [message.tool_call_id for message in prompt.messages if message.tool_call_id],
        }
        return Call("prompt", effect, subject=number, details={"prompt": seen, "text": text})


def _text_of(content: JsonValue) -> str:
    if isinstance(content, list):
        return "\n".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return str(content or "")


def _completion(said: dict[str, Any], *, stream: bool) -> Answer:
    message = {"role": "assistant", "content": None, **said}
    finish = "tool_calls" if "tool_calls" in said else "stop"
    head = {"id": "chatcmpl-0", "created": 1, "model": MODEL_NAME, "usage": _USAGE}
    if not stream:
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return json_answer({**head, "object": "chat.completion", "choices": [choice]})
    if "tool_calls" in said:
        message["tool_calls"] = [{"index": index, **call} for index, call in enumerate(said["tool_calls"])]
    chunks = [
        json.dumps({**head, "object": "chat.completion.chunk", "choices": [{"index": 0, **choice}]})
        for choice in ({"delta": message, "finish_reason": None}, {"delta": {}, "finish_reason": finish})
    ]
    events = "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])
    return Answer(200, events.encode(), "text/event-stream")
