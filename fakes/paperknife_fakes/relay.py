"""A TCP proxy in front of a candidate's own dependency, under the same rules as the fakes.

A call here is one burst of bytes from the client. Only a disturbed one is recorded, because a
database connection makes far more of them than a history should hold.
"""

import asyncio
import contextlib
import socket

from paperknife_fakes.gate import Gate

_CHUNK = 2**16
Address = tuple[str, int]


async def is_reachable(target: Address) -> bool:
    try:
        async with asyncio.timeout(1):
            _, writer = await asyncio.open_connection(*target)
    except OSError:
        return False
    writer.close()
    return True


async def serve_relay(name: str, target: Address, listener: socket.socket, gate: Gate) -> asyncio.Server:
    async def connect(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        with contextlib.closing(to_client), contextlib.suppress(OSError):
            from_target, to_target = await asyncio.open_connection(*target)
            with contextlib.closing(to_target):
                await _Relayed(name, gate).run(from_client, to_target, from_target, to_client)

    return await asyncio.start_server(connect, sock=listener)


class _Relayed:
    def __init__(self, name: str, gate: Gate) -> None:
        self._name = name
        self._gate = gate
        self._before_reply: asyncio.Future[bool] | None = None

    async def run(
        self,
        from_client: asyncio.StreamReader,
        to_target: asyncio.StreamWriter,
        from_target: asyncio.StreamReader,
        to_client: asyncio.StreamWriter,
    ) -> None:
        directions = [
            asyncio.create_task(self._requests(from_client, to_target)),
            asyncio.create_task(self._replies(from_target, to_client)),
        ]
        await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
        for direction in directions:
            direction.cancel()
        await asyncio.gather(*directions, return_exceptions=True)

    async def _requests(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while chunk := await reader.read(_CHUNK):
            if armed := self._gate.meet_relayed(self._name):
                if armed.rule.when == "after":
                    self._before_reply = asyncio.ensure_future(armed.lets_through())
                elif not await armed.lets_through():
                    return
            writer.write(chunk)
            await writer.drain()

    async def _replies(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while chunk := await reader.read(_CHUNK):
            waiting, self._before_reply = self._before_reply, None
            if waiting and not await waiting:
                return
            writer.write(chunk)
            await writer.drain()
