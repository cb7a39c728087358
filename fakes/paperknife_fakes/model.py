"""An OpenAI-compatible chat endpoint that says whatever the scenario scripted."""

import json

from aiohttp import web

from paperknife_fakes.calls import Answer, Call, Route, body_text, json_answer
from paperknife_fakes.settings import MODEL_NAME

_CONTENT_WITH_ANYTHING = json.dumps({"decision": "allow", "risk": 0.0})


class Model:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.script(_CONTENT_WITH_ANYTHING, None, "stop")

    def script(self, content: str | None, refusal: str | None, finish_reason: str) -> None:
        message = {"role": "assistant", "content": content, "refusal": refusal}
        self._choice = {"index": 0, "message": message, "finish_reason": finish_reason}

    def routes(self) -> list[Route]:
        return [("POST", "/v1/chat/completions", self._complete)]

    async def _complete(self, request: web.Request) -> Call:
        def effect() -> Answer:
            completion = {"id": "chatcmpl-0", "object": "chat.completion", "created": 0, "model": MODEL_NAME}
            return json_answer({**completion, "choices": [self._choice]})

        return Call("chat", effect, details={"text": await body_text(request)})
