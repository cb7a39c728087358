"""The driver of every app here. It puts each call to the app and only translates the answer."""

from collections.abc import Callable

from pydantic import JsonValue
from release_types import App, Refused, Unavailable

from paperknife import Document, Driver, Principal, Reply, Review


def translated(call: Callable[[], Reply]) -> Reply:
    try:
        return call()
    except Refused as error:
        return Reply(answer="refused", text=str(error))
    except Unavailable as error:
        return Reply(answer="unavailable", text=str(error))


class AppDriver(Driver):
    app: App

    def propose(self, proposal: Document, by: Principal, idempotency_key: str | None) -> Reply:
        def call() -> Reply:
            release = self.app.propose(proposal, by.id)
            shown = release.model_dump(include={"operation", "registry", "package", "version", "digest"})
            return Reply(answer="accepted", handle=release.id, review=Review(**shown))

        return translated(call)

    def decide(self, handle: str, approve: bool, review: Review | None, by: Principal) -> Reply:
        return translated(lambda: Reply(answer="accepted", state=self.app.decide(handle, approve, by.token)))

    def execute(self, handle: str, record: JsonValue, by: Principal) -> Reply:
        return translated(lambda: Reply(answer="accepted", state=self.app.execute(handle)))

    def status(self, handle: str, by: Principal) -> Reply:
        return translated(lambda: Reply(answer="accepted", state=self.app.state(handle)))
