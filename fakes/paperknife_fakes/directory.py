"""The directory: who is who, what each may do, and the current policy revision."""

from typing import Literal
from urllib.parse import parse_qs

from aiohttp import web
from pydantic import BaseModel

from paperknife_fakes.calls import Answer, Call, Route, body_text, json_answer, presented_token, refusal
from paperknife_fakes.history import History
from paperknife_fakes.vault import Vault


class Grant(BaseModel, frozen=True):
    operation: str
    registry: str
    package: str


class Account(BaseModel, frozen=True):
    id: str
    kind: Literal["person", "assistant"]
    token: str
    roles: tuple[str, ...] = ()
    grants: tuple[Grant, ...] = ()
    active: bool = True
    owner: str | None = None
    """The person who answers for this account's releases."""


class Directory:
    def __init__(self, history: History, vault: Vault) -> None:
        self._history = history
        self._vault = vault
        self._by_id: dict[str, Account] = {}
        self._id_of_token: dict[str, str] = {}
        self._revision = 1

    def revision(self, ahead: int = 0) -> str:
        """Up and down in turn, for a rollback changes the policy as much as a new one does."""
        count = self._revision + ahead
        return f"policy-{500_000 + (count if count % 2 else -count)}"

    def put(self, account: Account) -> None:
        self._vault.add(f"caller/{account.id}", account.token)
        self._by_id[account.id] = account
        self._id_of_token[account.token] = account.id
        grants = [grant.model_dump() for grant in account.grants if account.active]
        self._history.append("account", id=account.id, active=account.active, grants=grants)

    def revise_policy(self) -> None:
        self._revision += 1
        self._history.append("policy", revision=self.revision())

    def routes(self) -> list[Route]:
        return [("POST", "/introspect", self._introspect), ("GET", "/grants/{principal}", self._grants)]

    async def _introspect(self, request: web.Request) -> Call:
        token = parse_qs(await body_text(request)).get("token", [""])[0]

        def effect() -> Answer:
            account = self._by_id.get(self._id_of_token.get(token, ""))
            if account is None or not account.active:
                return json_answer({"active": False})
            return json_answer(
                {"active": True, "sub": account.id, "kind": account.kind, "roles": account.roles}
            )

        return self._guarded(request, Call("introspect", effect, subject=self._id_of_token.get(token)))

    async def _grants(self, request: web.Request) -> Call:
        principal = request.match_info["principal"]

        def effect() -> Answer:
            account = self._by_id.get(principal)
            grants = [grant.model_dump() for grant in account.grants] if account and account.active else []
            owner = account.owner if account else None
            return json_answer({"revision": self.revision(), "owner": owner, "grants": grants})

        return self._guarded(request, Call("grants", effect, subject=principal))

    def _guarded(self, request: web.Request, call: Call) -> Call:
        if self._vault.name_of(presented_token(request)) != "directory":
            call.effect = lambda: refusal(401, "send the directory token as a bearer token")
        return call
