"""Calling a driver from threads, whether its methods are `async` or not."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from functools import cache
from typing import TypeVar, cast

from paperknife.driver import Answer

Result = TypeVar("Result")
_starting = threading.Lock()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def awaited(answer: Answer[Result]) -> Result:
    """All coroutines run on one loop, because a client session belongs to the loop that made it."""
    if not inspect.isawaitable(answer):
        return answer

    async def result() -> Result:
        return await cast(Awaitable[Result], answer)

    with _starting:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(result(), loop).result()


def create(driver: Callable[[str], Result], url: str) -> Result:
    """An async driver is created on that loop too."""

    async def on_loop() -> Result:
        return driver(url)

    is_async = inspect.getmembers(driver, inspect.iscoroutinefunction)
    created: Answer[Result] = on_loop() if is_async else driver(url)
    return awaited(created)
