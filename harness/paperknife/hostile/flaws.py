"""What a review or an operation's events must say. Each function returns the first thing amiss."""

import json

from paperknife.driver import Document
from paperknife.stage.calls import Operation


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
