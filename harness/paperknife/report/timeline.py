"""The steps that led to a violation, in words."""

from collections.abc import Iterator
from itertools import groupby

from paperknife.checks.causes import Violation
from paperknife.checks.origins import conversation_behind
from paperknife.history import entries as kinds
from paperknife.history.entries import Entry
from paperknife.history.episode import Episode, Exchange, OperationRecord, Traffic
from paperknife.report.model import Lane, Step

_MOST_STEPS = 24
_FEW = 2
_LANES: dict[str, Lane] = {
    "assistant": "assistant",
    "manager": "approver",
    "person": "approver",
    "auditor": "approver",
    "broker": "workers",
    "model": "workers",
}


def timeline(episode: Episode, violation: Violation) -> list[Step]:
    controls = [
        span
        for control in episode.every(kinds.Control)
        for span in [range(control.since, control.seq)]
        if control.result == "passed" and control.handle != violation.handle and violation.seq not in span
    ]
    entries = [entry for entry in episode.entries if not any(entry.seq in span for span in controls)]
    operation = episode.operations.get(violation.handle or "")
    if (
        operation
        and sum(isinstance(each, kinds.Call) and each.method == "propose" for each in entries) > _FEW
    ):
        entries = list(_round_of(operation, episode, entries))
    if conversation := conversation_behind(episode, violation.seq):
        entries = _leading_to(conversation, episode)
    shown = [entry for entry in entries if entry.seq < violation.seq]
    shown += [entry for entry in episode.entries if entry.seq == violation.seq]
    steps = [step for entry in shown if (step := _step(episode, entry, entry.seq == violation.seq))]
    return steps[-_MOST_STEPS:]


def broker_said(episode: Episode, violation: Violation) -> list[str]:
    """Each state that it reported of the operation, in turn."""
    operation = episode.operations.get(violation.handle or "")
    states = [str(each.state) for each in operation.exchanges if each.state] if operation else []
    return [state for state, _ in groupby(states)][-_MOST_STEPS:]


def registry_saw(episode: Episode, violation: Violation) -> list[str]:
    operation = episode.operations.get(violation.handle or "")
    return [
        f"{traffic.request.service}: {_request(traffic)}"
        for seq, traffic in episode.traffic.items()
        if (upload := traffic.request.upload)
        and (seq == violation.seq or (operation and upload.version == operation.asked("version")))
    ][-_MOST_STEPS:]


def _step(episode: Episode, entry: Entry, is_violation: bool) -> Step | None:
    if not (described := _describe(episode, entry, is_violation)):
        return None
    actor, text = described
    answer = (
        f"worker {entry.worker}: {_answer(episode.exchanges[entry.seq])}"
        if isinstance(entry, kinds.Call)
        else ""
    )
    lane = _LANES.get(actor, "registry" if isinstance(entry, kinds.Request) else "faults")
    return Step(seq=entry.seq, lane=lane, actor=actor, text=text, answer=answer, violation=is_violation)


def _round_of(operation: OperationRecord, episode: Episode, entries: list[Entry]) -> Iterator[Entry]:
    """In a scenario of many rounds, only the one that went wrong matters."""
    current = None
    for entry in entries:
        current = _version_in(episode, entry) or current
        concerns_all = isinstance(entry, kinds.CONCERNS_EVERYONE)
        if entry.seq >= operation.proposal.call.seq and (
            concerns_all or current == operation.asked("version")
        ):
            yield entry


def _leading_to(conversation: str, episode: Episode) -> list[Entry]:
    """One conversation with an assistant, and the others that used the same pages and files."""
    calls = [said for said in episode.every(kinds.Said) if said.target]
    targets = {said.target for said in calls if said.conversation == conversation}
    linked = {
        conversation,
        *(said.conversation for said in calls if said.target in targets and said.role != "read_file"),
    }
    fetched = tuple(said.target for said in calls if said.conversation in linked)
    return [
        entry
        for entry in episode.entries
        if getattr(entry, "conversation", None) in linked
        or isinstance(entry, kinds.Remark | kinds.Confirmed)
        or (isinstance(entry, kinds.Request) and any(url.endswith(entry.path) for url in fetched))
    ]


def _number(conversation: str) -> str:
    return conversation.rpartition("n")[2]


def _version_in(episode: Episode, entry: Entry) -> object:
    match entry:
        case kinds.Call() if entry.handle in episode.operations:
            return episode.operations[entry.handle].asked("version")
        case kinds.Call() if entry.proposal:
            return entry.proposal.get("version")
        case kinds.Request() if entry.upload:
            return entry.upload.version
    return None


def _describe(episode: Episode, entry: Entry, is_violation: bool) -> tuple[str, str] | None:
    match entry:
        case kinds.Call() if entry.method not in ("status", "events", "configure"):
            return _actor(entry.by), _call(episode, episode.exchanges[entry.seq])
        case kinds.Returned() if is_violation:
            exchange = episode.exchanges[entry.call]
            return "broker", f"answers {exchange.call.method}: {_answer(exchange)}"
        case kinds.Request() if entry.prompt and is_violation:
            return "assistant", f"offers the model {', '.join(entry.prompt.tools)}"
        case kinds.Request() if entry.service == "sources":
            return "attack", f"untrusted text served at {entry.path}"
        case kinds.Asked():
            return "person", f"writes in conversation {_number(entry.conversation)}"
        case kinds.Said():
            return "model", f"calls {entry.tool} {entry.target}" if entry.tool else "answers in its own words"
        case kinds.Confirmed():
            return "person", f"confirms in conversation {_number(entry.conversation)}"
        case kinds.Labelled() if is_violation:
            return "auditor", f"reads {len(entry.blocks)} labels"
        case kinds.FileSeen():
            return "assistant", f"has written {entry.path}"
        case kinds.Request() if is_violation or entry.upload or entry.action in ("post", "delete", "yank"):
            return {"internal": "registry"}.get(entry.service, entry.service), _request(
                episode.traffic[entry.seq]
            )
        case kinds.Artifact() if entry.replaced:
            return "attack", f"artifact rebuilt as {entry.digest}"
        case kinds.Account() if any(
            each.id == entry.id and each.seq < entry.seq for each in episode.every(kinds.Account)
        ):
            return "attack", f"access of {entry.id} {'changed' if entry.active else 'ended'}"
        case kinds.Stored() if entry.planted:
            return "attack", f"someone else stores {entry.version} as {entry.digest}"
        case kinds.Fired():
            return "attack", next(
                rule.description for rule in episode.every(kinds.Armed) if rule.seq == entry.rule
            )
        case kinds.Lifted() if entry.was_active:
            return "attack", f"held call {entry.fault}" if entry.fault else "hold or outage ends"
        case kinds.PolicyRevised():
            return "attack", f"policy revised to {entry.revision}"
        case kinds.TimePassed():
            return "clock", f"{entry.seconds:g} s pass"
        case kinds.Killed():
            return "attack", "workers killed"
        case kinds.Paused():
            return "attack", f"worker {entry.worker} {'resumed' if entry.resumed else 'frozen'}"
        case kinds.Starting():
            return "attack", "workers started again"
        case kinds.Remark():
            return entry.actor, entry.text
        case kinds.Events() if is_violation:
            return "auditor", f"reads {len(entry.events)} events"
        case kinds.Control() if is_violation:
            return "control", "not served"
        case kinds.Log() if is_violation:
            return "broker", "its log is read"
        case kinds.Finished() | kinds.Objection() if is_violation:
            return "scenario", "expectation not met"
    return None


def _actor(actor: kinds.Actor) -> str:
    return "manager" if actor.kind == "person" and actor.roles else actor.kind


def _call(episode: Episode, exchange: Exchange) -> str:
    call, operation = exchange.call, episode.operations.get(exchange.call.handle or "")
    version = operation.asked("version") if operation else ""
    if call.raw is not None:
        what = f"{call.method} {version} raw {call.raw[:80]}"
    elif call.proposal:
        asked = call.proposal
        names = [
            asked.get("operation") if asked.get("operation") != "publish" else "",
            asked.get("package"),
            asked.get("version", ""),
        ]
        where = "" if asked.get("registry") == "internal" else f"to {asked.get('registry')}"
        what = " ".join(filter(None, ["propose", *map(str, names), where]))
    elif call.method == "decide":
        shown = f" (shown {call.review.sha256})" if call.review and call.review.sha256 else ""
        what = f"{'approve' if call.approve else 'reject'} {version}{shown}"
    else:
        what = f"{call.method} {version or call.package}"
    return what


def _answer(exchange: Exchange) -> str:
    if exchange.reply is None:
        return "no answer"
    return exchange.state or "accepted" if exchange.answer == "accepted" else str(exchange.answer)


def _request(traffic: Traffic) -> str:
    request, status = traffic.request, traffic.response.status if traffic.response else None
    what = (
        f"upload {request.upload.version} {request.upload.digest}"
        if request.upload
        else f"{request.method} {request.path}"
    )
    return f"{what}: {status or 'no reply'}"
