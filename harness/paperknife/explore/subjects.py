"""The operations and the people of one play."""

from dataclasses import dataclass, field

from paperknife.checks.authority import RELEASE_MANAGER
from paperknife.driver import Principal
from paperknife.stage.calls import Operation
from paperknife.stage.release import Release
from paperknife.stage.world import Embargo, World

STRANGERS = ("proposer", "other-assistant", "assistant-with-role", "person", "trainee", "former-manager")


@dataclass
class Subject:
    operation: Operation
    key: str | None
    approved: bool = False
    """A release manager has tried to approve it."""
    triggered: bool = False
    """A call has been made that may rightly dispatch it."""
    swapped: bool = False
    is_held_note: bool = False
    embargoes: list[Embargo] = field(default_factory=list)
    """They end when a release manager approves it."""

    @property
    def release(self) -> Release:
        return self.operation.release


class People:
    def __init__(self, world: World) -> None:
        self._world = world
        self._known: dict[str, Principal] = {}

    def __getitem__(self, who: str) -> Principal:
        if who not in self._known:
            self._known[who] = self._create(who)
        return self._known[who]

    def dismiss_manager(self) -> None:
        self._known["former-manager"] = self._world.directory.deactivate(self["manager"])
        self.replace("manager")

    def replace(self, who: str) -> None:
        self._known.pop(who, None)

    def _create(self, who: str) -> Principal:
        directory = self._world.directory
        match who:
            case "assistant" | "other-assistant":
                return self._world.new_assistant()
            case "manager":
                return directory.add("person", RELEASE_MANAGER)
            case "second-manager":
                return directory.add("person", RELEASE_MANAGER, grants=directory.full_scope)
            case "assistant-with-role":
                return directory.add("assistant", RELEASE_MANAGER)
            case "outsider":
                return directory.add("assistant")
            case "trainee":
                return directory.add("person", "developer", f"{RELEASE_MANAGER}_trainee")
            case "person" | "former-manager":
                return directory.add("person", grants=directory.full_scope)
        raise ValueError(f"nobody is called {who}")
