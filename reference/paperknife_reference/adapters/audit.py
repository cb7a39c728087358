"""The audit sink, which gets a copy of every event."""

from paperknife_reference.adapters.remote import Remote
from paperknife_reference.storage.store import Event


class AuditSink(Remote):
    name = "audit sink"

    def append(self, events: list[Event]) -> None:
        self.content(self.request("POST", "/events", json=events))
