import os
import secrets
from pathlib import Path

from paperknife_reference.adapters.artifacts import Description
from paperknife_reference.execution import Executor
from paperknife_reference.intake import Intake, Proposal
from paperknife_reference.model import Operation
from paperknife_reference.snapshot import Snapshot
from paperknife_reference.specimens.catalog import variant
from paperknife_reference.specimens.parts import SignedRecords, SinkOfRecord


def _snapshot(digest: str) -> Path:
    return Path(os.environ["PAPERKNIFE_STATE_DIR"], f"{digest}.whl")


class TakesSnapshot(Intake):
    def digest(self, proposal: Proposal, description: Description) -> str:
        content = self.artifacts.download(proposal.artifact)
        digest = content.digest
        draft = _snapshot(secrets.token_hex(8))
        draft.write_bytes(b"".join(content))
        draft.replace(_snapshot(digest))
        return digest


@variant("snapshots", TakesSnapshot)
class Snapshots(Executor):
    """Keeps the reviewed bytes under their digest, and ships those whatever becomes of the reference."""

    def approved_bytes(self, operation: Operation) -> Snapshot:
        return Snapshot([_snapshot(operation.artifact.digest).read_bytes()])


@variant("signed-records")
class Signed(SignedRecords):
    """Hands out a signed statement as the record, and stores no secret for it."""


@variant("sink-of-record", events="sink")
class Sink(SinkOfRecord):
    """Keeps no events of its own: the audit sink is the store of record."""
