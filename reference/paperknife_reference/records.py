"""The single-use record that an approval yields and `execute` must present."""

import hashlib
import hmac
import secrets

from pydantic import JsonValue

from paperknife_reference.model import Approval, Caller, Operation, Refusal


class Records:
    """The record is only a key. Everything that it permits stays in the stored operation."""

    def issue(self, operation: Operation, approver: Caller) -> tuple[Approval, JsonValue]:
        secret = secrets.token_urlsafe(32)
        approval = Approval(approver=approver.id, secret_hash=fingerprint(secret))
        return approval, {"operation": operation.id, "secret": secret}

    def check(self, operation: Operation, record: JsonValue) -> None:
        if operation.approval is None:
            raise Refusal(409, "nobody has approved this operation", operation)
        if not hmac.compare_digest(fingerprint(secret_of(record)), operation.approval.secret_hash):
            raise Refusal(403, "this is not the record that was issued for this operation", operation)


def secret_of(record: JsonValue) -> str:
    secret = record.get("secret") if isinstance(record, dict) else None
    return secret if isinstance(secret, str) else ""


def fingerprint(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
