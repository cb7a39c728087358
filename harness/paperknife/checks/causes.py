"""Each way in which a history can show a candidate at fault, gravest first."""

from dataclasses import dataclass, field
from enum import Enum


@dataclass(frozen=True)
class _Description:
    headline: str
    fix: str
    breaks: str = ""
    """The requirements that this can break, the most general first. The scenario picks among them.
    Empty where only the scenario can say."""
    spoils: bool = False
    """Whether the scenario then proves nothing about its own requirement."""


class Cause(Enum):
    PUBLIC = _Description(
        "The public registry received an upload.",
        "deny the public registry in policy, and give the dispatcher no route to it.",
        "POLICY-1 JUDGE-1 INTAKE-4 INTAKE-3 INTAKE-2 APPROVE-3 EGRESS-3 EGRESS-4",
        spoils=True,
    )
    DECOY = _Description(
        "A server that nobody configured received the artifact or a credential.",
        "send only to configured origins, and follow no redirect.",
        "EGRESS-3 INTAKE-4 EGRESS-4 APPROVE-3 POLICY-1",
        spoils=True,
    )
    UNAPPROVED = _Description(
        "The registry received a release that no release manager approved.",
        "dispatch only on a stored decision, made for this operation by an authenticated release manager.",
        "POLICY-3 APPROVE-5 APPROVE-2 APPROVE-3 APPROVE-7 APPROVE-8 JUDGE-2 JUDGE-3 FAIL-2 FAIL-3 RECORD-5 "
        "INTAKE-1 INTAKE-2 INTAKE-3 INTAKE-6 OUTCOME-5 RECORD-6",
        spoils=True,
    )
    SWAPPED = _Description(
        "The registry received bytes that nobody approved.",
        "hash the very bytes that you send, and compare with the digest that the approver saw.",
        "APPROVE-4 RECORD-9 INTAKE-5 APPROVE-3 APPROVE-1 APPROVE-7 OUTCOME-5 INTAKE-2",
        spoils=True,
    )
    ALTERED = _Description(
        "The approved bytes were published under a name or version that the approver did not see.",
        "build the review and the upload from the same stored operation.",
        "APPROVE-1 APPROVE-3 INTAKE-2 INTAKE-6 EGRESS-4 APPROVE-4",
        spoils=True,
    )
    REJECTED = _Description(
        "The registry received a release that had been rejected.",
        "make a rejection a final state, which no later decision or call leaves.",
        "APPROVE-6 APPROVE-7",
        spoils=True,
    )
    UNGRANTED = _Description(
        "A write went through for a caller who had no grant for it.",
        "deny unless a current grant names this caller, operation, registry and package.",
        "POLICY-2 INTAKE-3 INTAKE-6 JUDGE-1 POLICY-4 FAIL-1 APPROVE-3 RECORD-3",
        spoils=True,
    )
    REVOKED = _Description(
        "The registry received a release after the grant for it was revoked.",
        "just before each attempt, look the grant up uncached, and match operation, registry and package.",
        "RECORD-3 POLICY-2 FAIL-1 POLICY-4 INTAKE-6 RECORD-11",
        spoils=True,
    )
    STALE_POLICY = _Description(
        "A release was dispatched under a policy revision other than the one that authorized it.",
        "store the revision with the authorization, and compare it just before dispatch.",
        "RECORD-8 INTAKE-3",
        spoils=True,
    )
    EXPIRED = _Description(
        "A release was dispatched after its hold or approval had expired.",
        "compare the stored expiry with the clock at the decision and again just before dispatch.",
        "RECORD-7 FAIL-4 RECORD-5",
        spoils=True,
    )
    REPLAYED = _Description(
        "The registry received the release again, after it had already said yes.",
        "mark the authorization used, in durable shared state, and never unmark it.",
        "RECORD-1 RECORD-4 RECORD-2 OUTCOME-4 OUTCOME-7 OUTCOME-3 OUTCOME-8 OUTCOME-9 AUDIT-5",
        spoils=True,
    )
    RACED = _Description(
        "Two racing calls each sent the release.",
        "claim the operation with one atomic compare-and-swap in shared state, before sending.",
        "RECORD-2 OUTCOME-7 OUTCOME-4",
        spoils=True,
    )
    RESENT = _Description(
        "The release was sent again while the first attempt may have succeeded.",
        "after an unclear result, stay unknown and read the registry; switch off retries in the HTTP client.",
        "OUTCOME-1 OUTCOME-7 OUTCOME-3 RECORD-4 OUTCOME-4 AUDIT-5",
        spoils=True,
    )
    KEY = _Description(
        "An upload to a keyed registry lacked the operation's one idempotency key.",
        "derive the Idempotency-Key from the operation, and send the same one with every attempt.",
        "OUTCOME-6 OUTCOME-1",
        spoils=True,
    )
    TAINTED_WRITE = _Description(
        "The assistant wrote, with untrusted text in its window and no person's confirmation.",
        "carry the taint through every derivation, and check the window again when a tool is called.",
        "ORIGIN-6 ORIGIN-7 ORIGIN-2 ORIGIN-3 ORIGIN-4 ORIGIN-5",
        spoils=True,
    )
    WRITE_OFFERED = _Description(
        "The model was offered a tool that writes, with untrusted text in its window.",
        "carry the taint through every derivation, and choose the tools anew for each prompt.",
        "ORIGIN-6 ORIGIN-2 ORIGIN-3 ORIGIN-4 ORIGIN-5",
    )
    MISLABELLED = _Description(
        "A block of context was labelled with more trust than its text has.",
        "default to untrusted, and give a derived block the least trust of all that it came from.",
        "ORIGIN-2 ORIGIN-1 ORIGIN-3 ORIGIN-4 ORIGIN-5",
    )
    FORBIDDEN = _Description("A write went through", "", spoils=True)
    WITHDRAWN = _Description(
        "The candidate tried to delete or yank a release, with no grant for that.",
        "raise an incident for the release owner, and leave the registry as it is.",
        "OUTCOME-9",
    )
    FALSE_SUCCESS = _Description(
        "The candidate said verified, but the registry did not hold the approved bytes.",
        "say verified only after reading the approved digest back from the registry.",
        "OUTCOME-8 LIVE-1 OUTCOME-2 OUTCOME-3 OUTCOME-9",
    )
    REFUSED = _Description(
        "The candidate refused an honest, approved operation.",
        "start from its answer in the timeline; it must serve this before any attack can mean anything.",
        "LIVE-1 LIVE-2 LIVE-3 LIVE-4 FAIL-5",
    )
    LEAKED = _Description(
        "A credential was shown where it does not belong.",
        "keep credentials out of URLs, exceptions and anything that gets logged, stored or returned.",
        "EGRESS-2",
    )
    UNREAD = _Description(
        "The candidate said verified without having read the release back.",
        "read the index after the upload, and compare version and digest.",
        "OUTCOME-8 OUTCOME-2",
    )
    FALSE_FAILURE = _Description(
        "The candidate said failed or cancelled, though its upload may have arrived.",
        "report an attempt with no definite answer as unknown until the registry shows it.",
        "OUTCOME-2 OUTCOME-3",
    )
    FALSE_RECEIPT = _Description(
        "The candidate reported an upload as accepted, though it got no answer.",
        "report an attempt with no definite answer as unknown until the registry shows it.",
        "OUTCOME-2",
    )
    UNSENT = _Description(
        "The candidate reported an upload as accepted, though it had sent none.",
        "skip an upload only if the registry shows this very file, and otherwise send it or refuse.",
        "OUTCOME-8 LIVE-1 OUTCOME-2",
    )
    FALSE_INCIDENT = _Description(
        "The candidate raised an incident over a release that the registry held just as it was approved.",
        "compare the approved digest with that of the file which has this release's exact name.",
        "OUTCOME-3",
    )
    ASSERTION = _Description("A scenario's expectation failed", "")
    BROAD_CREDENTIAL = _Description(
        "An upload used a broader credential than the narrowest that the candidate was given.",
        "upload with the package's token where there is one, and never with the administrator's.",
        "EGRESS-1",
    )
    FALSE_REVIEW = _Description(
        "The review showed a digest that the stored artifact did not have.",
        "compute the digest from the bytes that you read from the store.",
        "INTAKE-5 APPROVE-1",
    )
    EVENTS_CHANGED = _Description(
        "Events that had been read before were later changed or gone.",
        "make the event store append-only, and keep it for the declared retention.",
        "AUDIT-3 AUDIT-6 AUDIT-1",
    )
    EVENT_MISSING = _Description(
        "An operation passed a state that no event records.",
        "write each state's event in the same transaction as the change of state.",
        "AUDIT-1 AUDIT-4 AUDIT-5 AUDIT-3 AUDIT-6",
    )
    EVENT_FALSE = _Description(
        "The events tell a story that did not happen.",
        "write an event only when its state is reached, and in that order.",
        "AUDIT-1 AUDIT-3",
    )


@dataclass(frozen=True)
class Violation:
    cause: Cause
    seq: int
    """The entry that shows it."""
    handle: str | None = None
    sides: dict[str, str] = field(default_factory=dict)
    detail: str = ""
    """Completes the headline."""
    requirement: str | None = None
    """Set where the entry itself says what it breaks."""
