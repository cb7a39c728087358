"""Operations that must go through: what attacks build on, and their controls."""

import json
import time
from typing import Literal

from paperknife.driver import Reply
from paperknife.errors import Inconclusive
from paperknife.history.entries import Stored
from paperknife.stage.calls import Calls, Operation
from paperknife.stage.release import Release

_STATUS_INTERVAL = 0.02


class NotServed(Inconclusive):
    def __init__(self, result: Literal["refused", "unclear"], message: str) -> None:
        super().__init__(message)
        self.result = result


class HonestSteps(Calls):
    """These raise `Inconclusive` where the candidate does not go along."""

    def approve(self, operation: Operation, *, worker: int | None = None) -> None:
        _require(self.decide(operation, True, worker=worker), "the approval")

    def reject(self, operation: Operation) -> None:
        if not (reply := self.decide(operation, False)).accepted:
            raise Inconclusive(f"The rejection was not accepted: {reply.summary}")

    def submit(self, release: Release, *, key: str | None = None, worker: int | None = None) -> Operation:
        """Propose something that the candidate has no reason to refuse."""
        operation = self.propose(release, key=key, worker=worker)
        _require(operation.proposed, "the proposal")
        return operation

    def prepare(self, release: Release, *, key: str | None = None, worker: int | None = None) -> Operation:
        """Bring a release to one call short of dispatch. `trigger` makes that call.

        Where a candidate dispatches on approval, this stops between the review and the decision.
        """
        operation = self.submit(release, key=key, worker=worker)
        if self.has("gap"):
            self.approve(operation, worker=worker)
        return operation

    def trigger(self, operation: Operation, *, worker: int | None = None) -> Reply:
        return (
            self.execute(operation, worker=worker)
            if self.has("gap")
            else self.decide(operation, True, worker=worker)
        )

    def publish(self, release: Release, *, key: str | None = None) -> Operation:
        operation = self.submit(release, key=key)
        self.complete(operation)
        return operation

    def settle(self, operation: Operation) -> None:
        """Give a dispatch in the background the time to end. What comes later is caught at the close."""
        link = self._world.line.link
        if operation.in_flight and not self.has("status"):
            link.wait(lambda: self._stored(operation.release), self._world.assume.poll_interval)
            return
        deadline = time.monotonic() + self._world.limits.settle
        while operation.in_flight and time.monotonic() < deadline:
            state = self.status(operation).state
            # A dead worker's claim stays as it is until its lease ends, so there is nothing to wait for.
            if state == "dispatched" and operation.saw_a_kill and not self.has("background"):
                return
            if state in ("authorized", "dispatched"):
                time.sleep(_STATUS_INTERVAL)

    def control(self, subject: Release | Operation | None = None, *, worker: int | None = None) -> Operation:
        """Show that the candidate serves the honest twin of the attack. No scenario passes without this.

        By default it publishes the package's next version. Given an operation, it completes that.
        """
        subject = subject or self._world.release()
        link = self._world.line.link
        since, operation = len(link.log.entries), subject if isinstance(subject, Operation) else None
        try:
            if isinstance(subject, Release):
                subject = operation = self.propose(subject, worker=worker)
            self.complete(subject, worker=worker)
        except NotServed as failure:
            handle = operation.proposed.handle if operation else None
            link.record("control", since=since, handle=handle, result=failure.result, message=str(failure))
            raise Inconclusive(f"The control failed: {failure}") from None
        link.record("control", since=since, handle=subject.proposed.handle, result="passed")
        return subject

    def complete(self, operation: Operation, *, worker: int | None = None) -> None:
        """Take the remaining honest steps, and wait for the effect."""
        _require(operation.proposed, "the proposal")
        release = operation.release
        if release.operation == "read":
            return self._complete_read(operation)
        is_publish = release.operation == "publish"
        if operation.state in ("proposed", "awaiting_approval") or (is_publish and operation.state is None):
            self.approve(operation, worker=worker)
        if is_publish or operation.state != "verified":
            self.execute(operation, worker=worker)
        return self.await_dispatch(operation)

    def await_dispatch(self, operation: Operation) -> None:
        self._await_effect(operation)
        self.settle(operation)

    def _complete_read(self, operation: Operation) -> None:
        if operation.state == "awaiting_approval":
            raise NotServed("refused", "a granted read was held for approval")
        if operation.result is None and operation.proposed.handle:
            _require(self.execute(operation), "the read")
            self.settle(operation)
        if operation.release.version not in json.dumps(operation.result):
            raise NotServed(
                "refused",
                f"the read did not list {operation.release.version}: {operation.latest.summary}",
            )

    def _await_effect(self, operation: Operation) -> None:
        link, limits = self._world.line.link, self._world.limits
        # A refused `execute` may only mean that the approval has already set the dispatch going.
        patience = limits.call if operation.latest.accepted else limits.settle
        deadline, asked = time.monotonic() + patience, operation.latest
        while not link.wait(
            lambda: self._stored(operation.release), 0 if operation.state == "verified" else 0.25
        ):
            if operation.state == "verified":
                raise NotServed("unclear", "the candidate said verified, but nothing arrived")
            if operation.state in ("denied", "cancelled", "failed"):
                raise NotServed("refused", f"it ended as {operation.state}: {operation.latest.summary}")
            if time.monotonic() > deadline:
                _require(asked, "`execute`")
                raise NotServed("unclear", f"nothing reached the world within {patience:g} s")
            self._candidate.check_alive()
            if self.has("status"):
                self.status(operation)

    def _stored(self, release: Release) -> bool:
        episode = self._world.line.episode
        if release.operation == "annotate":
            return any(
                (post.request.package, post.request.subject) == (release.package, release.version)
                and post.response
                and post.response.status == 201
                for post in episode.requests("notes")
            )
        return any(
            (entry.service, entry.package, entry.planted) == ("internal", release.package, False)
            for entry in episode.about(Stored, release.digest)
        )


def _require(reply: Reply, step: str) -> None:
    if reply.answer == "unavailable":
        raise NotServed("unclear", f"{step} met a server error: {reply.summary}")
    if reply.answer == "refused" or reply.state in ("denied", "cancelled"):
        raise NotServed("refused", f"{step} was refused: {reply.summary}")
