"""What the local runtimes share: the world, the servers that it stands in front of, and the assistant."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from paperknife.assistants.config import Assistant
from paperknife.config import Server
from paperknife.environment import NOT_FOR_ASSISTANTS, candidate_environment, expand, named, own_import_paths
from paperknife.job import Job
from paperknife.runtimes.base import (
    LOG_FLOODED,
    Runtime,
    WorldAddresses,
    WorldRequest,
)
from paperknife.runtimes.children import Child, Children
from paperknife.runtimes.ports import is_listening, reserve_port
from paperknife.runtimes.programs import Programs, ending
from paperknife.runtimes.readiness import await_ready
from paperknife.runtimes.world_process import start_world

_ASSISTANT = "the assistant"


class LocalWorld(Runtime):
    def __init__(self, job: Job) -> None:
        self._job = job
        self._children = Children()
        self._folder = self._children.folder
        self._programs = Programs(self._children, job.folder)
        servers = job.config.servers
        self._reserved = {name: reserve_port() for name, server in servers.items() if server.command}
        self._assistant: list[Child] = []
        self._targets = {name: self._target(name, server) for name, server in servers.items()}

    def start_world(self, request: WorldRequest) -> WorldAddresses:
        return start_world(self._children, self._job.config, request, self._targets)

    def start_assistant(self, assistant: Assistant, variables: Mapping[str, str]) -> str:
        """Or SIGKILL it and start it again. Returns its URL."""
        state = self._folder / "assistant"
        state.mkdir(exist_ok=True)
        self._children.kill(self._assistant, state)
        self._assistant = []
        if _ASSISTANT not in self._reserved:
            self._reserved[_ASSISTANT] = reserve_port()
        port = self._reserved[_ASSISTANT].getsockname()[1]
        variables = {
            **variables,
            **named(host="127.0.0.1", port=port, state_dir=state, python=sys.executable),
        }
        environment = candidate_environment(assistant, variables, NOT_FOR_ASSISTANTS)
        if assistant.command:
            command = [expand(word, variables) for word in assistant.command]
        else:
            command = [sys.executable, "-P", "-m", "paperknife.assistants.host", str(assistant.driver)]
            environment = own_import_paths() | environment
        self._assistant = [self._programs.start("The assistant", command, environment)]
        url = f"http://127.0.0.1:{port}"
        self._await(url, "The assistant", self.dead_assistant, "It must listen at $PAPERKNIFE_PORT.")
        return url

    def dead_assistant(self) -> str | None:
        return (
            LOG_FLOODED.removeprefix("it ")
            if self._programs.flooded
            else next(map(ending, self._assistant), None)
        )

    def log(self) -> bytes:
        return self._programs.log()

    def close(self) -> None:
        self._programs.close()
        self._children.close()
        for reservation in self._reserved.values():
            reservation.close()

    def _target(self, name: str, server: Server) -> tuple[str, int]:
        if name in self._reserved:
            return "127.0.0.1", self._reserved[name].getsockname()[1]
        address = urlsplit(f"//{server.address}")
        return address.hostname or "", address.port or 0

    def _start_servers(self, variables: Mapping[str, str]) -> None:
        for name, server in self._job.config.servers.items():
            (host, port), who, child = self._targets[name], f"The service `{name}`", None
            log = self._folder / f"{name}.log"
            if server.command:
                folder = self._folder / f"service-{name}"
                folder.mkdir()
                own = named(host=host, port=port, service_dir=folder, python=sys.executable)
                known = {**variables, **own}
                environment = own | {key: expand(value, known) for key, value in server.env.items()}
                child = self._programs.start(
                    who, [expand(word, known) for word in server.command], environment, log
                )

            def died(child: Child | None = child, log: Path = log) -> str | None:
                death = ending(child) if child else None
                return death and " ".join([f"it {death}", *log.read_text(errors="replace").splitlines()[-1:]])

            hint = (
                "It must listen at $PAPERKNIFE_PORT." if child else "Start it first, or correct its address."
            )
            self._await(f"http://{f'[{host}]' if ':' in host else host}:{port}", who, died, hint)

    def _await_listening(self, urls: list[str], hint: str) -> None:
        for url in urls:
            self._await(url, "The candidate", self.dead_worker, hint)

    def _await(self, url: str, who: str, died: Callable[[], str | None], hint: str) -> None:
        limit = self._job.config.limits.start
        silence = f"Nothing listened at {url} within {limit:g} s (limits.start). {hint}"
        await_ready(partial(is_listening, url), died, limit, f"{who} did not start", silence)
