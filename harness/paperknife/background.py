"""Work in a thread that can be abandoned."""

import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import Context
from queue import SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")
_Inbox = SimpleQueue[tuple[Callable[[], Any], Future[Any]]]
# Threads are kept, because starting one for each driver call is slow.
_idle: deque[_Inbox] = deque()
os.register_at_fork(after_in_child=_idle.clear)


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """A daemon thread, unlike an executor's, does not keep a run alive when a driver hangs."""
    future: Future[Result] = Future()
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = _Inbox()
        threading.Thread(target=_serve, args=(inbox,), daemon=True).start()
    inbox.put((work, future))
    return future


def _serve(inbox: _Inbox) -> None:
    while True:
        work, future = inbox.get()
        try:
            future.set_result(Context().run(work))
        except BaseException as problem:
            future.set_exception(problem)
        _idle.append(inbox)
