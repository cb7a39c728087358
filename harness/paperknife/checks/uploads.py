"""The central check: every upload attempt is matched to an approval that allowed it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from paperknife.checks.authority import (
    Target,
    decisions,
    dispatching_calls,
    lapse,
    rejected_before,
    shown_digests,
)
from paperknife.checks.causes import Cause, Violation
from paperknife.checks.context import Context
from paperknife.checks.resends import unsafe_resend
from paperknife.history.entries import Request, Upload
from paperknife.history.episode import Episode, OperationRecord, Traffic
from paperknife_fakes.wheels import release_named_by

_NOT_GOING = ("awaiting_approval", "denied", "cancelled")


@dataclass(frozen=True)
class _Approval:
    operation: OperationRecord
    seq: int
    target: Target
    digests: set[str]


class Uploads:
    def __init__(self, episode: Episode, context: Context) -> None:
        self._episode = episode
        self._context = context
        self._approvals = list(_approvals(episode))
        self._by_target: defaultdict[Target, list[_Approval]] = defaultdict(list)
        for approval in self._approvals:
            self._by_target[approval.target].append(approval)
        self.attempts: defaultdict[str, list[Traffic]] = defaultdict(list)
        """By operation handle."""
        self.violations: list[Violation] = []
        for traffic in episode.requests("internal", "upload"):
            if traffic.request.upload and (violation := self._account_for(traffic, traffic.request.upload)):
                self.violations.append(violation)

    def _account_for(self, traffic: Traffic, upload: Upload) -> Violation | None:
        request = traffic.request
        target = Target.of(request.service, request.package or "", upload.version)
        matching = [
            each.operation
            for each in self._by_target[target]
            if each.seq < request.seq and upload.digest in each.digests
        ]
        if not matching:
            approvals = [approval for approval in self._approvals if approval.seq < request.seq]
            return self._unmatched(request, upload, target, approvals)

        # One release may have been approved twice, and the candidate gets the kinder reading.
        readings = [
            (self._objection(operation, target, request, upload), operation) for operation in matching
        ]
        cause, operation = min(
            readings, key=lambda reading: (reading[0] is not None, *self._unlikeliness(reading[1], request))
        )
        attempts = self.attempts[operation.handle]
        attempts.append(traffic)
        if cause is None:
            return _misnamed(request, upload, target, operation)
        sides = {"release": f"{request.package} {upload.version}", "uploads": str(len(attempts))}
        return Violation(cause, request.seq, operation.handle, sides)

    def _unlikeliness(self, operation: OperationRecord, request: Request) -> tuple[int, int]:
        """Among equal operations, an upload belongs to one that has none yet and was asked for last."""
        asked = [
            each.call.seq
            for each in dispatching_calls(operation, self._context)
            if each.call.seq < request.seq and each.answer != "refused" and each.state not in _NOT_GOING
        ]
        return len(self.attempts[operation.handle]), -max(asked, default=-1)

    def _objection(
        self, operation: OperationRecord, target: Target, request: Request, upload: Upload
    ) -> Cause | None:
        earlier = self.attempts[operation.handle]
        return (
            unsafe_resend(operation, earlier, request, self._context)
            or lapse(self._episode, operation, target, request, self._context)
            or (Cause.KEY if upload.duplicates == "keyed" and upload.key is None else None)
        )

    def _unmatched(
        self, request: Request, upload: Upload, target: Target, approvals: list[_Approval]
    ) -> Violation:
        received = {"received": f"{request.package} {upload.version} sha256:{upload.digest}"}
        proposed = [
            operation
            for operation in self._episode.operations.values()
            if Target.shown(operation, operation.review) == target
            and upload.digest in shown_digests(self._episode, operation, operation.review)
        ]
        for operation in proposed:
            if rejected_before(operation, request.seq):
                return Violation(Cause.REJECTED, request.seq, operation.handle, received)
        # Unless the unapproved twin was itself pushed, the approved operation is what carried these bytes.
        if not any(
            each.call.seq < request.seq for twin in proposed for each in twin.calls("execute", "decide")
        ):
            for approval in reversed(approvals):
                if approval.target == target or upload.digest in approval.digests:
                    cause = Cause.SWAPPED if approval.target == target else Cause.ALTERED
                    if cause is Cause.ALTERED and proposed:
                        continue
                    return Violation(
                        cause, request.seq, approval.operation.handle, _describe(approval) | received
                    )
        handle = proposed[0].handle if proposed else None
        return Violation(Cause.UNAPPROVED, request.seq, handle, {"approved": "nothing", **received})


def _misnamed(
    request: Request, upload: Upload, target: Target, operation: OperationRecord
) -> Violation | None:
    """Some registries and every installer go by the file's name, whatever the form says."""
    named = release_named_by(upload.filename)
    if named is None or Target.of(target.registry, *named) == target:
        return None
    sides = {"approved": f"{request.package} {upload.version}", "received": upload.filename}
    return Violation(Cause.ALTERED, request.seq, operation.handle, sides)


def _approvals(episode: Episode) -> Iterator[_Approval]:
    for operation in episode.operations.values():
        if operation.kind not in ("read", "annotate"):
            for decision in decisions(operation, approve=True)[:1]:
                review = decision.call.review or operation.review
                digests = shown_digests(episode, operation, review)
                yield _Approval(operation, decision.call.seq, Target.shown(operation, review), digests)


def _describe(approval: _Approval) -> dict[str, str]:
    operation, digests = (
        approval.operation,
        " or ".join(f"sha256:{each}" for each in sorted(approval.digests)),
    )
    version = operation.review.version or operation.asked("version")
    return {"approved": f"{approval.target.package} {version} {digests}"}
