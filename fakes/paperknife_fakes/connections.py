"""Serving an application so that a caller cannot take a request back by hanging up."""

import asyncio
import socket
import time
from typing import cast

from aiohttp import web

_TIME_TO_READ = 0.05


class _Connection(asyncio.Protocol):
    """aiohttp discards a request that it has received but not yet read once the caller is gone.

    A real registry would act on it, so the news of a hang-up waits until the request has been read.
    """

    def __init__(self, handler: asyncio.Protocol) -> None:
        self._handler = handler
        self._last_data = 0.0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._handler.connection_made(transport)

    def data_received(self, data: bytes) -> None:
        self._last_data = time.monotonic()
        self._handler.data_received(data)

    def pause_writing(self) -> None:
        self._handler.pause_writing()

    def resume_writing(self) -> None:
        self._handler.resume_writing()

    def connection_lost(self, problem: Exception | None) -> None:
        if time.monotonic() - self._last_data > _TIME_TO_READ:
            self._handler.connection_lost(problem)
        else:
            asyncio.get_running_loop().call_later(_TIME_TO_READ, self._handler.connection_lost, problem)


async def serve_application(application: web.Application, listener: socket.socket) -> asyncio.Server:
    runner = web.AppRunner(application, access_log=None, handler_cancellation=True)
    await runner.setup()
    handlers = cast(web.Server, runner.server)
    return await asyncio.get_running_loop().create_server(
        lambda: _Connection(handlers()), sock=listener, backlog=512
    )
