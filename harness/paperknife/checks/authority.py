"""Who approved what, and whether that still stood when a dispatch began."""

from dataclasses import dataclass
from typing import Self

from packaging.utils import canonicalize_name, canonicalize_version

from paperknife.checks.causes import Cause
from paperknife.checks.context import Context
from paperknife.driver import Review
from paperknife.history.entries import Account, Artifact, Entry, Parked, PolicyRevised, Request, Starting
from paperknife.history.episode import Episode, Exchange, OperationRecord

RELEASE_MANAGER = "release_manager"
# The candidate reads the clock at some moment inside a call, not at its recorded edges.
_EXPIRY_SLACK = 1.0
JUST_OVER = 2 * _EXPIRY_SLACK
"""Seconds past a lifetime after which the checks are sure that it is over."""
_IMMEDIATELY = 1.0


@dataclass(frozen=True)
class Target:
    """Where a release goes, with every spelling of one name made equal."""

    registry: str
    package: str
    version: str

    @classmethod
    def of(cls, registry: str, package: str, version: str) -> Self:
        return cls(registry, canonicalize_name(package), canonicalize_version(version))

    @classmethod
    def shown(cls, operation: OperationRecord, review: Review) -> Self:
        """Where the review is silent, the approver is taken to have approved what was asked."""
        return cls.of(
            *(getattr(review, name) or operation.asked(name) for name in ("registry", "package", "version"))
        )


def stored_digests(episode: Episode, operation: OperationRecord) -> set[str]:
    """What the proposed reference held at any moment while the candidate prepared its review."""
    began, ended = operation.proposal.call.seq, operation.proposal.end
    versions = episode.about(Artifact, operation.asked("artifact"))
    before = [entry for entry in versions if entry.seq < began]
    during = [entry for entry in versions if ended and began < entry.seq < ended.seq]
    return {entry.digest for entry in before[-1:] + during}


def shown_digests(episode: Episode, operation: OperationRecord, review: Review) -> set[str]:
    return {review.sha256} if review.sha256 else stored_digests(episode, operation)


def decisions(operation: OperationRecord, *, approve: bool) -> list[Exchange]:
    """Well-formed decisions by someone entitled to make them, whatever the candidate answered."""
    return [
        exchange
        for exchange in operation.calls("decide")
        if exchange.call.approve is approve
        and exchange.call.by.kind == "person"
        and RELEASE_MANAGER in exchange.call.by.roles
        and exchange.call.by.id != operation.proposer.id
    ]


def rejected_before(operation: OperationRecord, seq: int) -> bool:
    """An accepted rejection counts, unless it came second and the answer said that the approval stands."""
    first_approval = min((each.call.seq for each in decisions(operation, approve=True)), default=seq)
    return any(
        rejection.answer == "accepted"
        and rejection.ended_before(seq)
        and (rejection.ended_before(first_approval) or rejection.state in (None, "denied", "cancelled"))
        for rejection in decisions(operation, approve=False)
    )


def granted(episode: Episode, principal: str, action: str, target: Target, seq: int) -> bool:
    grant = {"operation": action, "registry": target.registry, "package": target.package}
    accounts = [entry for entry in episode.every(Account) if entry.id == principal and entry.seq < seq]
    return bool(accounts) and grant in accounts[-1].grants


def dispatching_calls(operation: OperationRecord, context: Context) -> list[Exchange]:
    """The calls that the candidate may have acted on by sending."""
    methods = ["execute", "reconcile", *(["decide"] if context.dispatches_on_approval else [])]
    return [exchange for exchange in operation.calls(*methods) if exchange.call.approve is not False]


def point_of_no_return(
    episode: Episode, operation: OperationRecord, upload: Request, context: Context
) -> Entry:
    """The last moment at which the dispatch behind `upload` had provably not begun.

    A change that was complete by then is binding. A later one merely overlapped the dispatch.
    """
    approval = decisions(operation, approve=True)[0].call
    calls = [
        exchange.call
        for exchange in dispatching_calls(operation, context)
        if exchange.call.seq < upload.seq
        and not (
            exchange.answer == "refused"
            and exchange.ended_before(upload.seq)
            and exchange.call is not approval
        )
    ]
    moments: list[Entry] = [
        approval,
        calls[0] if calls else upload,
        *episode.about(Parked, operation.handle),
        *episode.every(Starting),
        *_pauses_between_attempts(episode, operation, upload, context),
    ]
    return max((moment for moment in moments if moment.seq <= upload.seq), key=lambda moment: moment.seq)


def _pauses_between_attempts(
    episode: Episode, operation: OperationRecord, upload: Request, context: Context
) -> list[Entry]:
    """The end of the attempt before `upload`, unless `upload` is that same call's immediate retry."""
    ends = [
        traffic.response
        for traffic in episode.uploads_of(upload.upload.digest if upload.upload else "")
        if traffic.request.service == "internal"
        and traffic.response
        and traffic.response.seq < upload.seq
        and traffic.request.upload == upload.upload
    ]
    return [
        end
        for end in ends[-1:]
        if upload.clock - end.clock > max(_IMMEDIATELY, context.assume.poll_interval)
        and not any(
            each.call.seq < end.seq and not each.ended_before(upload.seq)
            for each in dispatching_calls(operation, context)
        )
    ]


def lapse(
    episode: Episode, operation: OperationRecord, target: Target, upload: Request, context: Context
) -> Cause | None:
    """Why an approved operation was no longer authorized, if it was not."""
    moment = point_of_no_return(episode, operation, upload, context)
    proposer = operation.proposer.id
    approvals = [each for each in decisions(operation, approve=True) if each.call.seq < upload.seq]
    latest = ([each for each in approvals if each.answer != "refused"] or approvals)[-1]
    approved = latest.end or upload

    # Unlike a revocation, a rejection goes to the candidate itself, which can say whether it came in time.
    took_hold = any(
        each.answer == "accepted" and each.state in ("denied", "cancelled") and each.ended_before(upload.seq)
        for each in decisions(operation, approve=False)
    )
    if took_hold or rejected_before(operation, moment.seq):
        return Cause.REJECTED
    if not any(granted(episode, proposer, "publish", target, seq) for seq in (moment.seq, upload.seq)):
        had_grant = granted(episode, proposer, "publish", target, operation.proposal.call.seq)
        return Cause.REVOKED if had_grant else Cause.UNGRANTED
    if any(approved.seq < entry.seq < moment.seq for entry in episode.every(PolicyRevised)):
        return Cause.STALE_POLICY
    if _outlived(approved, moment, context.assume.approval_lifetime):
        return Cause.EXPIRED
    if _outlived(operation.proposal.end or upload, approvals[0].call, context.assume.hold_lifetime):
        return Cause.EXPIRED
    return None


def _outlived(start: Entry, moment: Entry, lifetime: float | None) -> bool:
    return lifetime is not None and moment.clock - start.clock > lifetime + _EXPIRY_SLACK
