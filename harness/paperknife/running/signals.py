"""SIGTERM and SIGHUP take the same way out as Ctrl-C, which cleans up and writes a report."""

import signal
import threading
from types import FrameType

_TERMINATING = (signal.SIGTERM, signal.SIGHUP)


def interrupt_on_termination() -> None:
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, *_TERMINATING):
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                signal.signal(number, _interrupt)


def _interrupt(number: int, frame: FrameType | None) -> None:
    # Only a person's second Ctrl-C may cut the clean-up short.
    for other in _TERMINATING:
        signal.signal(other, lambda number, frame: None)
    raise KeyboardInterrupt
