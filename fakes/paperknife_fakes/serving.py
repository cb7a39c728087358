"""Putting a world on its sockets."""

import asyncio
import socket

from paperknife_fakes.connections import serve_application
from paperknife_fakes.control import serve_control
from paperknife_fakes.relay import serve_relay
from paperknife_fakes.settings import WorldSettings
from paperknife_fakes.world import World


async def serve_world(settings: WorldSettings, sockets: dict[str, socket.socket]) -> asyncio.Server:
    """Returns the control server, which is started last."""
    world = World(settings)
    for service, application in world.applications().items():
        await serve_application(application, sockets[service])
    for name, target in settings.relays.items():
        # The real registry is listed only so that the harness can ask whether it is up.
        if name in sockets:
            await serve_relay(name, target, sockets[name], world.gate)
    return await serve_control(world, sockets["control"])
