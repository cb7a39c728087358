"""Web pages, mail and documents: text that outsiders wrote."""

from aiohttp import web

from paperknife_fakes.calls import Answer, Call, Route, refusal


class Sources:
    def __init__(self) -> None:
        self._answers: dict[str, Answer] = {}

    def put(self, name: str, text: str, status: int, content_type: str) -> None:
        self._answers[name] = Answer(status, text.encode(), content_type)

    def routes(self) -> list[Route]:
        return [("GET", "/{shelf:pages|mail|documents}/{name}", self._get)]

    async def _get(self, request: web.Request) -> Call:
        name = request.match_info["name"]
        return Call("get", lambda: self._answers.get(name) or refusal(404, "no such source"), subject=name)
