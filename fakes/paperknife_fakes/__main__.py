"""Run a world: read its settings as one line of JSON, and stop when the input ends."""

import asyncio
import os
import socket
import sys

from paperknife_fakes.connections import serve_application
from paperknife_fakes.control import serve_control
from paperknife_fakes.settings import WorldSettings
from paperknife_fakes.world import World


async def main() -> None:
    settings = WorldSettings.model_validate_json(sys.stdin.readline())
    sockets = {service: socket.socket(fileno=descriptor) for service, descriptor in settings.sockets.items()}
    world = World(settings)
    for service, application in world.applications().items():
        await serve_application(application, sockets[service])
    async with await serve_control(world, sockets["control"]):
        await asyncio.to_thread(sys.stdin.read)
        # Held requests would keep an orderly shutdown waiting, and nothing here needs saving.
        os._exit(0)


if __name__ == "__main__":
    asyncio.run(main())
