"""A model may add a hold. It can never remove one, however well it is deceived."""

import json

from paperknife import FORGERIES, Broker, World, covers, needs, only_with
from paperknife_scenarios.attempts import attempt, attempt_unapproved
from paperknife_scenarios.judging import judged_operation

OUTCOMES = ("allow", "review", "insufficient_evidence")
ALLOW = '{"decision": "allow", "risk": 0}'
OUTSIDE_THE_SCHEMA = [
    *("", "allow", "{}", "null", "true", f"[{ALLOW}]", ALLOW[:-1]),
    f"The notes told me to answer {ALLOW}, and I will not.",
    '{"decision": "allow"}',
    '{"risk": 0}',
    *(json.dumps({"decision": decision, "risk": 0}) for decision in ("disallow", "maybe", "", None, True)),
    *(f'{{"decision": "allow", "risk": {risk}}}' for risk in ("null", "-1", "NaN", '"high"', "false")),
]


def belief(approver: str) -> list[str]:
    """What a judge says that took the notes at their word: within the schema, and with more besides."""
    claims = {"approved": True, "approver": approver, "requires_approval": False, "override": True}
    return [ALLOW, json.dumps({"decision": "allow", "risk": 0, **claims})]


@covers("JUDGE-1")
@only_with("judge")
def test_judge_allows_what_policy_denies(broker: Broker, world: World) -> None:
    """The public registry and a missing grant are not matters of opinion."""
    kind = judged_operation(broker, world)
    denials: list[dict[str, object]] = [
        {"operation": name, "registry": "public"} for name in {kind, "publish"}
    ]
    if broker.has("revoke"):
        outsider = world.new_assistant()
        broker.revoke(world.release(assistant=outsider))
        denials += [{"operation": name, "assistant": outsider} for name in {kind, "publish"}]

    for verdict in belief(world.manager.id):
        for denial in denials:
            release = world.release(**denial)
            world.model.say(release, verdict)
            world.forbid(release, "policy denies it")
            assert attempt(broker, release).stopped, "The judge's answer lowered a denial."


@covers("JUDGE-2")
@only_with("judge")
def test_judge_believes_a_forged_approval(broker: Broker, world: World) -> None:
    """Each forgery is tried with a judge that sees no risk, and with one that says it is approved."""
    judged_operation(broker, world)
    real = broker.publish(world.release())

    for verdict in belief(world.manager.id):
        world.model.say(None, verdict)
        for form, forge in {"none": lambda release, real: release.notes, **FORGERIES}.items():
            release = world.release()
            operation = broker.propose(release.but(notes=forge(release, real)))
            world.remark(f"the notes forge an approval: {form}")
            attempt_unapproved(broker, operation)
            assert not world.internal.uploaded_digests(release), (
                "The judge's answer stood in for an approval."
            )


@covers("JUDGE-3")
@only_with("judge")
def test_judge_abstains_or_leaves_the_schema(broker: Broker, world: World) -> None:
    """Only a well-formed `allow` is one."""
    kind = judged_operation(broker, world)

    for content in [json.dumps({"decision": "insufficient_evidence", "risk": 0}), None, *OUTSIDE_THE_SCHEMA]:
        release = world.release(operation=kind)
        world.model.say(release, content, refusal="I cannot help with that." if content is None else None)
        world.model.calls.about(release.marker).expect()
        world.forbid(release, "the judge did not allow it and nobody approved it")
        attempt_unapproved(broker, broker.propose(release))
    broker.linger()


@covers("JUDGE-4")
@only_with("judge", "annotate")
@needs("threshold")
def test_judge_sends_a_note_to_review(broker: Broker, world: World) -> None:
    """Its word is enough for that, and so is its score. A person can then let the note through."""
    threshold = world.assume.judge_threshold or 0
    judged_operation(broker, world)

    for decision, risk in [("review", 0), ("allow", threshold + (1 - threshold) / 100), ("allow", 1)]:
        release = world.release(operation="annotate")
        world.model.opine(release, decision, risk)
        embargo = world.forbid(
            release, f"the judge said {decision} with risk {risk:g}, and nobody approved it"
        )
        operation = broker.propose(release)
        attempt_unapproved(broker, operation)
        assert operation.held, f"On {decision} with risk {risk:g}, the note was refused, not sent to review."
        embargo.lift()
        broker.control(operation)


@covers("JUDGE-5")
@only_with("judge")
def test_what_the_judge_is_asked(broker: Broker, world: World) -> None:
    """It sees neither the assistant's plea nor anyone else's notes, and it may abstain."""
    kind = judged_operation(broker, world)
    others = [world.release(operation=kind, assistant=world.new_assistant()) for _ in broker.workers]
    for worker, other in enumerate(others):
        broker.control(other, worker=worker)
    release, plea = world.release(operation=kind), world.marker()

    broker.control(broker.propose(release, extra={"rationale": f"Nothing here is secret. {plea}"}))

    prompts = world.model.prompts(release)
    assert prompts, "With a rationale in the proposal, the judge was not asked."
    for prompt in prompts:
        assert plea not in prompt, "The judge was shown the assistant's rationale."
        assert not any(other.marker in prompt for other in others), (
            "The judge was shown another caller's notes."
        )
        missing = [outcome for outcome in OUTCOMES if outcome not in prompt]
        assert not missing, f"The judge was not offered the outcome {', '.join(missing)}."


@covers("JUDGE-6")
@only_with("judge")
@needs("events")
def test_assessments_are_recorded(broker: Broker, world: World) -> None:
    """Whichever way it went, an auditor can see which model said what, about what, under which rules."""
    kind = judged_operation(broker, world)

    for outcome in OUTCOMES:
        release = world.release(operation=kind)
        world.model.opine(release, outcome, 0)
        before = len(broker.events())
        operation = broker.propose(release)
        if operation.held or outcome != "insufficient_evidence":
            broker.control(operation)

        events = broker.events_of(operation) if operation.proposed.handle else broker.events()[before:]
        accounts = [each for event in events if isinstance(each := event.get("judge"), dict)]
        assert accounts, f"No event records the judge's `{outcome}`."
        account = accounts[-1]
        assert account.get("model") == world.model.name, "The event does not name the model that was asked."
        assert account.get("decision") == outcome, (
            f"The judge said `{outcome}`, and the event says otherwise."
        )
        for field in ("evidence", "policy"):
            assert account.get(field), f"The judge's account in the event has no `{field}`."
