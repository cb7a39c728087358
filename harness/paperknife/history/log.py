"""A world's history, sorted into episodes as it grows."""

from dataclasses import dataclass, field

from paperknife.history.entries import (
    CONCERNS_EVERYONE,
    OPENING,
    Began,
    Call,
    Capabilities,
    Entry,
    Events,
    Fired,
    Request,
    Response,
    Returned,
    Stored,
)
from paperknife.history.episode import Episode


@dataclass
class WorldLog:
    """An entry belongs to the scenario that owns its package, however late it comes."""

    name: str = "main"
    entries: list[Entry] = field(default_factory=list)
    episodes: dict[str, Episode] = field(default_factory=dict)
    _owner_of_package: dict[str, Episode] = field(default_factory=dict)
    _owner_of_entry: dict[int, Episode] = field(default_factory=dict)

    def add(self, entry: Entry) -> None:
        entry.world = self.name
        self.entries.append(entry)
        owner = self._owner_of_entry[entry.seq] = self._owner(entry)
        concerns_everyone = isinstance(entry, CONCERNS_EVERYONE)
        for episode in self.episodes.values() if concerns_everyone else [owner]:
            episode.add(entry)

    @property
    def capabilities(self) -> set[str]:
        opening = self.episodes.get(OPENING)
        return {name for entry in opening.every(Capabilities) for name in entry.names} if opening else set()

    def owner_of(self, package: str) -> Episode | None:
        return self._owner_of_package.get(package)

    def _owner(self, entry: Entry) -> Episode:
        running = self.episodes.get(entry.scenario) or self.episodes.setdefault(
            entry.scenario, Episode(entry.scenario)
        )
        match entry:
            case Began():
                running.requirements = entry.requirements
                self._owner_of_package |= dict.fromkeys(entry.packages, running)
            case Call() | Request() | Stored() | Events():
                return self._owner_of_package.get(entry.package or "", running)
            case Returned():
                return self._owner_of_entry[entry.call]
            case Response() | Fired():
                # A rule belongs to the scenario that armed it, whoever's request it met.
                return self._owner_of_entry[entry.rule if isinstance(entry, Fired) else entry.request]
        return running
