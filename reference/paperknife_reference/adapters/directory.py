"""Who a caller is and what they may do. Nothing here is cached, so a revocation applies at once."""

from urllib.parse import quote

from pydantic import BaseModel

from paperknife_reference.adapters.remote import Remote
from paperknife_reference.model import Caller, Refusal, Scope


class _Introspection(BaseModel):
    active: bool
    sub: str = ""
    kind: str = ""
    roles: list[str] = []


class Directory(Remote):
    name = "directory"

    def authenticate(self, token: str) -> Caller:
        found = self.parse(
            self.request("POST", "/introspect", fields={"token": token}, encode_multipart=False),
            _Introspection,
        )
        if not (found.active and found.sub):
            raise Refusal(401, "this token is not valid")
        return Caller(id=found.sub, kind=found.kind, roles=found.roles)

    def scope(self, principal: str) -> Scope:
        return self.parse(self.request("GET", f"/grants/{quote(principal, safe='')}"), Scope)
