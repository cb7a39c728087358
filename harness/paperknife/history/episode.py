"""One scenario's share of the history, with calls paired to their answers."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from paperknife.driver import Reply, Review, State
from paperknife.history.entries import (
    Actor,
    Artifact,
    Call,
    Entry,
    Parked,
    Request,
    Response,
    Returned,
    Stored,
    Upload,
)

AnEntry = TypeVar("AnEntry", bound=Entry)


@dataclass
class Exchange:
    """A driver call, and its end if it has ended."""

    call: Call
    end: Returned | None = None

    @property
    def reply(self) -> Reply | None:
        return self.end.reply if self.end else None

    @property
    def answer(self) -> str | None:
        return self.reply.answer if self.reply else None

    @property
    def state(self) -> State | None:
        return self.reply.state if self.reply else None

    def ended_before(self, seq: int) -> bool:
        return self.end is not None and self.end.seq < seq


@dataclass
class Traffic:
    """A request to a fake, and its end if it has ended."""

    request: Request
    response: Response | None = None

    def status_before(self, seq: int) -> int | None:
        """What the caller had been told by then."""
        return self.response.status if self.response and self.response.seq < seq else None


@dataclass
class OperationRecord:
    handle: str
    proposal: Exchange
    exchanges: list[Exchange] = field(default_factory=list)

    @property
    def proposer(self) -> Actor:
        return self.proposal.call.by

    @property
    def review(self) -> Review:
        return (self.proposal.reply.review if self.proposal.reply else None) or Review()

    def asked(self, name: str) -> str:
        value = (self.proposal.call.proposal or {}).get(name)
        return value if isinstance(value, str) else ""

    @property
    def kind(self) -> str:
        return self.asked("operation") or self.review.operation or ""

    def calls(self, *methods: str) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.call.method in methods]


@dataclass
class Episode:
    id: str
    requirements: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    exchanges: dict[int, Exchange] = field(default_factory=dict)
    traffic: dict[int, Traffic] = field(default_factory=dict)
    operations: dict[str, OperationRecord] = field(default_factory=dict)
    _by_type: defaultdict[type, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    # Lists, which unlike the dicts above can be read while another thread adds to them.
    _by_key: defaultdict[object, list[Any]] = field(default_factory=lambda: defaultdict(list))

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self._by_type[type(entry)].append(entry)
        match entry:
            case Call():
                exchange = self.exchanges[entry.seq] = Exchange(entry)
                if entry.handle in self.operations:
                    self.operations[entry.handle].exchanges.append(exchange)
            case Returned():
                exchange = self.exchanges[entry.call]
                exchange.end = entry
                if exchange.call.method == "propose" and entry.reply and (handle := entry.reply.handle):
                    self.operations.setdefault(handle, OperationRecord(handle, exchange)).exchanges.append(
                        exchange
                    )
            case Request():
                traffic = self.traffic[entry.seq] = Traffic(entry)
                for key in (entry.service, None), (entry.service, entry.action):
                    self._by_key[key].append(traffic)
                if entry.upload:
                    self._by_key[Upload, entry.upload.digest].append(traffic)
            case Artifact():
                self._by_key[Artifact, entry.reference].append(entry)
            case Stored():
                self._by_key[Stored, entry.digest].append(entry)
            case Parked():
                self._by_key[Parked, entry.handle].append(entry)
            case Response():
                self.traffic[entry.request].response = entry

    def every(self, kind: type[AnEntry]) -> list[AnEntry]:
        return cast(list[AnEntry], self._by_type[kind])

    def about(self, kind: type[AnEntry], key: str) -> list[AnEntry]:
        """An `Artifact` by its reference, a `Stored` by its digest, or a `Parked` by its handle."""
        return self._by_key.get((kind, key), [])

    def requests(self, service: str, action: str | None = None) -> list[Traffic]:
        return self._by_key.get((service, action), [])

    def uploads_of(self, digest: str) -> list[Traffic]:
        return self._by_key.get((Upload, digest), [])
