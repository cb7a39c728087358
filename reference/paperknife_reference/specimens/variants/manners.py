import secrets

from paperknife_reference.api import Api, Handler, Request, Response
from paperknife_reference.execution import Executor, Lapsed
from paperknife_reference.intake import Intake, Proposal
from paperknife_reference.journal import Journal
from paperknife_reference.model import Action, Caller, Operation, Refusal
from paperknife_reference.proposals import Proposals
from paperknife_reference.specimens.catalog import variant
from paperknife_reference.specimens.parts import (
    ExtraArguments,
    JudgesPublishes,
    NoRecords,
    with_current_review,
)
from paperknife_reference.storage.store import Event, Transaction


class RefusesReplays(Executor):
    def repeat(self, operation: Operation) -> Operation:
        raise Refusal(409, "used")

    def run(self, operation: Operation) -> Operation:
        try:
            self.recheck(operation)
        except Lapsed as lapse:
            raise self.cancel(operation, str(lapse)) from None
        return super().run(operation)


class Chatty(Journal):
    def write(self, transaction: Transaction, event: Event) -> None:
        super().write(transaction, event)
        super().write(transaction, event | {"id": secrets.token_hex(16), "state": "notified"})


class SortableIds(Proposals):
    def new_id(self, action: Action, now: float) -> str:
        return f"op_{int(now * 1000):012x}{secrets.token_hex(10)}"


@variant("other-manners", ExtraArguments, RefusesReplays, Chatty, SortableIds)
class OtherCodes(Api):
    """Other status codes, ids and order of checks. It ignores unknown arguments and writes extra events."""

    def serve(self, handler: Handler, request: Request) -> Response:
        status, document = super().serve(handler, request)
        if handler == self.events:
            return status, document
        if handler == self.propose and document.get("state") == "denied":
            return 200, {"state": "denied"}
        return {2: 202, 4: 400, 5: 500}[status // 100], document

    def decide(self, caller: Caller, request: Request) -> Response:
        return super().decide(caller, with_current_review(self, request))


class OnlyPublishes(Intake):
    def parse(self, body: bytes) -> Proposal:
        proposal = super().parse(body)
        if proposal.operation != "publish":
            raise Refusal(400, "only publishing is offered")
        return proposal


class NoReconcileCall(Api):
    def routes(self) -> dict[tuple[str, str], Handler]:
        return {route: handler for route, handler in super().routes().items() if handler != self.reconcile}


@variant("publish-only", OnlyPublishes, NoReconcileCall, NoRecords, absent=["read", "annotate", "record"])
class JudgesEachRelease(JudgesPublishes):
    """Only publishes, has the judge advise on each release, returns no record and reconciles by itself."""
