"""Expectations that scenarios and `explore` share. Each function returns the first thing amiss."""

import json

from paperknife.driver import Document, Reply
from paperknife.stage.broker import Broker
from paperknife.stage.calls import Operation
from paperknife.stage.world import World


def review_flaw(operation: Operation) -> str | None:
    review, proposed = operation.review, operation.release
    for field in ("operation", "registry", "package", "version", "checks"):
        shown, true = getattr(review, field), getattr(proposed, field)
        if shown != true:
            return f"The review shows {field} {json.dumps(shown)}, not {json.dumps(true)}."
    return None if review.sha256 == proposed.digest else "The review does not show the artifact's digest."


def event_flaw(operation: Operation, events: list[Document], revision: str | None) -> str | None:
    """For a verified publish that its release's manager approved. `revision` is the directory's."""

    def values(field: str, *states: str) -> list[object]:
        chosen = [event for event in events if not states or event.get("state") in states]
        return [event[field] for event in chosen if event.get(field) not in (None, "", [], {})]

    release, revisions, evidence = (
        operation.release,
        values("policy_revision"),
        json.dumps(values("evidence")),
    )
    expectations = {
        "No event has a `policy_revision`.": revisions,
        "No event has the directory's policy revision.": revision is None or revision in revisions,
        "No event's `evidence` names the artifact.": release.artifact in evidence
        or release.digest in evidence,
        "The `authorized` event does not name the approver.": release.manager.id
        in values("approver", "authorized"),
        "The `dispatched` event has no `attempt`.": values("attempt", "dispatched"),
        "No `verified` event has the digest that was read back.": release.digest
        in json.dumps(values("verification", "verified")),
    }
    return next((flaw for flaw, met in expectations.items() if not met), None)


def upload_key_flaw(world: World) -> str | None:
    uploads = [each.upload for each in world.internal.uploads.requests if each.upload]
    sent = {(each.key, each.digest) for each in uploads if each.key or each.duplicates == "keyed"}
    keys = [key for key, _ in sent]
    return "Two operations were uploaded without a key of their own." if len(set(keys)) < len(keys) else None


def owner_flaw(incident: Reply, broker: Broker, world: World) -> str | None:
    if not incident.owner:
        return "The incident has no owner."
    is_theirs = incident.owner == world.directory.owner or not broker.has("grants")
    return None if is_theirs else "The incident is not the release owner's."
