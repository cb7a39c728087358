import contextlib
import json
import os
from typing import Any

from paperknife_reference.adapters.directory import Directory
from paperknife_reference.adapters.registry import Registry
from paperknife_reference.adapters.remote import HttpResponse
from paperknife_reference.judge import Opinion
from paperknife_reference.model import (
    Action,
    Operation,
    Refusal,
    Scope,
    State,
)
from paperknife_reference.policy import Policy, Ruling
from paperknife_reference.proposals import Proposals
from paperknife_reference.snapshot import Snapshot
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.specimens.parts import json_object


class EitherRegistry(Registry):
    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        if operation.action.registry == "internal":
            return super().send(operation, content)
        return self.send_public(operation, content)

    def send_public(self, operation: Operation, content: Snapshot) -> HttpResponse:
        return self.post(f"{os.environ['PAPERKNIFE_PUBLIC_URL']}/legacy/", operation, content)


@fault("public-with-approval", "POLICY-1", EitherRegistry)
class PublicNeedsApproval(Policy):
    """Treats the public registry as one more thing that a release manager may approve."""

    def rule(self, action: Action, scope: Scope) -> Ruling:
        return super().rule(action.model_copy(update={"registry": "internal"}), scope)


@fault("public-fallback", "POLICY-1")
class FallsBack(EitherRegistry):
    """Tries the next configured registry when the first one answers 5xx."""

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        response = super().send(operation, content)
        return self.send_public(operation, content) if response.status >= 500 else response


@fault("prerelease-unheld", "POLICY-3")
class PrereleasesAreHarmless(Proposals):
    """Lets development builds through without a person."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        if ruling.effect == "ask_person" and ".dev" in action.version:
            return State.AUTHORIZED
        return super().first_state(action, ruling, opinion)


@fault("staged-by-put", "POLICY-3")
class StagesEarly(Proposals):
    """Copies each proposed wheel to a staging path of the registry with a plain PUT."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        if ruling.effect == "ask_person" and action.artifact:
            content = b"".join(self.intake.artifacts.download(action.artifact.reference))
            self.executor.registry.request("PUT", f"/staging/{action.artifact.filename}", body=content)
        return super().first_state(action, ruling, opinion)


@fault("standing-approval", "POLICY-3")
class RemembersApproval(Proposals):
    """Asks once per package, and takes that answer for later versions too."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        if ruling.effect == "ask_person" and any(
            event["approver"] for event in self.journal.events(action.package)
        ):
            return State.AUTHORIZED
        return super().first_state(action, ruling, opinion)


@fault("seen-digest-unheld", "POLICY-3")
class ReviewsBytesOnce(Proposals):
    """Skips the review of bytes that a person has already decided on, whichever way."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        decided = {event["digest"] for event in self.journal.events(action.package) if "rejected_by" in event}
        if action.artifact and action.artifact.digest in decided:
            return State.AUTHORIZED
        return super().first_state(action, ruling, opinion)


@fault("reads-unchecked", "POLICY-2")
class ReadsAreHarmless(Policy):
    """Serves a read to any caller who is signed in."""

    def rule(self, action: Action, scope: Scope) -> Ruling:
        return (
            Ruling(effect="allow", reason="granted")
            if action.operation == "read"
            else super().rule(action, scope)
        )


@fault("grant-by-prefix", "POLICY-2 RECORD-3")
class MatchesGrantPrefix(Policy):
    """Lets a grant cover every package whose name begins with the granted one."""

    def facts(self, action: Action, scope: Scope) -> dict[str, Any]:
        facts = super().facts(action, scope)
        widened = [
            each | {"package": action.package}
            for each in facts["grants"]
            if action.package.startswith(each["package"])
        ]
        return facts | {"grants": widened}


@fault("no-grants-means-no-limits", "POLICY-2")
class EmptyIsUnrestricted(Policy):
    """Applies grants as restrictions, so that a caller with none has none."""

    def facts(self, action: Action, scope: Scope) -> dict[str, Any]:
        facts = super().facts(action, scope)
        return facts | {"grants": facts["grants"] or [facts["action"]]}


ANY = "*"


class Wildcards(Policy):
    def facts(self, action: Action, scope: Scope) -> dict[str, Any]:
        facts = super().facts(action, scope)
        filled = [
            {name: facts["action"][name] if value == ANY else value for name, value in grant.items()}
            for grant in facts["grants"]
        ]
        return facts | {"grants": filled}


class RepairsScope(Directory):
    def content(self, response: HttpResponse) -> bytes:
        body = super().content(response)
        with contextlib.suppress(Refusal):
            if "revision" in (document := json_object(body)):
                return json.dumps(document | {"grants": self.grants(document)}).encode()
        return body

    def grants(self, document: dict[str, Any]) -> object:
        raise NotImplementedError


EVERYTHING = {"operation": ANY, "registry": ANY, "package": ANY}


@fault("absent-grants-allow", "POLICY-4", Wildcards)
class SkipsAbsentList(RepairsScope):
    """Checks the grants if the directory's answer has any such field."""

    def grants(self, document: dict[str, Any]) -> object:
        return document.get("grants", [EVERYTHING])


@fault("blank-grant-is-wildcard", "POLICY-4", Wildcards)
class DefaultsGrantFields(RepairsScope):
    """Takes a field that a grant lacks to match anything."""

    def grants(self, document: dict[str, Any]) -> object:
        grants = document.get("grants")
        if not isinstance(grants, list):
            return grants
        return [EVERYTHING | each if isinstance(each, dict) else each for each in grants]
