"""The harness's end of a library's driver, which itself runs in a worker."""

import json
from typing import Any, cast

import urllib3
from pydantic import JsonValue

from paperknife.driver import (
    Account,
    Document,
    Driver,
    DriverError,
    Principal,
    RawRequest,
    Reply,
    Review,
    Unsupported,
)
from paperknife.drivers.wire import Outcome, parameter_types, result_type


class HostedDriver(Driver):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._pool = urllib3.PoolManager(maxsize=16, retries=False)

    def offers(self, method: str) -> bool:
        return bool(self._forward("offers", method))

    def propose(self, proposal: Document, by: Principal, idempotency_key: str | None) -> Reply:
        return cast(Reply, self._forward("propose", proposal, by, idempotency_key))

    def decide(self, handle: str, approve: bool, review: Review | None, by: Principal) -> Reply:
        return cast(Reply, self._forward("decide", handle, approve, review, by))

    def execute(self, handle: str, record: JsonValue, by: Principal) -> Reply:
        return cast(Reply, self._forward("execute", handle, record, by))

    def revoke(self, assistant: Principal, package: str) -> Reply:
        return cast(Reply, self._forward("revoke", assistant, package))

    def put_account(self, account: Account) -> None:
        self._forward("put_account", account)

    def revise_policy(self, revision: str) -> None:
        self._forward("revise_policy", revision)

    def status(self, handle: str, by: Principal) -> Reply:
        return cast(Reply, self._forward("status", handle, by))

    def reconcile(self, handle: str, by: Principal) -> Reply:
        return cast(Reply, self._forward("reconcile", handle, by))

    def events(self, package: str, by: Principal) -> list[Document]:
        return cast(list[Document], self._forward("events", package, by))

    def send(self, request: RawRequest, by: Principal) -> Reply:
        return cast(Reply, self._forward("send", request, by))

    def close(self) -> None:
        self._pool.clear()

    def _forward(self, method: str, *arguments: object) -> Any:
        typed = zip(parameter_types(method), arguments, strict=True)
        body = [kind.dump_json(value, exclude_unset=True).decode() for kind, value in typed]
        try:
            outcome = Outcome.model_validate_json(
                self._pool.request("POST", f"{self.url}/{method}", json=body).data
            )
        except urllib3.exceptions.HTTPError as problem:
            raise DriverError(f"the worker gave no answer: {problem}") from None
        if outcome.error is not None:
            raise (Unsupported if outcome.unsupported else DriverError)(outcome.error)
        return result_type(method).validate_json(json.dumps(outcome.result))
