"""A worker that hosts a library's driver: `python -m paperknife.drivers.host FILE:CLASS real|world`."""

import json
import os
import sys
import threading
import time
import traceback
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, cast

from freezegun import freeze_time
from freezegun.api import TickingDateTimeFactory

from paperknife.driver import Driver, DriverError, Unsupported
from paperknife.drivers.awaiting import awaited, create
from paperknife.drivers.loading import load_driver
from paperknife.drivers.serving import serve_calls
from paperknife.drivers.wire import Outcome, parameter_types, result_type

_CLOCK_CHECK_INTERVAL = 0.01


class WorldTime:
    """Keeps this process's clocks level with the world's.

    It reads a file and not the world's clock service, so that no scenario's hold can catch it.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._began = datetime.now(UTC).replace(tzinfo=None)
        self._clock = cast(
            TickingDateTimeFactory, freeze_time(self._began, tick=True, real_asyncio=True).start()
        )
        self._lock = threading.Lock()
        self.catch_up()
        threading.Thread(target=self._follow, daemon=True).start()

    def catch_up(self) -> None:
        # `move_to` sets two fields, and between them another thread would see time run backwards.
        with self._lock:
            self._clock.time_to_freeze = self._began + timedelta(seconds=float(self._file.read_text()))

    def _follow(self) -> None:
        while True:
            time.sleep(_CLOCK_CHECK_INTERVAL)
            self.catch_up()


def carry_out(driver: Driver, method: str, arguments: list[str]) -> Outcome:
    typed = [kind.validate_json(each) for kind, each in zip(parameter_types(method), arguments, strict=True)]
    try:
        result: Any = awaited(getattr(driver, method)(*typed))
    except DriverError as problem:
        return Outcome(error=str(problem), unsupported=isinstance(problem, Unsupported))
    except Exception as problem:
        traceback.print_exc()
        return Outcome(error=f"the driver raised {problem!r}")
    if method in ("put_account", "revise_policy"):
        return Outcome()
    try:
        checked = result_type(method).validate_python(result, strict=True)
        return Outcome(result=result_type(method).dump_python(checked, mode="json", exclude_unset=True))
    except ValueError:
        return Outcome(
            error=f"the driver's `{method}` returned {result!r}, which is not of the type that it must be"
        )


def main(spec: str, clock: str) -> None:
    try:
        driver_class = load_driver(spec, Path.cwd())
    except ValueError as problem:
        sys.exit(f"candidate.driver: {problem}")
    # After the imports, because some libraries cannot subclass freezegun's `datetime`.
    world_time = WorldTime(Path(os.environ["PAPERKNIFE_CLOCK_FILE"])) if clock == "world" else None
    driver = create(driver_class, "")

    def answer(method: str, body: bytes) -> tuple[int, bytes]:
        if world_time:
            world_time.catch_up()
        return 200, carry_out(driver, method, json.loads(body)).model_dump_json().encode()

    serve_calls(answer)


if __name__ == "__main__":
    main(*sys.argv[1:])
