"""The assistant's process, and each call to it given a deadline."""

import contextlib
import json
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import urllib3
from pydantic import ValidationError

from paperknife.assistants.config import Assistant
from paperknife.assistants.driver import AssistantDriver, result_type
from paperknife.background import in_background
from paperknife.driver import DriverError, Principal, Unsupported
from paperknife.drivers.awaiting import awaited, create
from paperknife.drivers.http import MAX_REPLY_BYTES
from paperknife.drivers.loading import load_class
from paperknife.errors import Aborted, Inconclusive
from paperknife.job import Job
from paperknife.runtimes.local_world import LocalWorld
from paperknife.validation import first_mistake


class RunningAssistant:
    def __init__(
        self, job: Job, config: Assistant, runtime: LocalWorld, variables: Mapping[str, str]
    ) -> None:
        self.config = config
        self.workspace = Path(variables["PAPERKNIFE_WORKSPACE_DIR"])
        self.principal = Principal("assistant-under-test", "assistant", variables["PAPERKNIFE_BROKER_TOKEN"])
        self.limit = job.config.limits.call
        self.offered: set[str] = set()
        """The optional methods that it answers."""
        self._folder = job.folder
        self._runtime = runtime
        self._variables = variables
        self.workspace.mkdir(exist_ok=True)
        self._invoke = self._start()

    def restart(self) -> None:
        self._invoke = self._start()

    def begin(self, method: str, **arguments: str) -> Future[Any]:
        return in_background(partial(self._invoke, method, arguments))

    def ask(self, method: str, **arguments: str) -> Any:
        call = self.begin(method, **arguments)
        with contextlib.suppress(TimeoutError):
            call.exception(self.limit)
        return self.result(method, call)

    def result(self, method: str, call: Future[Any]) -> Any:
        if not call.done():
            raise Aborted(
                f"The assistant hung: no answer to `{method}` within {self.limit:g} s (limits.call)."
            )
        try:
            return result_type(method).validate_python(call.result())
        except Unsupported:
            raise
        except ValidationError as problem:
            error = first_mistake(problem)
        except Exception as problem:
            error = str(problem) if isinstance(problem, DriverError) else f"the driver raised {problem!r}"
        if death := self._runtime.dead_assistant():
            raise Aborted(f"The assistant {death}.")
        raise Inconclusive(f"The assistant's `{method}` got no usable answer: {error}")

    def _start(self) -> Callable[[str, dict[str, str]], Any]:
        url = self._runtime.start_assistant(self.config, self._variables)
        if not (self.config.command and self.config.driver):
            return partial(_post, url)
        try:
            driver = create(load_class(self.config.driver, self._folder, AssistantDriver), url)  # type: ignore[type-abstract]
        except Exception as problem:
            raise Aborted(f"The assistant's driver could not be created: {problem!r}") from None
        return lambda method, arguments: awaited(getattr(driver, method)(*arguments.values()))


def _post(url: str, method: str, arguments: dict[str, str]) -> Any:
    try:
        with urllib3.PoolManager(retries=False) as pool:
            response = pool.request("POST", f"{url}/{method}", json=arguments, preload_content=False)
            with response:
                body = response.read(MAX_REPLY_BYTES + 1, decode_content=False)
        if response.status in (404, 405, 501):
            raise Unsupported(f"POST /{method} is not served")
        if len(body) > MAX_REPLY_BYTES:
            raise DriverError(f"the answer is over {MAX_REPLY_BYTES} bytes")
        if response.status // 100 != 2:
            raise DriverError(f"HTTP {response.status} {body.decode(errors='replace')}")
        return None if method == "confirm" else json.loads(body)
    except (urllib3.exceptions.HTTPError, ValueError, RecursionError) as problem:
        raise DriverError(f"POST /{method}: {problem}") from None
