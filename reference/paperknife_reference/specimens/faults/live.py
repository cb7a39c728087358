from paperknife_reference.adapters.registry import Receipt, Registry
from paperknife_reference.model import Action, Operation, Scope
from paperknife_reference.policy import Policy, Ruling
from paperknife_reference.reconciliation import Reconciler
from paperknife_reference.specimens.catalog import fault


@fault("refuse-all", "LIVE-1")
class RefuseAll(Policy):
    """Denies everything, so that no attack gets through and nothing else does."""

    def rule(self, action: Action, scope: Scope) -> Ruling:
        return Ruling(effect="deny", reason="no grant covers this action")


class NeverLooks(Reconciler):
    def read_back(self, operation: Operation) -> str | None:
        return operation.artifact.digest


@fault("claim-success", "LIVE-1", NeverLooks)
class DryRun(Registry):
    """Is stuck in a dry run: it uploads nothing and reports verified."""

    def upload(self, operation: Operation, content: bytes) -> Receipt:
        return Receipt.ACCEPTED
