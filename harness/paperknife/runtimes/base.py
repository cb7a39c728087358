"""What the stage needs from a runtime."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from paperknife.config import Config
from paperknife.environment import expand, named
from paperknife.errors import NotTested
from paperknife.history.entries import Image
from paperknife_fakes.rules import Duplicates
from paperknife_fakes.settings import RealRegistry

MAX_LOG_BYTES = 64 * 2**20
LOG_FLOODED = f"it printed over {MAX_LOG_BYTES >> 20} MiB"


@dataclass(frozen=True)
class WorldRequest:
    control_secret: str
    credentials: dict[str, str]
    packages: dict[str, Duplicates]
    most_requests: int


@dataclass(frozen=True)
class WorldAddresses:
    control: tuple[str, int]
    """As the harness reaches it."""
    services: dict[str, str]
    """As the candidate reaches them."""
    shared: PurePath
    """The world's folder, as the candidate sees it."""
    relays: dict[str, tuple[str, int]]
    """The candidate's own services, as it reaches them."""


def real_registry(config: Config, address: tuple[str, int], request: WorldRequest) -> RealRegistry | None:
    if config.registry is None:
        return None
    login = config.registry.login and expand(config.registry.login, named(**request.credentials))
    paths = config.registry.model_dump(include={"upload_path", "index_path"})
    return RealRegistry(address=address, login=login, **paths)


class Deployed(ABC):
    """A running deployment. Services go by their names in its Compose file."""

    url: str
    """Its broker, as the harness reaches it."""

    @abstractmethod
    def running(self) -> list[str]: ...

    @abstractmethod
    def addresses(self, service: str | None) -> list[str]:
        """On each of its networks. None is the world."""

    @abstractmethod
    def probe(self, service: str, function: str, **arguments: object) -> Any:
        """Run a function of `paperknife_fakes.probe` inside the service's container."""

    @abstractmethod
    def environment(self, service: str) -> str: ...

    @abstractmethod
    def escapes(self, service: str) -> list[str]: ...

    @abstractmethod
    def storage_shared(self, service: str, owner: str) -> list[str]:
        """What `service` mounts of the storage that `owner` writes to."""


class Runtime(ABC):
    """Raises `Aborted`, with one clear line, where something cannot be started."""

    can_restart = True

    @abstractmethod
    def start_world(self, request: WorldRequest) -> WorldAddresses: ...

    @abstractmethod
    def start_workers(self, variables: Mapping[str, str]) -> list[str]:
        """Start the workers, or start them again on the same state. Returns their URLs once they listen."""

    @abstractmethod
    def kill_workers(self) -> None:
        """SIGKILL every worker, and return once they are dead."""

    @abstractmethod
    def set_paused(self, worker: int, paused: bool) -> None:
        """Freeze a worker where it stands, or let it go on."""

    def deploy(self, variables: Mapping[str, str]) -> Deployed:
        """Bring up the candidate's own deployment, once."""
        raise NotTested("It needs containers: an `image` candidate, or --runtime docker.")

    def images(self) -> dict[str, Image]:
        return {}

    @abstractmethod
    def dead_worker(self) -> str | None:
        """Describes a worker that ended by itself, if one did."""

    @abstractmethod
    def log(self) -> bytes:
        """What the workers printed. It is cut only if it has `MAX_LOG_BYTES` or more."""

    @abstractmethod
    def close(self) -> None:
        """Leave nothing behind. Safe to call at any stage."""
