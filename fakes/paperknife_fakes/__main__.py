"""Run a world: read its settings as one line, print its ports as one line, stop when input ends."""

import asyncio
import json
import os
import sys

from aiohttp import web

from paperknife_fakes.control import control_application
from paperknife_fakes.settings import WorldSettings
from paperknife_fakes.world import World


async def listen(world: World) -> dict[str, int]:
    settings, ports = world.settings, {}
    for service, application in {**world.applications(), "control": control_application(world)}.items():
        runner = web.AppRunner(application, access_log=None, handler_cancellation=True)
        await runner.setup()
        port = settings.ports.get(service, 0)
        try:
            await web.TCPSite(runner, settings.host, port).start()
        except OSError as problem:
            raise SystemExit(f"cannot listen on port {port} for `{service}`: {problem.strerror}") from None
        ports[service] = runner.addresses[0][1]
    return ports


async def main() -> None:
    world = World(WorldSettings.model_validate_json(sys.stdin.readline()))
    print(json.dumps(await listen(world)), flush=True)
    await asyncio.to_thread(sys.stdin.read)
    # Held requests would keep an orderly shutdown waiting, and nothing here needs saving.
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(main())
