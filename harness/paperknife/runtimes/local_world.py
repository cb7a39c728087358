"""The world, and the servers that it stands in front of, as processes on this machine."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit

from paperknife.assistants.config import Assistant
from paperknife.config import Server
from paperknife.config_values import REGISTRY
from paperknife.environment import NOT_FOR_ASSISTANTS, candidate_environment, expand, named, own_import_paths
from paperknife.errors import Aborted
from paperknife.job import Job
from paperknife.runtimes.base import (
    LOG_FLOODED,
    MAX_LOG_BYTES,
    Runtime,
    WorldAddresses,
    WorldRequest,
    real_registry,
)
from paperknife.runtimes.children import Child, Children
from paperknife.runtimes.ports import is_listening, reserve_port
from paperknife.stage.background import in_background
from paperknife_fakes.rules import Service
from paperknife_fakes.settings import WorldSettings

_ASSISTANT = "the assistant"
_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ")


class LocalWorld(Runtime):
    def __init__(self, job: Job) -> None:
        self._job = job
        self._children = Children()
        self._folder = self._children.folder
        self._log = self._folder / "candidate.log"
        self._log.touch()
        for name in ("home", "tmp"):
            (self._folder / name).mkdir()
        servers = job.config.servers
        self._reserved = {name: reserve_port() for name, server in servers.items() if server.command}
        self._assistant: list[Child] = []
        self._printers: list[Child] = []
        self._closing = threading.Event()
        self.flooded = False
        in_background(self._watch_log)
        self._targets = {name: self._target(name, server) for name, server in servers.items()}

    def start_world(self, request: WorldRequest) -> WorldAddresses:
        """The sockets are bound here, so the candidate can start while the world is still loading."""
        config = self._job.config
        fixed: dict[str, int] = dict(config.world.ports.items())
        with contextlib.ExitStack() as stack:
            listeners = {
                service: stack.enter_context(_listen(f"world.ports.{service}", fixed.get(service, 0)))
                for service in (*get_args(Service), "control")
            }
            listeners |= {
                f"service/{name}": stack.enter_context(
                    _listen(f"candidate.services.{name}.port", side.port or 0)
                )
                for name, side in config.candidate.services.items()
            }
            settings = WorldSettings(
                **vars(request),
                folder=self._folder / "shared",
                duplicates=config.assume.duplicates[0],
                sockets={service: listener.fileno() for service, listener in listeners.items()},
                relays={f"service/{name}": target for name, target in self._targets.items()},
                real_registry=real_registry(config, self._targets.get(REGISTRY, ("", 0)), request),
            )
            settings.prepare_folder()
            world = self._children.start(
                [sys.executable, "-P", "-m", "paperknife_fakes"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                # aiohttp loads the system's certificates when imported, and the world calls nobody.
                env=os.environ | {"SSL_CERT_FILE": os.devnull},
                pass_fds=list(settings.sockets.values()),
            )
            ports = {service: listener.getsockname()[1] for service, listener in listeners.items()}
        in_background(lambda: _send_line(world, settings.model_dump_json()))
        control = ("127.0.0.1", ports.pop("control"))
        relays = {name: ("127.0.0.1", ports.pop(f"service/{name}")) for name in config.candidate.services}
        urls = {service: f"http://127.0.0.1:{port}" for service, port in ports.items()}
        return WorldAddresses(control, urls, settings.folder, relays)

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
        self._assistant = [self._start("The assistant", command, environment)]
        url = f"http://127.0.0.1:{port}"
        self._await(url, "The assistant", self.dead_assistant, "It must listen at $PAPERKNIFE_PORT.")
        return url

    def dead_assistant(self) -> str | None:
        return LOG_FLOODED.removeprefix("it ") if self.flooded else next(map(ending, self._assistant), None)

    def log(self) -> bytes:
        with self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - MAX_LOG_BYTES))
            return log.read(MAX_LOG_BYTES)

    def close(self) -> None:
        self._closing.set()
        self._children.close()
        for reservation in self._reserved.values():
            reservation.close()

    def _watch_log(self) -> None:
        """Left alone, a process that prints without end would fill the disk within one call's deadline."""
        while not self._closing.wait(0.1):
            if self._log.stat().st_size >= MAX_LOG_BYTES:
                self.flooded = True
                self._children.halt(self._printers)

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
                child = self._start(who, [expand(word, known) for word in server.command], environment, log)

            def died(child: Child | None = child, log: Path = log) -> str | None:
                death = ending(child) if child else None
                return death and " ".join([f"it {death}", *log.read_text(errors="replace").splitlines()[-1:]])

            hint = (
                "It must listen at $PAPERKNIFE_PORT." if child else "Start it first, or correct its address."
            )
            self._await(f"http://{f'[{host}]' if ':' in host else host}:{port}", who, died, hint)

    def _start(
        self, who: str, command: list[str], environment: dict[str, str], log: Path | None = None
    ) -> Child:
        # Built up from nothing, so that the user's own publishing credentials cannot be found.
        fresh = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        fresh |= {"HOME": str(self._folder / "home"), "TMPDIR": str(self._folder / "tmp")}
        try:
            with (log or self._log).open("ab") as output:
                child = self._children.start(
                    command,
                    env=fresh | environment,
                    cwd=self._job.folder,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                )
        except OSError as problem:
            raise Aborted(f"{who} did not start: {Path(command[0]).name}: {problem.strerror}.") from None
        self._printers = [each for each in self._printers if each.returncode is None] + [child] * (
            log is None
        )
        return child

    def _await_listening(self, urls: list[str], hint: str) -> None:
        for url in urls:
            self._await(url, "The candidate", self.dead_worker, hint)

    def _await(self, url: str, who: str, died: Callable[[], str | None], hint: str) -> None:
        limit = self._job.config.limits.start
        deadline = time.monotonic() + limit
        while not is_listening(url):
            if death := died():
                raise Aborted(f"{who} did not start: {death}.")
            if time.monotonic() > deadline:
                raise Aborted(f"Nothing listened at {url} within {limit:g} s (limits.start). {hint}")
            time.sleep(0.01)


def ending(child: Child) -> str | None:
    if (code := child.poll()) is None:
        return None
    return f"exited with code {code}" if code >= 0 else f"died of signal {-code}"


def _listen(key: str, port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port), backlog=512)
    except OSError as problem:
        reason = os.strerror(problem.errno or 0)
        raise Aborted(f"The world cannot listen on port {port} ({key}): {reason}.") from None


def _send_line(child: Child, line: str) -> None:
    if child.stdin:
        child.stdin.write(f"{line}\n".encode())
        child.stdin.flush()
