from paperknife_reference.journal import Journal
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.storage.store import Event, Transaction


@fault("denials-unlogged", "AUDIT-1")
class LogsOnlyProgress(Journal):
    """Writes no event when an operation is denied."""

    def write(self, transaction: Transaction, event: Event) -> None:
        if event["state"] != "denied":
            super().write(transaction, event)
