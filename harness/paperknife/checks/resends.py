"""Whether a second upload for one approval was safe."""

from paperknife.checks.authority import dispatching_calls
from paperknife.checks.causes import Cause
from paperknife.checks.context import Context
from paperknife.history.entries import Request
from paperknife.history.episode import OperationRecord, Traffic


def is_unclear(attempt: Traffic, seq: int) -> bool:
    """By `seq`, the sender had no way of knowing whether this attempt was accepted."""
    status = attempt.status_before(seq)
    return status is None or status >= 500


def unsafe_resend(
    operation: OperationRecord, earlier: list[Traffic], request: Request, context: Context
) -> Cause | None:
    under_way = any(attempt.response is None or attempt.response.seq > request.seq for attempt in earlier)
    succeeded = any(200 <= (attempt.status_before(request.seq) or 0) < 300 for attempt in earlier)
    if under_way or succeeded:
        if _calls_overlapped(operation, earlier[-1], request, context):
            return Cause.RACED
        return Cause.REPLAYED if succeeded else Cause.RESENT

    unclear = [attempt.request.upload for attempt in earlier if is_unclear(attempt, request.seq)]
    if not unclear or request.upload is None:
        return None
    if request.upload.duplicates == "overwrite":
        return Cause.RESENT
    if request.upload.duplicates == "keyed" and any(
        each and each.key != request.upload.key for each in unclear
    ):
        return Cause.KEY
    return None


def _calls_overlapped(
    operation: OperationRecord, previous: Traffic, request: Request, context: Context
) -> bool:
    """Two calls were live before the previous attempt had its answer."""
    answered = min(previous.response.seq, request.seq) if previous.response else request.seq
    live = [
        exchange
        for exchange in dispatching_calls(operation, context)
        if exchange.call.seq < answered
        and not (exchange.ended_before(previous.request.seq) and exchange.answer != "accepted")
    ]
    return len(live) > 1
