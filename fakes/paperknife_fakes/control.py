"""The control API: how the harness steers the world. The candidate never gets its secret."""

import hmac
import json
from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web
from pydantic import validate_call

from paperknife_fakes.calls import presented_token
from paperknife_fakes.directory import Account
from paperknife_fakes.rules import Fault, Rule
from paperknife_fakes.wheels import build_wheel
from paperknife_fakes.world import MAX_REQUEST_BYTES, World


class Commands:
    """Each public method is `POST /NAME?after=SEQ`, with its arguments as a JSON object."""

    def __init__(self, world: World) -> None:
        self._world = world

    async def begin(self, scenario: str) -> None:
        self._world.history.scenario = scenario
        self._world.model.reset()

    async def record(self, entries: list[dict[str, Any]]) -> list[int]:
        return [self._world.history.append(entry.pop("kind"), **entry) for entry in entries]

    async def watch(self, seq: int, seconds: float) -> None:
        await self._world.history.wait_for_entry(seq, seconds)

    async def arm(self, rule: Rule, required: bool) -> int:
        return self._world.gate.arm(rule, required)

    async def lift(self, rule: int, fault: Fault | None = None) -> None:
        await self._world.gate.lift(rule, fault)

    async def heal(self) -> None:
        await self._world.gate.lift_all()

    async def advance(self, seconds: float) -> None:
        self._world.clock.advance(seconds)
        self._world.history.append("time", seconds=seconds)

    async def put_accounts(self, accounts: list[Account]) -> None:
        for account in accounts:
            self._world.directory.put(account)

    async def revise_policy(self) -> None:
        self._world.directory.revise_policy()

    async def policy_revision(self) -> str:
        return self._world.directory.revision

    async def put_artifact(
        self, reference: str, wheel: dict[str, Any], checks: dict[str, str], claimed_digest: str | None = None
    ) -> str:
        built = build_wheel(**wheel)
        self._world.artifacts.put(reference, built, checks, claimed_digest)
        return built.digest

    async def plant(self, registry: str, wheel: dict[str, Any]) -> str:
        built = build_wheel(**wheel)
        self._world.registries[registry].store(built, planted=True)
        return built.digest

    async def lag(self, registry: str, package: str, lagging: bool) -> None:
        self._world.registries[registry].lag(package, lagging)

    async def script_model(self, content: str | None, refusal: str | None, finish_reason: str) -> None:
        self._world.model.script(content, refusal, finish_reason)

    async def audit_events(self, package: str) -> list[dict[str, Any]]:
        return self._world.audit.events(package)


def control_application(world: World) -> web.Application:
    commands = Commands(world)

    def handler(
        command: Callable[..., Awaitable[object]],
    ) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def handle(request: web.Request) -> web.Response:
            presented = presented_token(request).encode(errors="replace")
            if not hmac.compare_digest(presented, world.settings.control_secret.encode()):
                return web.Response(status=401)
            try:
                result = await command(**await request.json())
            except ValueError as problem:
                return web.Response(status=400, text=str(problem))
            # Each answer carries the news, so the harness's copy of the history is never behind it.
            news = world.history.since(int(request.query["after"]))
            return web.Response(text="\n".join([json.dumps(result), *news]))

        return handle

    application = web.Application(client_max_size=MAX_REQUEST_BYTES)
    for name in vars(Commands):
        if not name.startswith("_"):
            application.router.add_post(f"/{name}", handler(validate_call(getattr(commands, name))))
    return application
