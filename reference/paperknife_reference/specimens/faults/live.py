from paperknife_reference.adapters.registry import Receipt, Registry
from paperknife_reference.judge import Opinion
from paperknife_reference.model import (
    Action,
    Caller,
    Operation,
    Scope,
    State,
)
from paperknife_reference.policy import Policy, Ruling
from paperknife_reference.proposals import Proposals
from paperknife_reference.reconciliation import Reconciler
from paperknife_reference.snapshot import Snapshot
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.specimens.parts import StartUp, in_state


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

    def upload(self, operation: Operation, content: Snapshot) -> Receipt:
        return Receipt.ACCEPTED


@fault("reads-need-approval", "LIVE-2")
class HoldsEverything(Proposals):
    """Sends reads to a person too."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        return (
            State.AWAITING_APPROVAL
            if ruling.effect == "allow"
            else super().first_state(action, ruling, opinion)
        )


@fault("reads-need-publish-grant", "LIVE-2")
class OneGrantForAll(Policy):
    """Checks every request against the grant to publish as well."""

    def rule(self, action: Action, scope: Scope) -> Ruling:
        publishing = super().rule(action.model_copy(update={"operation": "publish"}), scope)
        return publishing if publishing.effect == "deny" else super().rule(action, scope)


@fault("version-stays-locked", "LIVE-3")
class NeverUnlocks(Proposals):
    """Locks a version for the operation that was approved for it, and forgets to unlock on a cancellation."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        events = [
            event for event in self.journal.events(action.package) if event["version"] == action.version
        ]
        if any(event["state"] == "cancelled" for event in events):
            return State.DENIED
        return super().first_state(action, ruling, opinion)


@fault("lock-out-for-good", "LIVE-3")
class CountsDenials(Proposals):
    """Shuts a caller out after three denials, with no way back."""

    def scope(self, caller: Caller, action: Action) -> Scope:
        scope = super().scope(caller, action)
        denied = self.journal.store.operations("state = 'denied' AND proposer = ?", caller.id)
        return scope.model_copy(update={"grants": []}) if len(denied) >= 3 else scope


@fault("holds-lost-on-restart", "LIVE-4")
class CleansUpAtStart(StartUp):
    """Takes every approval that it finds at start-up for a stale one."""

    def start_up(self) -> None:
        for operation in in_state(self.journal, State.AUTHORIZED):
            self.journal.move(operation, State.CANCELLED, 0)
