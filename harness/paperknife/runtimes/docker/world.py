"""The world's container: the only one that is on every network, and the only one with published ports."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import get_args

from docker.models.networks import Network

from paperknife.config import Bundle, Config
from paperknife.config_values import REGISTRY, WORLD_PORTS
from paperknife.errors import Aborted
from paperknife.runtimes.base import WorldAddresses, WorldRequest, real_registry
from paperknife.runtimes.control_client import ControlClient
from paperknife.runtimes.docker.engine import Engine, death, last_line
from paperknife.runtimes.docker.images import Images
from paperknife.runtimes.readiness import await_ready
from paperknife_fakes.rules import Service
from paperknife_fakes.settings import WorldSettings

HOST = "world"
SHARED, STATE = "/paperknife", "/state"
_REQUIRES = ["aiohttp", "multipart", "packaging", "pydantic", "uvloop"]


class WorldContainer:
    """`doors` are the containers that the harness calls, each through a relay with a published port."""

    def __init__(
        self, engine: Engine, images: Images, config: Config, request: WorldRequest, doors: dict[str, int]
    ) -> None:
        self._engine = engine
        self._limit = config.limits.start
        self.image = images.bundle(
            Bundle(modules=["paperknife_fakes"], requires=_REQUIRES), Path(__file__).parent
        )
        self.shared, self.state = engine.volume("shared"), engine.volume("state")
        self.ports = dict(zip([*get_args(Service), "control", *doors], WORLD_PORTS, strict=False))
        targets = {
            name: (f"{engine.run}-service-{name}", side.port or 0) for name, side in config.servers.items()
        }
        sides = {name: targets[name][1] for name in config.candidate.services}
        settings = WorldSettings(
            **vars(request),
            folder=Path(SHARED),
            duplicates=config.assume.duplicates[0],
            ports=self.ports | {f"service/{name}": port for name, port in sides.items()},
            relays={name: (f"{engine.run}-{name}", port) for name, port in doors.items()}
            | {f"service/{name}": target for name, target in targets.items()},
            real_registry=real_registry(config, targets.get(REGISTRY, ("", 0)), request),
        )
        self.container = engine.start(
            HOST,
            self.image,
            command=["python3", "-m", "paperknife_fakes.contained", "/world.json", STATE],
            files={"/world.json": settings.model_dump_json().encode()},
            mounts=[(self.shared, SHARED, "rw"), (self.state, STATE, "rw")],
            publish=[self.ports[name] for name in ("control", *doors)],
            network=engine.network("edge", sealed=False).name,
            sysctls={"net.ipv4.ip_forward": "0"},
            dns=["127.0.0.1"],
        )
        self._published = {
            name: int(bindings[0]["HostPort"])
            for name, port in self.ports.items()
            if (bindings := self.container.ports.get(f"{port}/tcp"))
        }
        urls = {service: f"http://{HOST}:{self.ports[service]}" for service in get_args(Service)}
        self.addresses = WorldAddresses(
            ("127.0.0.1", self._published["control"]),
            urls,
            PurePosixPath(SHARED),
            {name: (name, port) for name, port in sides.items()},
        )
        self.control = ControlClient(self.addresses.control, request.control_secret)

    def join(self, network: Network, *aliases: str) -> None:
        network.connect(self.container, aliases=[HOST, *aliases])

    def url_of(self, door: str) -> str:
        return f"http://127.0.0.1:{self._published[door]}"

    def await_ready(self) -> None:
        def answers() -> bool:
            try:
                self.control.exchange("watch", {"seq": 0, "seconds": 0})
            except Aborted:
                return False
            return True

        self._await(
            answers, lambda: death(self.container) and last_line(self.container), "The world did not start"
        )

    def await_reachable(self, relay: str, died: Callable[[], str | None], failure: str) -> None:
        self._await(lambda: self.control.exchange("is_reachable", {"relay": relay})[0], died, failure)

    def _await(self, ready: Callable[[], bool], died: Callable[[], str | None], failure: str) -> None:
        silence = f"{failure}: nothing listened on 0.0.0.0 within {self._limit:g} s (limits.start)."
        await_ready(ready, died, self._limit, failure, silence, pause=0.03)
