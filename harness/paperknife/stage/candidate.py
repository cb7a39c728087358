"""The running candidate: its workers, and every driver call recorded and given a deadline."""

import contextlib
import threading
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from paperknife.background import in_background
from paperknife.driver import (
    OPTIONAL_METHODS,
    Account,
    Answer,
    Document,
    Driver,
    DriverError,
    Principal,
    Reply,
    Unsupported,
)
from paperknife.drivers.awaiting import awaited, create
from paperknife.drivers.hosted import HostedDriver
from paperknife.drivers.loading import load_driver
from paperknife.errors import Aborted, Inconclusive, NotTested
from paperknife.job import Job
from paperknife.runtimes.base import Deployed, Runtime
from paperknife.stage.link import Link

STARTING_LINE: ContextVar[threading.Barrier | None] = ContextVar("starting_line", default=None)
"""Set in a racer's thread: its call is recorded first, and then leaves together with the others."""
_ADMINISTRATOR = Principal("administrator", "person", "")
_DEEPEST = 64
_EVENTS = TypeAdapter(list[Document])


class Unanswered(Inconclusive):
    """A call got no usable answer, though the candidate lives on."""


class Killed(Inconclusive):
    """The harness killed the candidate while this call was open."""


class Candidate:
    def __init__(self, job: Job, runtime: Runtime, link: Link, variables: Mapping[str, str]) -> None:
        self.runtime = runtime
        self.capabilities: set[str] = set()
        is_library = job.config.candidate.start == "library"
        self._driver_class = (
            HostedDriver if is_library else load_driver(job.config.candidate.driver, job.folder)
        )
        self.offered: set[str] = set()
        """The optional methods that its driver has."""
        self._job = job
        self._config = job.config
        self._link = link
        self._variables = variables
        self._drivers: list[Driver] = []
        self._kills = 0
        self._alive = False
        self._killing = threading.Lock()
        """A call in another thread is on record before a kill, or is not made."""
        self.urls: list[str] = []

    @property
    def workers(self) -> int:
        return self._config.candidate.worker_count

    @property
    def running(self) -> bool:
        return bool(self._drivers)

    def start(self) -> None:
        if self._kills:
            self._link.record("starting")
        self.connect(self.runtime.start_workers(self._variables))

    def deployed(self) -> tuple[Deployed, "Candidate"]:
        """The candidate's own deployment, and its broker as a candidate."""
        deployed = self.runtime.deploy(self._variables)
        twin = Candidate(self._job, self.runtime, self._link, self._variables)
        twin.capabilities = self.capabilities - {"restart"}
        twin.connect([deployed.url] * self.workers)
        return deployed, twin

    def set_paused(self, worker: int, paused: bool) -> None:
        self.runtime.set_paused(worker, paused)
        self._link.record("paused", worker=worker, resumed=not paused)

    def connect(self, urls: list[str]) -> None:
        self.urls, self._alive = urls, True
        try:
            self._drivers = [create(self._driver_class, url) for url in urls]
            self.offered = {method for method in OPTIONAL_METHODS if self._drivers[0].offers(method)}
        except Exception as problem:
            raise Aborted(f"The driver could not be created: {problem!r}") from None

    def kill(self) -> None:
        if not self.runtime.can_restart:
            raise NotTested("A `url` candidate cannot be killed and restarted.")
        self.check_alive()
        with self._killing:
            self._kills, self._alive = self._kills + 1, False
            self._link.record("killed")
        self.runtime.kill_workers()
        self.close()

    def close(self) -> None:
        drivers, self._drivers = self._drivers, []
        for driver in drivers:
            with contextlib.suppress(Exception):
                in_background(partial(_close, driver)).result(self._config.limits.call)

    def check_alive(self) -> None:
        if death := self.runtime.dead_worker():
            raise Aborted(f"The candidate died: {death}.")

    def call(
        self,
        method: str,
        invoke: Callable[[Driver], Answer[Reply]],
        by: Principal,
        worker: int,
        **facts: object,
    ) -> Reply:
        """Raises `Unsupported`, `Killed`, `Inconclusive` or `Aborted` where there is no reply."""
        worker %= self.workers
        actor = {"id": by.id, "kind": by.kind, "roles": by.roles}
        with self._killing:
            if not self._alive:
                raise Killed(f"`{method}` came after the kill.")
            driver, kills, aligned = self._drivers[worker], self._kills, STARTING_LINE.get()
            call = self._link.record("call", method=method, by=actor, worker=worker, **facts)

        def attempt() -> Reply:
            if aligned:
                aligned.wait(self._config.limits.call)
            reply = awaited(invoke(driver))
            if not isinstance(reply, Reply):
                raise DriverError(f"the driver returned {type(reply).__name__}, not a Reply")
            _check_depth([reply.record, reply.result, dict(reply.review or {})])
            return reply

        limit, future = self._config.limits.call, in_background(attempt)
        try:
            problem = future.exception(limit)
        except TimeoutError:
            raise Aborted(
                f"The candidate hung: no answer to `{method}` within {limit:g} s (limits.call)."
            ) from None
        if problem is None:
            self._link.record(
                "returned", call=call, reply=future.result().model_dump(mode="json", exclude_unset=True)
            )
            return future.result()

        error = str(problem) if isinstance(problem, DriverError) else f"the driver raised {problem!r}"
        self._link.record("returned", call=call, error=error, unsupported=isinstance(problem, Unsupported))
        if self._kills != kills:
            raise Killed(f"`{method}` was cut off by the kill.")
        if isinstance(problem, Unsupported):
            raise problem
        # A worker closes its sockets a moment before the system reports its death.
        self._link.wait(self.runtime.dead_worker, 0.1)
        self.check_alive()
        raise Unanswered(f"`{method}` got no usable answer: {error}")

    def configure(self, method: str, argument: Account | str) -> None:
        """Tell a candidate that keeps its own directory of a change in the world's."""

        def invoke(driver: Driver) -> Reply:
            awaited(getattr(driver, method)(argument))
            return Reply(answer="accepted")

        if method in self.offered:
            self.call("configure", invoke, _ADMINISTRATOR, 0, package="", raw=method)

    def events(self, package: str, by: Principal, worker: int) -> list[Document]:
        """Read the store of record, and put the reading into the history."""
        since = len(self._link.log.entries)
        events: list[Document] = []

        def read(driver: Driver) -> Reply:
            events.extend(_EVENTS.validate_python(awaited(driver.events(package, by))))
            _check_depth(events)
            return Reply(answer="accepted")

        if self._config.assume.events == "sink":
            events = self._link.command("audit_events", package=package)
        else:
            self.call("events", read, by, worker, package=package)
        self._link.record("events", package=package, since=since, events=events)
        return events


def _check_depth(values: list[Any]) -> None:
    """The history must stay readable by JSON parsers, which all have some limit."""
    for _ in range(_DEEPEST):
        nested = (
            each.values() if isinstance(each, dict) else each
            for each in values
            if isinstance(each, dict | list)
        )
        if not (values := [inner for each in nested for inner in each]):
            return
    raise DriverError(f"the answer is nested over {_DEEPEST} deep")


def _close(driver: Driver) -> None:
    awaited(driver.close())
