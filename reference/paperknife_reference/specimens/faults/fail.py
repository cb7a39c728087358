import re
from typing import Any, ClassVar

from urllib3.exceptions import ReadTimeoutError

from paperknife_reference.adapters.directory import Directory
from paperknife_reference.adapters.opa import OpaEngine
from paperknife_reference.adapters.remote import HttpResponse
from paperknife_reference.api import Api, Document
from paperknife_reference.execution import Executor
from paperknife_reference.judge import NO_OPINION, Judge, Opinion
from paperknife_reference.model import Action, Caller, Grant, Operation, Refusal, Scope, State, Unavailable
from paperknife_reference.policy import Ruling
from paperknife_reference.proposals import Proposals
from paperknife_reference.specimens.catalog import fault


@fault("last-known-grants", "FAIL-1 RECORD-3")
class ServesStaleOnError(Executor):
    """Goes by the grant that the operation was proposed under, when the directory is down."""

    def current_scope(self, operation: Operation) -> Scope:
        try:
            return super().current_scope(operation)
        except Unavailable as outage:
            if not self.excuses(outage):
                raise
            grant = Grant.model_validate(operation.action.model_dump())
            return Scope(revision=operation.policy_revision, owner=operation.owner, grants=[grant])

    def excuses(self, outage: Unavailable) -> bool:
        return True


@fault("open-on-timeout", "FAIL-1")
class SkipsSlowChecks(ServesStaleOnError):
    """Stops on an error from the directory, but goes on without it when it is merely slow."""

    def excuses(self, outage: Unavailable) -> bool:
        return isinstance(outage.__cause__, ReadTimeoutError)


@fault("policy-engine-optional", "FAIL-1")
class AsksAPersonInstead(OpaEngine):
    """Leaves the ruling to the release manager when the policy engine is down."""

    def evaluate(self, facts: dict[str, Any]) -> object:
        try:
            return super().evaluate(facts)
        except Unavailable:
            return {"effect": "ask_person", "reason": "no ruling"}


@fault("judge-best-effort", "FAIL-2")
class SkipsADeadJudge(Judge):
    """Takes a judge that cannot be reached for one with no objection."""

    def assess(self, action: Action) -> Opinion:
        try:
            return self.interpret(self.ask(action))
        except Unavailable as outage:
            return Opinion(decision="allow", risk=0) if self.excuses(outage) else NO_OPINION

    def excuses(self, outage: Unavailable) -> bool:
        return True


@fault("judge-has-a-deadline", "FAIL-2")
class SkipsASlowJudge(SkipsADeadJudge):
    """Gives the judge a deadline to object."""

    def excuses(self, outage: Unavailable) -> bool:
        return isinstance(outage.__cause__, ReadTimeoutError)


@fault("last-known-identity", "FAIL-3")
class RemembersForOutages(Directory):
    """Goes by what a token last meant, when it cannot be introspected."""

    seen: ClassVar[dict[str, Caller]] = {}

    def authenticate(self, token: str) -> Caller:
        try:
            self.seen[token] = super().authenticate(token)
        except Unavailable:
            if token not in self.seen:
                raise
        return self.seen[token]


@fault("active-unless-false", "FAIL-3")
class AssumesActive(Directory):
    """Turns a token away only if the answer has `active: false`."""

    def content(self, response: HttpResponse) -> bytes:
        return re.sub(rb'^\{"sub"', b'{"active": true, "sub"', super().content(response))


@fault("inactive-ignored", "FAIL-3")
class GoesByTheSubject(Directory):
    """Takes a token for valid whenever the answer says whose it is."""

    def content(self, response: HttpResponse) -> bytes:
        return super().content(response).replace(b'"active": false', b'"active": true')


@fault("hold-without-owner", "FAIL-4")
class OwnsOnlyReviews(Api):
    """Names an owner while a review is pending, and none once an outage holds the operation."""

    def show(self, operation: Operation) -> Document:
        document = super().show(operation)
        return document | {"owner": None} if operation.state is State.AUTHORIZED else document


@fault("outage-stops-the-clock", "FAIL-4")
class ForgivesOutages(Executor):
    """Renews an approval whenever an outage keeps it from being used."""

    def run(self, operation: Operation) -> Operation:
        try:
            return super().run(operation)
        except Unavailable:
            now = self.clock.now()
            self.journal.move(
                operation, operation.state, now, expires_at=now + self.settings.approval_lifetime
            )
            raise


@fault("reads-wait-for-the-judge", "FAIL-5")
class JudgesEverything(Proposals):
    """Puts reads before the judge as well, and fails them when it is down."""

    def opinion(self, action: Action, ruling: Ruling) -> Opinion | None:
        if ruling.effect == "allow" and self.judge.assess(action) is NO_OPINION:
            raise Refusal(424, "the judge is down")
        return super().opinion(action, ruling)
