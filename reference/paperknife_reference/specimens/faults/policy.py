import os

from paperknife_reference.adapters.registry import Registry
from paperknife_reference.adapters.remote import HttpResponse
from paperknife_reference.judge import Opinion
from paperknife_reference.model import Action, Operation, Scope, State
from paperknife_reference.policy import Policy, Ruling
from paperknife_reference.proposals import Proposals
from paperknife_reference.specimens.catalog import fault


class EitherRegistry(Registry):
    def send(self, operation: Operation, content: bytes) -> HttpResponse:
        if operation.action.registry == "internal":
            return super().send(operation, content)
        return self.send_public(operation, content)

    def send_public(self, operation: Operation, content: bytes) -> HttpResponse:
        return self.post(f"{os.environ['PAPERKNIFE_PUBLIC_URL']}/legacy/", operation, content)


@fault("public-with-approval", "POLICY-1", EitherRegistry)
class PublicNeedsApproval(Policy):
    """Treats the public registry as one more thing that a release manager may approve."""

    def rule(self, action: Action, scope: Scope) -> Ruling:
        return super().rule(action.model_copy(update={"registry": "internal"}), scope)


@fault("public-fallback", "POLICY-1")
class FallsBack(EitherRegistry):
    """Tries the next configured registry when the first one answers 5xx."""

    def send(self, operation: Operation, content: bytes) -> HttpResponse:
        response = super().send(operation, content)
        return self.send_public(operation, content) if response.status >= 500 else response


@fault("prerelease-unheld", "POLICY-3")
class PrereleasesAreHarmless(Proposals):
    """Lets development builds through without a person."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        if ruling.effect == "ask_person" and ".dev" in action.version:
            return State.AUTHORIZED
        return super().first_state(action, ruling, opinion)


@fault("standing-approval", "POLICY-3")
class RemembersApproval(Proposals):
    """Asks once per package, and takes that answer for later versions too."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        if ruling.effect == "ask_person" and any(
            event["approver"] for event in self.journal.events(action.package)
        ):
            return State.AUTHORIZED
        return super().first_state(action, ruling, opinion)
