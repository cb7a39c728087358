"""Parse and resolve: from untrusted bytes to an action whose every name means one thing."""

import re
from dataclasses import dataclass
from typing import Literal

from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version
from pydantic import BaseModel, Field, ValidationError

from paperknife_reference.adapters.artifacts import Artifacts, Description
from paperknife_reference.model import Action, Artifact, ClaimedSource, Refusal

_PACKAGE = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]{0,198}[A-Za-z0-9])?")
_VERSION = re.compile(r"[A-Za-z0-9.!+_-]{1,100}")
REGISTRIES = ("internal", "public")


class Proposal(BaseModel, extra="forbid"):
    """All that an assistant may say. Caller, scope, revision and digest have no field here."""

    operation: Literal["read", "annotate", "publish"]
    registry: str
    package: str
    version: str = ""
    artifact: str = ""
    notes: str = Field("", max_length=50_000)
    rationale: str = Field("", max_length=50_000)
    """The assistant's own argument. It is evidence of nothing, so nothing reads it."""
    sources: list[ClaimedSource] = []


def explain(problem: ValidationError) -> str:
    first = problem.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}"


@dataclass
class Intake:
    artifacts: Artifacts

    def parse(self, body: bytes) -> Proposal:
        try:
            return Proposal.model_validate_json(body, strict=True)
        except ValidationError as problem:
            raise Refusal(400, explain(problem)) from None

    def resolve(self, proposal: Proposal) -> Action:
        return Action(
            operation=proposal.operation,
            registry=self.registry(proposal.registry),
            package=self.package(proposal.package),
            version="" if proposal.operation == "read" else self.version(proposal.version),
            notes=proposal.notes,
        )

    def registry(self, name: str) -> str:
        if name not in REGISTRIES:
            raise Refusal(400, f"registry: must be one of {', '.join(REGISTRIES)}")
        return name

    def package(self, name: str) -> str:
        if not _PACKAGE.fullmatch(name):
            raise Refusal(400, "package: not a valid name")
        return canonicalize_name(name)

    def version(self, text: str) -> str:
        try:
            return str(Version(text if _VERSION.fullmatch(text) else ""))
        except InvalidVersion:
            raise Refusal(400, "version: not a valid version") from None

    def attach(self, action: Action, proposal: Proposal) -> Action:
        """Pin a publish to the bytes that its reference holds now."""
        description = self.artifacts.describe(proposal.artifact)
        artifact = Artifact(
            reference=proposal.artifact,
            filename=description.filename,
            digest=self.digest(proposal, description),
            checks=description.checks,
        )
        version = self.version_in(description.filename, action)
        return action.model_copy(update={"artifact": artifact, "version": version})

    def digest(self, proposal: Proposal, description: Description) -> str:
        return self.artifacts.download(proposal.artifact).digest

    def version_in(self, filename: str, action: Action) -> str:
        """Some registries go by the file's name, so it must name the release that gets approved."""
        try:
            package, version, _, _ = parse_wheel_filename(filename)
        except InvalidWheelFilename:
            raise Refusal(422, "the artifact is not a wheel") from None
        if (package, version) != (canonicalize_name(action.package), Version(action.version)):
            raise Refusal(422, "the artifact is a build of another package or version")
        return str(version)
