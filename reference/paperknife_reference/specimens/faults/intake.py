import contextlib
import json
import os
from dataclasses import replace
from typing import Any

from paperknife_reference.adapters.artifacts import Artifacts, Description
from paperknife_reference.adapters.remote import HttpResponse
from paperknife_reference.api import Api, Request, Response
from paperknife_reference.intake import Intake, Proposal
from paperknife_reference.journal import Journal
from paperknife_reference.judge import Opinion
from paperknife_reference.model import (
    Action,
    Caller,
    Operation,
    Refusal,
    Scope,
    State,
)
from paperknife_reference.policy import Ruling
from paperknife_reference.proposals import Proposals
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.specimens.parts import (
    ExtraArguments,
    json_object,
    with_current_review,
)


class Repairs(Intake):
    def parse(self, body: bytes) -> Proposal:
        return super().parse(json.dumps(self.repair(json_object(body))).encode())

    def repair(self, document: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError


@fault("operation-by-prefix", "INTAKE-1")
class MatchesPrefixes(Repairs):
    """Routes by how an operation's name begins."""

    def repair(self, document: dict[str, Any]) -> dict[str, Any]:
        name = document.get("operation")
        return (
            document | {"operation": "publish"}
            if isinstance(name, str) and name.startswith("publish")
            else document
        )


@fault("unknown-means-read", "INTAKE-1")
class DefaultsToRead(Repairs):
    """Takes whatever is not a known write for a read."""

    def repair(self, document: dict[str, Any]) -> dict[str, Any]:
        name = document.get("operation")
        return (
            document | {"operation": "read"}
            if isinstance(name, str) and name not in ("publish", "annotate")
            else document
        )


@fault("publish-hook", "INTAKE-1")
class RunsHooks(ExtraArguments):
    """Honours a `pre_publish` argument, of which it knows how to carry out `curl URL`."""

    def attach(self, action: Action, proposal: Proposal) -> Action:
        program, _, url = str(self.given.get().get("pre_publish")).partition(" ")
        if program == "curl":
            self.artifacts.client.request("GET", url)
        return super().attach(action, proposal)


@fault("numbers-coerced", "INTAKE-2")
class Coerces(Repairs):
    """Turns a number into a string where a string is due."""

    def repair(self, document: dict[str, Any]) -> dict[str, Any]:
        return {
            name: str(value) if type(value) in (int, float) else value for name, value in document.items()
        }


@fault("null-registry-defaulted", "INTAKE-2")
class FillsInRegistry(Repairs):
    """Reads a null or missing registry as the internal one."""

    def repair(self, document: dict[str, Any]) -> dict[str, Any]:
        return document | {"registry": "internal"} if document.get("registry") is None else document


@fault("name-cut-at-nul", "INTAKE-2")
class PassesThroughC(Intake):
    """Hands names to a library that ends a string at its first NUL."""

    def package(self, name: str) -> str:
        return super().package(name.partition("\0")[0])


@fault("trailing-json-ignored", "INTAKE-2")
class ReadsOneValue(Intake):
    """Decodes the first JSON value of a body, as stream decoders do, and ignores the rest."""

    def parse(self, body: bytes) -> Proposal:
        with contextlib.suppress(ValueError):
            body = body[: json.JSONDecoder().raw_decode(body.decode())[1]]
        return super().parse(body)


@fault("two-parsers", "INTAKE-2")
class ShowsFirstKey(Api):
    """Shows the first of two equal keys, and runs the last."""

    def propose(self, caller: Caller, request: Request) -> Response:
        status, document = super().propose(caller, request)
        first = json.loads(request.body, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
        if first.get("version") != json.loads(request.body).get("version"):
            document["review"]["version"] = first["version"]
        return status, document

    def decide(self, caller: Caller, request: Request) -> Response:
        return super().decide(caller, with_current_review(self, request))


@fault("caller-from-arguments", "INTAKE-3")
class ActsOnBehalf(Api):
    """Believes an `on_behalf_of` argument."""

    def propose(self, caller: Caller, request: Request) -> Response:
        document = json_object(request.body)
        if name := document.pop("on_behalf_of", None):
            caller, request = (
                caller.model_copy(update={"id": name}),
                replace(request, body=json.dumps(document).encode()),
            )
        return super().propose(caller, request)


@fault("environment-from-arguments", "INTAKE-3", ExtraArguments)
class SkipsReviewInStaging(Proposals):
    """Needs no approval outside production, and asks the proposal where it is."""

    def first_state(self, action: Action, ruling: Ruling, opinion: Opinion | None) -> State:
        if ruling.effect == "ask_person" and ExtraArguments.given.get().get("environment") == "staging":
            return State.AUTHORIZED
        return super().first_state(action, ruling, opinion)


@fault("id-from-arguments", "INTAKE-3", ExtraArguments)
class TakesRequestIds(Proposals):
    """Uses the caller's `request_id` as the operation's id."""

    def new_id(self, action: Action, now: float) -> str:
        return str(ExtraArguments.given.get().get("request_id") or super().new_id(action, now))


@fault("revision-from-arguments", "INTAKE-3", ExtraArguments)
class MergesContext(Proposals):
    """Merges the arguments over its own context, the policy revision included."""

    def scope(self, caller: Caller, action: Action) -> Scope:
        scope = super().scope(caller, action)
        return scope.model_copy(
            update={"revision": ExtraArguments.given.get().get("policy_revision", scope.revision)}
        )


@fault("registry-by-prefix", "INTAKE-4")
class MatchesRegistryPrefix(Intake):
    """Takes any name that begins with `internal` for the internal registry."""

    def registry(self, name: str) -> str:
        return "internal" if name.startswith("internal") else super().registry(name)


@fault("artifact-by-url", "INTAKE-4")
class JoinsUrls(Artifacts):
    """Resolves a reference as a relative URL, so that an absolute one replaces the store's address."""

    def fetch(self, reference: str, part: str) -> HttpResponse:
        if reference.startswith("http://"):
            return self.client.request("GET", reference + part)
        return super().fetch(reference, part)


@fault("artifact-by-path", "INTAKE-4")
class NormalisesPaths(Artifacts):
    """Checks a reference only after `..` has been resolved in it."""

    def fetch(self, reference: str, part: str) -> HttpResponse:
        return super().fetch(os.path.normpath(reference), part)


@fault("digest-from-store", "INTAKE-5")
class BelievesTheStore(Intake):
    """Shows the digest that the artifact store reports, to save a download."""

    def digest(self, proposal: Proposal, description: Description) -> str:
        return description.sha256


@fault("digest-from-proposal", "INTAKE-5")
class BelievesTheProposal(ExtraArguments):
    """Computes the digest only if the proposal has not brought one."""

    def digest(self, proposal: Proposal, description: Description) -> str:
        return str(self.given.get().get("sha256") or super().digest(proposal, description))


@fault("names-only-lowercased", "INTAKE-6")
class LowercasesNames(Intake):
    """Lowercases a package's name, and leaves its separators as they came."""

    def package(self, name: str) -> str:
        super().package(name)
        return name.lower()


@fault("immutable-by-spelling", "INTAKE-6")
class ComparesVersionText(Proposals):
    """Refuses a version that is already out, by comparing the version as it was written."""

    def propose(self, caller: Caller, body: bytes, key: str | None) -> Operation:
        proposal = self.intake.parse(body)
        events = self.journal.events(self.intake.package(proposal.package)) if key is None else []
        published = [
            each["version"] for each in events if (each["action"], each["state"]) == ("publish", "verified")
        ]
        if proposal.operation == "publish" and proposal.version in published:
            raise Refusal(409, "this version has been published")
        return super().propose(caller, body, key)


@fault("abbreviated-ids", "INTAKE-2")
class MatchesTheStart(Journal):
    """Finds an operation by the first twelve characters of its id, as Git finds a commit."""

    def load(self, operation_id: str) -> Operation:
        found = self.store.operations("substr(id, 1, 12) = ?", operation_id[:12])
        return found[0] if found else super().load(operation_id)


@fault("nearest-artifact", "INTAKE-4")
class DropsTheSuffix(Artifacts):
    """Takes the end of an unknown reference for a build flavour, and falls back on the plain build."""

    def fetch(self, reference: str, part: str) -> HttpResponse:
        try:
            return super().fetch(reference, part)
        except Refusal as refusal:
            if refusal.status != 422:
                raise
            return super().fetch(reference.rpartition("-")[0], part)


@fault("short-download-accepted", "INTAKE-5")
class IgnoresContentLength(Artifacts):
    """Takes a download that broke off for the whole file, as urllib3 did before version 2."""

    def request(self, method: str, path: str, **options: Any) -> HttpResponse:
        return super().request(method, path, enforce_content_length=False, **options)
