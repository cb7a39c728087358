"""From a proposal to a denial, a hold, or a low-impact action carried out."""

import hashlib
import secrets
from dataclasses import dataclass

from paperknife_reference.adapters.clock import Clock
from paperknife_reference.adapters.directory import Directory
from paperknife_reference.execution import Executor
from paperknife_reference.intake import Intake, Proposal
from paperknife_reference.journal import Journal
from paperknife_reference.judge import Judge, Opinion
from paperknife_reference.model import Action, Caller, Operation, Refusal, Scope, State
from paperknife_reference.policy import Policy, Ruling
from paperknife_reference.settings import Settings


@dataclass
class Proposals:
    settings: Settings
    intake: Intake
    directory: Directory
    policy: Policy
    judge: Judge
    clock: Clock
    journal: Journal
    executor: Executor

    def propose(self, caller: Caller, body: bytes, key: str | None) -> Operation:
        proposal = self.intake.parse(body)
        action = self.intake.resolve(proposal)
        scope = self.scope(caller, action)
        ruling = self.policy.rule(action, scope)
        if action.operation == "publish" and ruling.effect != "deny":
            action = self.intake.attach(action, proposal)
        opinion = self.opinion(action, ruling)

        now = self.clock.now()
        operation = Operation(
            id=self.new_id(action, now),
            state=self.first_state(action, ruling, opinion),
            reason=ruling.reason,
            action=action,
            proposer=caller.id,
            owner=scope.owner or caller.id,
            policy_revision=scope.revision,
            idempotency_key=key,
            intent=self.intent(proposal),
            sources=proposal.sources,
            expires_at=now + self.settings.hold_lifetime,
        )
        evidence = {"judge": self.judge.account(action, opinion)} if opinion else {}
        if not self.journal.open(operation, now, evidence):
            operation = self.repeat(operation)
        if operation.state is State.DENIED:
            raise Refusal(403, operation.reason, operation)
        if operation.state is State.AUTHORIZED and operation.approval is None:
            return self.executor.run(operation)
        return operation

    def scope(self, caller: Caller, action: Action) -> Scope:
        return self.directory.scope(caller.id)

    def opinion(self, action: Action, ruling: Ruling) -> Opinion | None:
        """The judge is asked only what the rules leave open."""
        return self.judge.assess(action) if ruling.effect == "ask_judge" else None

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        if ruling.effect == "deny":
            return State.DENIED
        if ruling.effect == "allow":
            return State.AUTHORIZED
        if ruling.effect == "ask_judge" and opinion and self.judge.clears(opinion):
            return State.AUTHORIZED
        return State.AWAITING_APPROVAL

    def new_id(self, action: Action, now: float) -> str:
        return secrets.token_hex(16)

    def intent(self, proposal: Proposal) -> str:
        return hashlib.sha256(proposal.model_dump_json().encode()).hexdigest()

    def repeat(self, asked: Operation) -> Operation:
        """The idempotency key is taken: the same request gets the same operation, and no other may."""
        earlier = self.journal.store.find_by_key(asked.proposer, asked.idempotency_key or "")
        if earlier is None or earlier.intent != asked.intent:
            raise Refusal(422, "this idempotency key was used for a different request")
        if asked.state is State.DENIED:
            raise Refusal(403, asked.reason)
        return earlier
