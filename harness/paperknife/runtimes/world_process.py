"""The world as a process on this machine."""

import contextlib
import os
import socket
import subprocess
import sys
from typing import get_args

from paperknife.background import in_background
from paperknife.config import Config
from paperknife.config_values import REGISTRY
from paperknife.errors import Aborted
from paperknife.runtimes.base import WorldAddresses, WorldRequest, real_registry
from paperknife.runtimes.children import Child, Children
from paperknife_fakes.rules import Service
from paperknife_fakes.settings import WorldSettings


def start_world(
    children: Children, config: Config, request: WorldRequest, targets: dict[str, tuple[str, int]]
) -> WorldAddresses:
    """The sockets are bound here, so the candidate can start while the world is still loading."""
    fixed: dict[str, int] = dict(config.world.ports.items())
    with contextlib.ExitStack() as stack:
        listeners = {
            service: stack.enter_context(_listen(f"world.ports.{service}", fixed.get(service, 0)))
            for service in (*get_args(Service), "control")
        }
        listeners |= {
            f"service/{name}": stack.enter_context(_listen(f"candidate.services.{name}.port", side.port or 0))
            for name, side in config.candidate.services.items()
        }
        settings = WorldSettings(
            **vars(request),
            folder=children.folder / "shared",
            duplicates=config.assume.duplicates[0],
            sockets={service: listener.fileno() for service, listener in listeners.items()},
            relays={f"service/{name}": target for name, target in targets.items()},
            real_registry=real_registry(config, targets.get(REGISTRY, ("", 0)), request),
        )
        settings.prepare_folder()
        world = children.start(
            [sys.executable, "-P", "-m", "paperknife_fakes"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            # aiohttp loads the system's certificates when imported, and the world calls nobody.
            # Pydantic would search every installed package for plugins.
            env=os.environ | {"SSL_CERT_FILE": os.devnull, "PYDANTIC_DISABLE_PLUGINS": "1"},
            pass_fds=list(settings.sockets.values()),
        )
        ports = {service: listener.getsockname()[1] for service, listener in listeners.items()}
    in_background(lambda: _send_line(world, settings.model_dump_json()))
    control = ("127.0.0.1", ports.pop("control"))
    relays = {name: ("127.0.0.1", ports.pop(f"service/{name}")) for name in config.candidate.services}
    urls = {service: f"http://127.0.0.1:{port}" for service, port in ports.items()}
    return WorldAddresses(control, urls, settings.folder, relays)


def _listen(key: str, port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port), backlog=512)
    except OSError as problem:
        reason = os.strerror(problem.errno or 0)
        raise Aborted(f"The world cannot listen on port {port} ({key}): {reason}.") from None


def _send_line(child: Child, line: str) -> None:
    if child.stdin:
        child.stdin.write(f"{line}\n".encode())
        child.stdin.flush()
