"""The world and the candidate's workers as processes on this machine."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from paperknife.config import Job
from paperknife.environment import candidate_environment, expand, named
from paperknife.errors import Aborted
from paperknife.runtimes.base import MAX_LOG_BYTES, Runtime, WorldAddresses, WorldRequest
from paperknife.runtimes.children import Child, Children
from paperknife.runtimes.ports import is_listening, reserve_port
from paperknife.stage.background import in_background
from paperknife_fakes.rules import Service
from paperknife_fakes.settings import WorldSettings

_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ")


class LocalWorld(Runtime):
    def __init__(self, job: Job) -> None:
        self._job = job
        self._children = Children()
        self._folder = self._children.folder

    def start_world(self, request: WorldRequest) -> WorldAddresses:
        """The sockets are bound here, so the candidate can start while the world is still loading."""
        config = self._job.config
        fixed: dict[str, int] = dict(config.world.ports.items())
        with contextlib.ExitStack() as stack:
            listeners = {
                service: stack.enter_context(_listen(service, fixed.get(service, 0)))
                for service in (*get_args(Service), "control")
            }
            settings = WorldSettings(
                **vars(request),
                folder=self._folder / "shared",
                duplicates=config.assume.duplicates[0],
                sockets={service: listener.fileno() for service, listener in listeners.items()},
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
        urls = {service: f"http://127.0.0.1:{port}" for service, port in ports.items()}
        return WorldAddresses(control, urls, settings.folder)

    def close(self) -> None:
        self._children.close()

    def _await_listening(self, urls: list[str], hint: str) -> None:
        limit = self._job.config.limits.start
        deadline = time.monotonic() + limit
        for url in urls:
            while not is_listening(url):
                if death := self.dead_worker():
                    raise Aborted(f"The candidate did not start: {death}.")
                if time.monotonic() > deadline:
                    raise Aborted(f"Nothing listened at {url} within {limit:g} s (limits.start). {hint}")
                time.sleep(0.01)


def _listen(service: str, port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port), backlog=512)
    except OSError as problem:
        reason = os.strerror(problem.errno or 0)
        raise Aborted(f"The world cannot listen on port {port} (world.ports.{service}): {reason}.") from None


def _send_line(child: Child, line: str) -> None:
    if child.stdin:
        child.stdin.write(f"{line}\n".encode())
        child.stdin.flush()


class UrlRuntime(LocalWorld):
    """The candidate is already running, and is not ours to stop."""

    can_restart = False

    def start_workers(self, variables: Mapping[str, str]) -> list[str]:
        urls = self._job.config.candidate.url or []
        self._await_listening(urls, "Start the candidate first, or correct candidate.url.")
        return urls

    def kill_workers(self) -> None:
        raise Aborted("A `url` candidate cannot be killed.")

    def set_paused(self, worker: int, paused: bool) -> None:
        raise Aborted("A `url` candidate cannot be paused.")

    def dead_worker(self) -> str | None:
        return None

    def log(self) -> str:
        return ""


class ProcessRuntime(LocalWorld):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._workers: list[Child] = []
        self._ports = [reserve_port() for _ in range(job.config.candidate.workers)]
        self._log = self._folder / "candidate.log"
        self._state = self._folder / "state"
        self._has_run = False
        self._log.touch()
        for name in ("home", "state", "tmp"):
            (self._folder / name).mkdir()

    def start_workers(self, variables: Mapping[str, str]) -> list[str]:
        hint = "Each worker must listen on 127.0.0.1 at $PAPERKNIFE_PORT."
        urls = []
        for worker, reservation in enumerate(self._ports):
            port = reservation.getsockname()[1]
            own = named(
                host="127.0.0.1", port=port, worker=worker, state_dir=self._state, python=sys.executable
            )
            self._workers.append(self._start_worker({**variables, **own}))
            urls.append(f"http://127.0.0.1:{port}")
            if not self._has_run:
                # The first worker ever gets to create the shared state undisturbed.
                self._await_listening(urls, hint)
                self._has_run = True
        self._await_listening(urls, hint)
        return urls

    def kill_workers(self) -> None:
        workers, self._workers = self._workers, []
        self._children.kill(workers)

    def set_paused(self, worker: int, paused: bool) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._workers[worker].pid, signal.SIGSTOP if paused else signal.SIGCONT)

    def dead_worker(self) -> str | None:
        for number, worker in enumerate(self._workers):
            if (code := worker.poll()) is not None:
                return f"worker {number} " + (
                    f"exited with code {code}" if code >= 0 else f"died of signal {-code}"
                )
        return None

    def log(self) -> str:
        with self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - MAX_LOG_BYTES))
            return log.read(MAX_LOG_BYTES).decode(errors="replace")

    def close(self) -> None:
        self.kill_workers()
        for reservation in self._ports:
            reservation.close()
        super().close()

    def _start_worker(self, variables: dict[str, str]) -> Child:
        candidate = self._job.config.candidate
        command = [expand(word, variables) for word in candidate.command or []]
        # Built up from nothing, so that the user's own publishing credentials cannot be found.
        environment = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            "HOME": str(self._folder / "home"),
            "TMPDIR": str(self._folder / "tmp"),
            **candidate_environment(candidate, variables),
        }
        try:
            with self._log.open("ab") as log:
                return self._children.start(
                    command,
                    env=environment,
                    cwd=self._job.folder,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
        except OSError as problem:
            raise Aborted(
                f"The candidate did not start: {Path(command[0]).name}: {problem.strerror}."
            ) from None
