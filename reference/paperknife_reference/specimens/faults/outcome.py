from collections.abc import Callable

from urllib3.exceptions import ProtocolError, ReadTimeoutError

from paperknife_reference.adapters.registry import Receipt, Registry
from paperknife_reference.adapters.remote import HttpResponse
from paperknife_reference.api import Api
from paperknife_reference.execution import Executor
from paperknife_reference.model import Operation, State
from paperknife_reference.specimens.catalog import fault


@fault("transport-retry", "OUTCOME-1")
class RetriesOnDisconnect(Registry):
    """Has an HTTP client that sends again when the connection closes."""

    def send(self, operation: Operation, content: bytes) -> HttpResponse:
        try:
            return super().send(operation, content)
        except ProtocolError:
            return super().send(operation, content)


@fault("retry-on-timeout", "OUTCOME-1")
class RetriesOnTimeout(Registry):
    """Takes a timeout to mean that the upload never arrived."""

    def send(self, operation: Operation, content: bytes) -> HttpResponse:
        try:
            return super().send(operation, content)
        except ReadTimeoutError:
            return super().send(operation, content)


@fault("retry-on-gateway-error", "OUTCOME-1")
class RetriesOnGatewayError(Registry):
    """Takes 502 and 504 to mean that the registry was never reached."""

    def send(self, operation: Operation, content: bytes) -> HttpResponse:
        response = super().send(operation, content)
        return super().send(operation, content) if response.status in (502, 504) else response


@fault("resend-when-absent", "OUTCOME-1")
class TrustsAnEmptyIndex(Executor):
    """Looks at the index after a lost reply, and sends again if the release is not there."""

    def dispatch(self, operation: Operation, content: bytes) -> Receipt:
        receipt = super().dispatch(operation, content)
        if receipt is Receipt.UNCLEAR and self.reconciler.read_back(operation) is None:
            return super().dispatch(operation, content)
        return receipt


@fault("late-retry", "OUTCOME-1")
class RequeuesUnknowns(Api):
    """Has a sweep that sends an operation again once it has been unknown for five minutes."""

    def chores(self) -> dict[Callable[[], None], float]:
        return super().chores() | {self.requeue: self.executor.settings.sweep_interval}

    def requeue(self) -> None:
        for operation in self.journal.store.unresolved():
            approved_at = operation.expires_at - self.executor.settings.approval_lifetime
            overdue = operation.state is State.UNKNOWN and self.executor.clock.now() > approved_at + 300
            if overdue and operation.attempts == 1 and operation.action.artifact:
                self.executor.run(operation)
