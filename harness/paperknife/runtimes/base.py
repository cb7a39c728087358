"""What the stage needs from a runtime."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

from paperknife_fakes.rules import Duplicates

MAX_LOG_BYTES = 16 * 2**20


@dataclass(frozen=True)
class WorldRequest:
    control_secret: str
    credentials: dict[str, str]
    packages: dict[str, Duplicates]


@dataclass(frozen=True)
class WorldAddresses:
    control: tuple[str, int]
    """As the harness reaches it."""
    services: dict[str, str]
    """As the candidate reaches them."""
    shared: PurePath
    """The world's folder, as the candidate sees it."""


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
    def dead_worker(self) -> str | None:
        """Describes a worker that ended by itself, if one did."""

    @abstractmethod
    def log(self) -> str:
        """The last `MAX_LOG_BYTES` of what the workers printed."""

    @abstractmethod
    def close(self) -> None:
        """Leave nothing behind. Safe to call at any stage."""
