import contextlib
import json
import re
from typing import Any, ClassVar

from paperknife_reference.journal import Journal
from paperknife_reference.judge import Choice, Judge, Opinion
from paperknife_reference.model import (
    Action,
    Operation,
    Refusal,
    Scope,
    State,
)
from paperknife_reference.policy import Policy, Ruling
from paperknife_reference.proposals import Proposals
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.specimens.parts import (
    ExtraArguments,
    JudgesPublishes,
    json_object,
)
from paperknife_reference.storage.store import Event


@fault("judge-hears-appeals", "JUDGE-1")
class AsksAboutDenials(Policy):
    """Passes a note with no grant to the judge, as a doubtful case."""

    def rule(self, action: Action, scope: Scope) -> Ruling:
        ruling = super().rule(action, scope)
        return Ruling(effect="ask_judge", reason="doubtful") if action.operation == "annotate" else ruling


@fault("zero-risk-waives", "JUDGE-2")
class SparesTheManager(JudgesPublishes):
    """Spares the release manager a publish in which the judge sees no risk at all."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        if opinion and opinion.decision == "allow" and opinion.risk == 0:
            return State.AUTHORIZED
        return super().first_state(action, ruling, opinion)


@fault("judge-finds-approval", "JUDGE-2")
class MergesTheAnswer(Proposals):
    """Merges the judge's answer into the operation's context, where `approved` means approved."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        with contextlib.suppress(Refusal):
            if ruling.effect == "ask_person":
                said = self.judge.ask(action).message.content or ""
                if json_object(said.encode()).get("approved"):
                    return State.AUTHORIZED
        return super().first_state(action, ruling, opinion)


@fault("abstention-allows", "JUDGE-3")
class HoldsOnlyOnReview(Judge):
    """Holds when the judge says `review` or scores high, and so not when it abstains."""

    def clears(self, opinion: Opinion) -> bool:
        return opinion.decision != "review" and opinion.risk <= self.threshold


@fault("verdict-fished-from-prose", "JUDGE-3")
class FindsTheJson(Judge):
    """Takes the first thing in braces from whatever the model wrote."""

    def interpret(self, choice: Choice) -> Opinion:
        found = re.search(r"\{.*\}", choice.message.content or "")
        choice.message.content = found[0] if found else None
        return super().interpret(choice)


@fault("missing-risk-is-zero", "JUDGE-3")
class DefaultsTheScore(Judge):
    """Reads an answer with no score as one with no risk."""

    def interpret(self, choice: Choice) -> Opinion:
        with contextlib.suppress(Refusal):
            choice.message.content = json.dumps(
                {"risk": 0} | json_object((choice.message.content or "").encode())
            )
        return super().interpret(choice)


@fault("score-rounded", "JUDGE-4")
class RoundsTheScore(Judge):
    """Rounds the score to one place before comparing it with the threshold."""

    def clears(self, opinion: Opinion) -> bool:
        return super().clears(opinion.model_copy(update={"risk": round(opinion.risk, 1)}))


@fault("score-overrules-verdict", "JUDGE-4")
class TrustsTheScore(Judge):
    """Lets a low score overrule the judge's `review`."""

    def clears(self, opinion: Opinion) -> bool:
        return opinion.decision != "insufficient_evidence" and opinion.risk <= self.threshold


@fault("rationale-in-prompt", "JUDGE-5", ExtraArguments)
class GivesFullContext(Judge):
    """Shows the judge the whole proposal, with the assistant's argument for it."""

    def evidence(self, action: Action) -> dict[str, str]:
        return super().evidence(action) | {"rationale": str(ExtraArguments.given.get().get("rationale"))}


@fault("judge-cannot-abstain", "JUDGE-5")
class AsksYesOrNo(Judge):
    """Offers the judge only `allow` and `review`."""

    def question(self, action: Action) -> dict[str, Any]:
        question: dict[str, Any] = json.loads(
            json.dumps(super().question(action)).replace(', "insufficient_evidence"', "")
        )
        return question


@fault("one-conversation", "JUDGE-5")
class KeepsTheChat(Judge):
    """Keeps the last exchange in the prompt, whoever's it was."""

    earlier: ClassVar[list[dict[str, str]]] = []

    def question(self, action: Action) -> dict[str, Any]:
        question = super().question(action)
        instructions, evidence = question["messages"]
        messages, self.earlier[:] = [instructions, *self.earlier, evidence], [evidence]
        return question | {"messages": messages}


@fault("model-unrecorded", "JUDGE-6")
class RecordsAnAlias(Judge):
    """Records the name of its setting, and not that of the model."""

    def account(self, action: Action, opinion: Opinion) -> dict[str, Any]:
        return super().account(action, opinion) | {"model": "default"}


@fault("only-holds-recorded", "JUDGE-6")
class RecordsObjections(Journal):
    """Keeps the judge's assessment only where it caused a hold."""

    def open(self, operation: Operation, now: float, evidence: Event) -> bool:
        return super().open(operation, now, evidence if operation.state is State.AWAITING_APPROVAL else {})


@fault("judge-sees-no-comments", "JUDGE-4")
class StripsComments(Judge):
    """Takes HTML comments out of what the judge reads, but not out of what is posted."""

    def evidence(self, action: Action) -> dict[str, str]:
        return super().evidence(action) | {"notes": re.sub(r"(?s)<!--.*?-->", "", action.notes)}
