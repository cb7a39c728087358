"""The candidate's workers as processes on this machine."""

import contextlib
import os
import signal
import sys
from collections.abc import Mapping

from paperknife.environment import candidate_environment, expand, named, own_import_paths
from paperknife.errors import Aborted
from paperknife.job import Job
from paperknife.runtimes.base import LOG_FLOODED
from paperknife.runtimes.children import Child
from paperknife.runtimes.local_world import LocalWorld
from paperknife.runtimes.ports import reserve_port
from paperknife.runtimes.programs import ending


class UrlRuntime(LocalWorld):
    """The candidate is already running, and is not ours to stop."""

    can_restart = False

    def start_workers(self, variables: Mapping[str, str]) -> list[str]:
        urls = self._job.config.candidate.url or []
        self._start_servers(variables)
        self._await_listening(urls, "Start the candidate first, or correct candidate.url.")
        return urls

    def kill_workers(self) -> None:
        raise Aborted("A `url` candidate cannot be killed.")

    def set_paused(self, worker: int, paused: bool) -> None:
        raise Aborted("A `url` candidate cannot be paused.")

    def dead_worker(self) -> str | None:
        return None


class ProcessRuntime(LocalWorld):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._workers: list[Child] = []
        self._ports = [reserve_port() for _ in range(job.config.candidate.workers)]
        self._state = self._folder / "state"
        self._has_run = False
        self._state.mkdir()

    def start_workers(self, variables: Mapping[str, str]) -> list[str]:
        hint = "Each worker must listen on 127.0.0.1 at $PAPERKNIFE_PORT."
        urls = []
        if not self._has_run:
            self._start_servers(variables)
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
        self._children.kill(workers, self._state)

    def set_paused(self, worker: int, paused: bool) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._workers[worker].pid, signal.SIGSTOP if paused else signal.SIGCONT)

    def dead_worker(self) -> str | None:
        if self._programs.flooded:
            return f"{LOG_FLOODED}, and was stopped"
        for number, worker in enumerate(self._workers):
            if death := ending(worker):
                return f"worker {number} {death}"
        return None

    def close(self) -> None:
        self.kill_workers()
        for reservation in self._ports:
            reservation.close()
        super().close()

    def _start_worker(self, variables: dict[str, str]) -> Child:
        candidate = self._job.config.candidate
        if candidate.command:
            command = [expand(word, variables) for word in candidate.command]
        else:
            command = [
                sys.executable,
                "-P",
                "-m",
                "paperknife.drivers.host",
                str(candidate.driver),
                self._job.config.assume.clock,
            ]
        environment = {} if candidate.command else own_import_paths()
        return self._programs.start(
            "The candidate", command, environment | candidate_environment(candidate, variables)
        )
