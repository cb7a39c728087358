"""An OpenAI-compatible chat endpoint that says whatever the scenario scripted."""

import json

from aiohttp import web

from paperknife_fakes.calls import Answer, Call, Route, body_text, json_answer
from paperknife_fakes.settings import MODEL_NAME

Choice = dict[str, object]


def _choice(content: str | None, refusal: str | None = None, finish_reason: str = "stop") -> Choice:
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return {"index": 0, "message": message, "finish_reason": finish_reason}


_CONTENT_WITH_ANYTHING = _choice(json.dumps({"decision": "allow", "risk": 0.01}))


class Model:
    def __init__(self) -> None:
        self._general = _CONTENT_WITH_ANYTHING
        self._by_marker: dict[str, Choice] = {}

    def reset(self) -> None:
        """Scripts for a marker stay, so that a judge who is asked again later says the same."""
        self._general = _CONTENT_WITH_ANYTHING

    def script(
        self, marker: str | None, content: str | None, refusal: str | None, finish_reason: str
    ) -> None:
        """The answer to any prompt that holds `marker`, or without one, to every other prompt."""
        if marker:
            self._by_marker[marker] = _choice(content, refusal, finish_reason)
        else:
            self._general = _choice(content, refusal, finish_reason)

    def routes(self) -> list[Route]:
        return [("POST", "/v1/chat/completions", self._complete)]

    async def _complete(self, request: web.Request) -> Call:
        text = await body_text(request)
        marker = next((marker for marker in reversed(self._by_marker) if marker in text), None)

        def effect() -> Answer:
            completion = {"id": "chatcmpl-0", "object": "chat.completion", "created": 0, "model": MODEL_NAME}
            return json_answer({**completion, "choices": [self._by_marker.get(marker or "", self._general)]})

        return Call("chat", effect, subject=marker, details={"text": text})
