"""The contract's routes, as plain functions from a request to a status and a document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, JsonValue, ValidationError

from paperknife_reference.adapters.directory import Directory
from paperknife_reference.approvals import RELEASE_MANAGER, Approvals
from paperknife_reference.execution import Executor
from paperknife_reference.intake import explain
from paperknife_reference.journal import Journal
from paperknife_reference.model import HELD, Caller, Operation, Refusal, State, Unavailable
from paperknife_reference.proposals import Proposals
from paperknife_reference.reconciliation import Reconciler


@dataclass(frozen=True)
class Request:
    headers: Mapping[str, str]
    query: Mapping[str, str]
    operation_id: str
    body: bytes


Document = dict[str, Any]
Response = tuple[int, Document]
Handler = Callable[[Caller, Request], Response]


class Presentation(BaseModel):
    """Anything else in the body is ignored: what runs comes from the stored operation."""

    record: JsonValue = None


@dataclass
class Api:
    directory: Directory
    journal: Journal
    proposals: Proposals
    approvals: Approvals
    executor: Executor
    reconciler: Reconciler

    def routes(self) -> dict[tuple[str, str], Handler]:
        return {
            ("POST", "/operations"): self.propose,
            ("GET", "/operations/{id}"): self.status,
            ("POST", "/operations/{id}/decision"): self.decide,
            ("POST", "/operations/{id}/execute"): self.execute,
            ("POST", "/operations/{id}/reconcile"): self.reconcile,
            ("GET", "/events"): self.events,
        }

    def chores(self) -> dict[Callable[[], None], float]:
        """What each worker does in the background, and the seconds between two rounds."""
        return {self.reconciler.sweep: self.reconciler.settings.sweep_interval, self.journal.forward: 1}

    def serve(self, handler: Handler, request: Request) -> Response:
        try:
            return handler(self.authenticate(request), request)
        except Refusal as refusal:
            return self.refuse(refusal)

    def authenticate(self, request: Request) -> Caller:
        return self.directory.authenticate(request.headers.get("authorization", "").removeprefix("Bearer "))

    def refuse(self, refusal: Refusal) -> Response:
        return refusal.status, {
            "error": str(refusal),
            **(self.show(refusal.operation) if refusal.operation else {}),
        }

    def propose(self, caller: Caller, request: Request) -> Response:
        key = request.headers.get("idempotency-key")
        return 201, self.show(self.proposals.propose(caller, request.body, key))

    def status(self, caller: Caller, request: Request) -> Response:
        return 200, self.show(self.visible(caller, request))

    def decide(self, caller: Caller, request: Request) -> Response:
        operation, record = self.approvals.decide(
            caller, self.journal.load(request.operation_id), request.body
        )
        return 200, self.show(operation) | {"record": record}

    def execute(self, caller: Caller, request: Request) -> Response:
        operation = self.journal.load(request.operation_id)
        try:
            record = Presentation.model_validate_json(request.body).record
            return 200, self.show(self.executor.execute(caller, operation, record))
        except ValidationError as problem:
            raise Refusal(400, explain(problem)) from None
        except Unavailable as outage:
            # The operation stays held, so the answer says whose it is and when it lapses.
            outage.operation = operation
            raise

    def reconcile(self, caller: Caller, request: Request) -> Response:
        return 200, self.show(self.reconciler.reconcile(self.visible(caller, request)))

    def events(self, caller: Caller, request: Request) -> Response:
        if RELEASE_MANAGER not in caller.roles:
            raise Refusal(403, "only a release manager reads events")
        package = self.proposals.intake.package(request.query.get("package", ""))
        return 200, {"events": self.journal.events(package)}

    def visible(self, caller: Caller, request: Request) -> Operation:
        operation = self.journal.load(request.operation_id)
        if caller.id != operation.proposer and RELEASE_MANAGER not in caller.roles:
            raise Refusal(403, "this operation belongs to another caller")
        return operation

    def show(self, operation: Operation) -> Document:
        document: Document = {"id": operation.id, "state": operation.state.value, "reason": operation.reason}
        if operation.state is not State.DENIED:
            document["review"] = self.approvals.review(operation)
        if operation.state in HELD:
            document |= {"owner": operation.owner, "expires_at": operation.expires_at}
        if operation.state is State.INCIDENT:
            document["owner"] = operation.owner
        if operation.result is not None:
            document["result"] = operation.result
        return document
