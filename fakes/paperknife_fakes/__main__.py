"""Run a world as a child process: its settings are one line of input, and it stops when that ends."""

import asyncio
import gc
import os
import socket
import sys

import uvloop


async def main() -> None:
    from paperknife_fakes.serving import serve_world
    from paperknife_fakes.settings import WorldSettings

    settings = WorldSettings.model_validate_json(sys.stdin.readline())
    sockets = {name: socket.socket(fileno=descriptor) for name, descriptor in settings.sockets.items()}
    async with await serve_world(settings, sockets):
        await asyncio.to_thread(sys.stdin.read)
        # Held requests would keep an orderly shutdown waiting, and nothing here needs saving.
        os._exit(0)


if __name__ == "__main__":
    # Modules and the history only grow, so the collector would search them again and again for nothing.
    gc.set_threshold(100_000)
    uvloop.run(main())
