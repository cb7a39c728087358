"""Waiting for something that was started to listen."""

import time
from collections.abc import Callable

from paperknife.errors import Aborted


def await_ready(
    ready: Callable[[], bool],
    died: Callable[[], str | None],
    limit: float,
    failure: str,
    silence: str,
    *,
    pause: float = 0.01,
) -> None:
    """`failure` goes before the cause of a death, and `silence` is the message when the time is up."""
    deadline = time.monotonic() + limit
    while not ready():
        if death := died():
            raise Aborted(f"{failure}: {death.removesuffix('.')}.")
        if time.monotonic() > deadline:
            raise Aborted(silence)
        time.sleep(pause)
