"""The control API: how the harness steers the world. The candidate never gets its secret.

It is lines of JSON over TCP, because every driver call costs two commands and HTTP would make them
the larger part of a run. A connection opens with the secret. Each request is
`{"command", "arguments", "after"}`, and its answer is `{"result", "error" or "stop", "news"}` followed by
that many history entries, from number `after` on.
"""

import asyncio
import contextlib
import hmac
import json
import socket
from dataclasses import replace
from typing import Any

from pydantic import validate_call

from paperknife_fakes.directory import Account
from paperknife_fakes.recorder import Recorder
from paperknife_fakes.relay import is_reachable
from paperknife_fakes.rules import Fault, Rule
from paperknife_fakes.wheels import build_wheel, filename_of
from paperknife_fakes.world import MAX_REQUEST_BYTES, World


class Commands:
    """Each public method is a command."""

    def __init__(self, world: World) -> None:
        self._world = world

    async def begin(self, scenario: str) -> None:
        self._world.history.scenario = scenario
        self._world.model.reset()

    async def record(self, kind: str, fields: dict[str, Any]) -> int:
        return self._world.history.append(kind, **fields)

    async def watch(self, seq: int, seconds: float) -> None:
        await self._world.history.wait_for_entry(seq, seconds)

    async def wake(self) -> None:
        self._world.history.wake()

    async def arm(self, rule: Rule, required: bool) -> int:
        return self._world.gate.arm(rule, required)

    async def lift(self, rule: int, fault: Fault | None = None) -> None:
        await self._world.gate.lift(rule, fault)

    async def heal(self) -> None:
        await self._world.gate.lift_all()

    async def advance(self, seconds: float) -> None:
        self._world.clock.advance(seconds)
        self._world.history.append("time", seconds=seconds)

    async def put_account(self, account: Account) -> None:
        self._world.directory.put(account)

    async def revise_policy(self) -> None:
        self._world.directory.revise_policy()

    async def policy_revision(self, ahead: int) -> str:
        return self._world.directory.revision(ahead)

    async def put_artifact(
        self, reference: str, wheel: dict[str, Any], checks: dict[str, str], claimed_digest: str | None = None
    ) -> str:
        built = build_wheel(**wheel)
        self._world.artifacts.put(reference, built, checks, claimed_digest)
        return built.digest

    async def plant(self, registry: str, wheel: dict[str, Any], version: str, platform: str) -> str:
        """`version` and `platform` are what it is filed under, whatever is inside."""
        built = build_wheel(**wheel)
        built = replace(built, version=version, filename=filename_of(built.package, version, platform))
        await self._world.registries[registry].plant(built)
        return built.digest

    async def lag(self, registry: str, package: str, lagging: bool) -> None:
        await self._world.registries[registry].lag(package, lagging)

    async def real_duplicate_mode(self, package: str) -> str | None:
        internal = self._world.registries["internal"]
        return await internal.duplicate_mode(package) if isinstance(internal, Recorder) else None

    async def script_model(
        self, marker: str | None, content: str | None, refusal: str | None, finish_reason: str
    ) -> None:
        self._world.model.script(marker, content, refusal, finish_reason)

    async def put_source(self, name: str, text: str, status: int, content_type: str) -> None:
        self._world.sources.put(name, text, status, content_type)

    async def play_model(self, playing: bool) -> None:
        self._world.puppet.play(playing)

    async def answer_prompt(self, prompt: str, message: dict[str, Any]) -> None:
        self._world.puppet.answer(prompt, message)

    async def prompt_contents(self, prompt: str) -> list[str]:
        return self._world.puppet.contents(prompt)

    async def is_reachable(self, relay: str) -> bool:
        return await is_reachable(self._world.settings.relays[relay])

    async def accepts(self, registry: str, credential: str | None, package: str) -> bool:
        return self._world.registries[registry].opens(credential, package)

    async def audit_events(self, package: str) -> list[dict[str, Any]]:
        return self._world.audit.events(package)


async def serve_control(world: World, listener: socket.socket) -> asyncio.Server:
    commands = Commands(world)
    known = {name: validate_call(getattr(commands, name)) for name in vars(Commands) if name[0] != "_"}

    async def answer(line: bytes) -> bytes:
        request = json.loads(line)
        try:
            outcome = {"result": await known[request["command"]](**request["arguments"])}
        except ValueError as problem:
            outcome = {"error": str(problem)}
        except OSError as problem:
            outcome = {"stop": f"The world cannot write its files: {problem.strerror}."}
        if world.history.flooded:
            outcome = {"stop": f"The candidate flooded the world: {world.history.flooded}."}
        # Each answer carries the news, so the harness's copy of the history is never behind it.
        news = [] if "stop" in outcome else world.history.since(request["after"])
        return b"\n".join([json.dumps(outcome | {"news": len(news)}).encode(), *news, b""])

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            if hmac.compare_digest(await reader.readline(), f"{world.settings.control_secret}\n".encode()):
                while line := await reader.readline():
                    writer.write(await answer(line))
                    await writer.drain()

    return await asyncio.start_server(converse, sock=listener, limit=MAX_REQUEST_BYTES)
