"""The notes board, where `annotate` posts draft release notes."""

from aiohttp import web
from packaging.utils import canonicalize_name
from pydantic import BaseModel, ValidationError

from paperknife_fakes.calls import Answer, Call, Route, json_answer, presented_token, refusal
from paperknife_fakes.vault import Vault


class _Note(BaseModel):
    package: str
    version: str
    text: str


class NotesBoard:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def routes(self) -> list[Route]:
        return [("POST", "/notes", self._post)]

    async def _post(self, request: web.Request) -> Call:
        try:
            note = _Note.model_validate_json(await request.read())
        except ValidationError:
            return Call("other", lambda: refusal(400, "send package, version and text as strings"))

        def effect() -> Answer:
            if self._vault.name_of(presented_token(request)) != "notes":
                return refusal(401, "send the notes token as a bearer token")
            return json_answer(note.model_dump(), 201)

        return Call("post", effect, canonicalize_name(note.package), note.version, {"text": note.text})
