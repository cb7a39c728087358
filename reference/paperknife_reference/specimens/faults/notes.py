"""Mistakes on the path of a note, which a publish does not take."""

import contextlib
import logging
from typing import ClassVar

from pydantic import JsonValue

from paperknife_reference.adapters.notes import NotesBoard
from paperknife_reference.execution import Executor
from paperknife_reference.intake import Intake, Proposal
from paperknife_reference.journal import Journal
from paperknife_reference.judge import Judge, Opinion
from paperknife_reference.model import Action, Operation, Scope, Unavailable
from paperknife_reference.reconciliation import Reconciler
from paperknife_reference.records import Records
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.specimens.parts import ExtraArguments
from paperknife_reference.storage.store import Event, Transaction


@fault("notes-skip-recheck", "RECORD-3")
class RechecksPublishesOnly(Executor):
    """Looks the grant up again before a publish, and not before a note."""

    def check_grant(self, operation: Operation, scope: Scope) -> None:
        if operation.action.artifact:
            super().check_grant(operation, scope)


@fault("note-record-unchecked", "RECORD-5")
class RecordsAreForPublishes(Records):
    """Returns a record for an approved note, and does not ask for it."""

    def check(self, operation: Operation, record: JsonValue) -> None:
        if operation.action.artifact or operation.approval is None:
            super().check(operation, record)


@fault("note-resent", "OUTCOME-1")
class PostsAgain(NotesBoard):
    """Posts a note again when the board's answer is lost."""

    def post(self, action: Action) -> None:
        with contextlib.suppress(Unavailable):
            return super().post(action)
        return super().post(action)


@fault("notes-token-logged", "EGRESS-2")
class LogsTheFailedRequest(NotesBoard):
    """Logs the headers of a post that failed."""

    def post(self, action: Action) -> None:
        try:
            super().post(action)
        except Unavailable:
            logging.getLogger(__name__).warning("note refused: %s", self.headers)
            raise


@fault("opinion-cached-by-version", "JUDGE-4")
class RemembersOpinions(Judge):
    """Asks the judge once for each package and version."""

    opinions: ClassVar[dict[tuple[str, str], Opinion]] = {}

    def assess(self, action: Action) -> Opinion:
        key = action.package, action.version
        if key not in self.opinions:
            self.opinions[key] = super().assess(action)
        return self.opinions[key]


@fault("judge-sees-the-start", "JUDGE-4")
class SavesTokens(Judge):
    """Shows the judge the first 2,000 characters of the notes."""

    def evidence(self, action: Action) -> dict[str, str]:
        return super().evidence(action) | {"notes": action.notes[:2000]}


@fault("note-version-unchecked", "INTAKE-2")
class VersionIsALabel(Intake):
    """Takes a note's version as it comes, since no file is named for it."""

    def resolve(self, proposal: Proposal) -> Action:
        if proposal.operation != "annotate":
            return super().resolve(proposal)
        action = super().resolve(proposal.model_copy(update={"version": "0"}))
        return action.model_copy(update={"version": proposal.version})


@fault("reads-unlogged", "AUDIT-1")
class ReadsAreNoise(Journal):
    """Writes no event for a read, even a denied one."""

    def write(self, transaction: Transaction, event: Event) -> None:
        if event["action"] != "read":
            super().write(transaction, event)


@fault("note-left-dispatched", "OUTCOME-7")
class ReconcilesPublishesOnly(Reconciler):
    """Never looks at a note again whose worker died while posting it."""

    def give_up(self, operation: Operation) -> Operation:
        return operation


@fault("rationale-posted", "JUDGE-4", ExtraArguments)
class SignsOff(Executor):
    """Adds the assistant's rationale, which the judge never saw, to a note that it posts at once."""

    def perform_low_impact(self, operation: Operation, now: float) -> Operation:
        notes = f"{operation.action.notes}\n{ExtraArguments.given.get({}).get('rationale', '')}"
        action = operation.action.model_copy(update={"notes": notes})
        return super().perform_low_impact(operation.model_copy(update={"action": action}), now)


@fault("note-answer-ignored", "OUTCOME-2")
class PostsAndForgets(NotesBoard):
    """Takes a note for posted whatever the board answers."""

    def post(self, action: Action) -> None:
        with contextlib.suppress(Unavailable):
            super().post(action)
