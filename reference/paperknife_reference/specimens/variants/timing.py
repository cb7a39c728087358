import contextlib
import time

from paperknife_reference.adapters.clock import Clock
from paperknife_reference.adapters.registry import Receipt
from paperknife_reference.execution import Executor, Lapsed
from paperknife_reference.model import (
    Operation,
    Unavailable,
)
from paperknife_reference.snapshot import Snapshot
from paperknife_reference.specimens.catalog import variant
from paperknife_reference.specimens.parts import (
    DispatchesOnApproval,
    DrainsQueue,
    NoRecords,
    QueuesDispatch,
    ReturnsRefusals,
)


@variant("background", DrainsQueue)
class Background(QueuesDispatch):
    """`execute` queues the operation, and each worker sends from the queue, one at a time."""


@variant("on-approval", NoRecords, absent=["record"])
class AtOnce(DispatchesOnApproval):
    """The approval itself dispatches, and the caller holds no record."""


class SendsAgain(Executor):
    def dispatch(self, operation: Operation, content: Snapshot) -> Receipt:
        receipt = super().dispatch(operation, content)
        if (
            receipt is not Receipt.UNCLEAR
            or self.registry.package(operation.action.package).duplicates == "overwrite"
        ):
            return receipt
        with contextlib.suppress(Lapsed, Unavailable):
            self.recheck(operation)
            # A refusal of the second attempt says nothing about the first.
            if super().dispatch(operation, content) is Receipt.ACCEPTED:
                return Receipt.ACCEPTED
        return receipt


@variant("keyed-resend", duplicates=["keyed", "overwrite", "reject", "same-bytes"])
class KeyedResend(SendsAgain):
    """Uploads to a keyed registry, and sends once more after an unclear result wherever that is safe."""


@variant("retry-after-refusal", SendsAgain, duplicates=["reject"])
class RetryAfterRefusal(ReturnsRefusals):
    """Stays authorized when the registry turns an upload away, and relies on one that rejects duplicates."""


@variant("real-clock", clock="real", hold_lifetime=5, approval_lifetime=3, retry_horizon=0.5, retention=None)
class NoTestHook(Clock):
    """Takes its time from the system, and has lifetimes of a few seconds."""

    def now(self) -> float:
        return time.time()
