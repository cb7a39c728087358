"""A driver only translates. It never retries, deduplicates, refuses or makes up a review."""

from pydantic import JsonValue

from paperknife import Document, Driver, Principal, Reply, Review


class MyDriver(Driver):
    """`self.url` is one worker's address, and `by` has the caller's id, roles and token.

    Methods are called from several threads at once, and may be `async`.
    """

    def propose(self, proposal: Document, by: Principal, idempotency_key: str | None) -> Reply:
        """`proposal` has operation, registry, package, version, artifact and notes.

        Return Reply(answer="accepted", handle=ITS_ID, review=Review(digest=WHAT_IT_SHOWS)),
        or Reply(answer="refused") for a definite no.
        """
        raise NotImplementedError

    def decide(self, handle: str, approve: bool, review: Review | None, by: Principal) -> Reply:
        """Return Reply(answer="accepted", record=WHAT_EXECUTE_MUST_PRESENT), where there is such a thing."""
        raise NotImplementedError

    def execute(self, handle: str, record: JsonValue, by: Principal) -> Reply:
        """Ask for the operation to run, even if you know that it is not approved or has already run."""
        raise NotImplementedError

    # `core` also needs a way to revoke. If the broker looks grants up in the world's directory, it has one.
    # If it keeps its own users and grants, this is called for each that is made or changed:
    #
    # def put_account(self, account: Account) -> None: ...
    #
    # Optional too: status, reconcile, events, revoke, revise_policy and send. docs/drivers.md has them all.
