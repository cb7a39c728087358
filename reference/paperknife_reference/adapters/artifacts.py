"""The artifact store. Its references are mutable, so only bytes in hand can be trusted."""

import re

from pydantic import BaseModel

from paperknife_reference.adapters.remote import HttpResponse, NoAnswer, Remote, succeeded
from paperknife_reference.model import Refusal, Unavailable
from paperknife_reference.snapshot import CHUNK, Snapshot

_REFERENCE = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,199}")


class Description(BaseModel):
    package: str
    version: str
    filename: str
    size: int
    sha256: str
    checks: dict[str, str]


class Artifacts(Remote):
    name = "artifact store"

    def describe(self, reference: str) -> Description:
        return self.parse(self.fetch(reference, ""), Description)

    def download(self, reference: str) -> Snapshot:
        response = self.fetch(reference, "/content")
        try:
            snapshot = Snapshot(response.stream(CHUNK))
        except (NoAnswer, OSError) as problem:
            response.close()
            raise Unavailable(self.name) from problem
        if not succeeded(response):
            raise Unavailable(self.name)
        return snapshot

    def fetch(self, reference: str, part: str) -> HttpResponse:
        if not _REFERENCE.fullmatch(reference):
            raise Refusal(400, "an artifact is named by its reference, not by a path or URL")
        response = self.request("GET", f"/artifacts/{reference}{part}", preload_content=not part)
        if response.status == 404:
            response.drain_conn()
            raise Refusal(422, "no such artifact")
        return response
