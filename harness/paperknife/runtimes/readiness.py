"""Waiting for something that was started to listen."""

import itertools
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
    for attempt in itertools.count():
        if ready():
            return
        is_late = time.monotonic() > deadline
        # Asking Docker about a container costs far more than trying its port.
        if (is_late or attempt % 10 == 0) and (death := died()):
            raise Aborted(f"{failure}: {death.removesuffix('.')}.")
        if is_late:
            raise Aborted(silence)
        time.sleep(pause)
