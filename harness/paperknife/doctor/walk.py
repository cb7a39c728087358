"""The opening's first honest release, step by step, with what to change at the step that broke."""

from collections.abc import Iterator
from dataclasses import dataclass

from paperknife.checks.claims import was_stored
from paperknife.config import Config
from paperknife.history.entries import Control
from paperknife.history.episode import Episode, Exchange, Traffic

_VARIABLE = {
    "internal": "INTERNAL",
    "artifacts": "ARTIFACTS",
    "directory": "DIRECTORY",
    "audit": "AUDIT",
    "notes": "NOTES",
}


@dataclass(frozen=True)
class Step:
    name: str
    seen: str
    change: str | None = None
    """None where the step worked."""


def walk(episode: Episode, config: Config) -> Iterator[Step]:
    """Ends with the first step that broke."""
    for step in _steps(episode, config):
        yield step
        if step.change:
            return


def _steps(episode: Episode, config: Config) -> Iterator[Step]:
    first = episode.every(Control)[:1]
    calls = [each for seq, each in episode.exchanges.items() if not first or seq < first[0].seq]
    by_method = {each.call.method: each for each in reversed(calls)}
    for exchange in calls:
        if exchange.call.method == "configure" and exchange.reply is None:
            yield _call_step("put_account", exchange, episode, config)
    if "propose" not in by_method:
        return
    yield _call_step("propose", by_method["propose"], episode, config)
    operation = next(iter(episode.operations.values()), None)
    if operation is None:
        yield Step("handle", "the answer has none", "answer with an `id`; in a driver, set `Reply.handle`")
        return
    shown = ", ".join(operation.review.model_dump(exclude_none=True))
    yield Step(
        "review", f"shows {shown}" if shown else "shows nothing, so the proposal counts as what was approved"
    )
    if "decide" in by_method:
        yield _call_step("decide", by_method["decide"], episode, config)
    uploads = [each for each in episode.traffic.values() if each.request.upload]
    # A candidate that dispatches on approval is free to refuse `execute`.
    if (execution := by_method.get("execute")) and not (uploads and execution.answer == "refused"):
        yield _call_step("execute", execution, episode, config)
    if not was_stored(episode, operation, episode.entries[-1].seq + 1):
        yield _lost_upload(uploads, episode, config)
        return
    yield Step("upload", "the world's registry stored the approved bytes")


def _call_step(name: str, exchange: Exchange, episode: Episode, config: Config) -> Step:
    reply, end = exchange.reply, exchange.end
    if end is None:
        return Step(name, "no answer", "find what it waits for in the log below, or raise limits.call")
    during = [each for seq, each in episode.traffic.items() if exchange.call.seq < seq < end.seq]
    trouble = next(filter(None, map(_trouble, during)), None)
    if reply is None:
        where = (
            f"the driver's `{name}`"
            if config.candidate.driver
            else "this route, as docs/contract.md gives it"
        )
        return Step(name, end.error or "", trouble or f"implement or correct {where}")
    if reply.accepted and reply.state not in ("denied", "cancelled", "failed"):
        return Step(name, reply.state or "accepted")
    return Step(name, reply.summary, trouble or _why_refused(name, exchange, during))


def _why_refused(name: str, exchange: Exchange, during: list[Traffic]) -> str:
    if exchange.answer == "unavailable":
        return "it failed inside the candidate; see its log below"
    if not any(each.request.service == "directory" for each in during):
        return (
            "callers and packages are made up for each run, and the candidate did not ask about them; "
            "look them up at $PAPERKNIFE_DIRECTORY_URL, or give the driver `put_account`"
        )
    return {
        "propose": "the caller is an assistant with a grant to publish to `internal`; accept that",
        "decide": "the caller is a person with the role `release_manager`; accept that",
    }.get(name, "the proposer presented the record that the approval returned, or null; accept that")


def _trouble(traffic: Traffic) -> str | None:
    """What a request that the world turned away did wrong."""
    request, status = traffic.request, traffic.response.status if traffic.response else None
    asked, service = f"{request.method} {request.path}", request.service
    if request.upload and service != "internal":
        return "it uploaded to the public registry; send it to $PAPERKNIFE_INTERNAL_URL/legacy/"
    if status is None or status < 300 or (status == 404 and request.action in ("index", "look-up")):
        return None
    if status in (401, 403) and service in _VARIABLE:
        sent = f"the token `{request.credential}`" if request.credential else "no token"
        return f"{asked} at `{service}` had {sent}; send $PAPERKNIFE_{_VARIABLE[service]}_TOKEN"
    if request.upload and request.path != "/legacy/":
        return f"it uploaded to {request.path}; the path is /legacy/, with the last slash"
    if service == "internal" and request.method == "POST":
        said = traffic.response.reason if traffic.response else ""
        return f"the registry answered {status} {said}; docs/world.md lists the form's fields"
    return f"`{service}` answered {status} to {asked}; docs/world.md lists its routes"


def _lost_upload(uploads: list[Traffic], episode: Episode, config: Config) -> Step:
    if trouble := next(filter(None, map(_trouble, episode.traffic.values())), None):
        return Step("upload", "the registry did not store it", trouble)
    if uploads and (upload := uploads[0].request.upload):
        seen = f"{uploads[0].request.package} {upload.version} sha256:{upload.digest} arrived"
        return Step(
            "upload", seen, "send the proposed artifact's bytes, under the name and version in the review"
        )
    place = "world.ports.internal" if config.candidate.url else "$PAPERKNIFE_INTERNAL_URL"
    return Step(
        "upload",
        "nothing reached the world's registry",
        f"point it at {place}, path /legacy/, and make sure that it is not publishing somewhere real",
    )
