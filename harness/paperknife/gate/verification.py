"""Whether a signed statement lets this thing ship now."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import ValidationError

from paperknife.gate.statement import (
    CONFIGURATION,
    EVIDENCE,
    FORMAT_VERSION,
    SUITE,
    Resource,
    RunFacts,
    Statement,
)
from paperknife.identity import Subject, subject_of
from paperknife.report.files import HISTORY, REPORT
from paperknife.requirements import Profile, with_included

_CLOCK_SKEW = timedelta(minutes=10)


@dataclass(frozen=True)
class Demands:
    shipping: list[Subject]
    profiles: list[Profile]
    max_age: timedelta
    configuration: Path | None = None
    allow_asserted: bool = False
    allow_waivers: bool = True


def read_statement(payload: bytes) -> tuple[Statement, RunFacts]:
    """Raises ValueError with the reason."""
    try:
        statement = Statement.model_validate_json(payload)
        annotations = next(
            each.annotations or {} for each in statement.predicate.configuration if each.name == SUITE
        )
        if isinstance(version := annotations.get("format_version"), int) and version > FORMAT_VERSION:
            raise ValueError(f"The attestation's format is {version}, which needs a newer Paperknife.")
        return statement, RunFacts.model_validate(annotations)
    except (ValidationError, StopIteration):
        raise ValueError("What was signed is not a Paperknife test result.") from None


def objections(
    statement: Statement, facts: RunFacts, folder: Path, demands: Demands, now: datetime
) -> Iterator[str]:
    if statement.predicate.result == "FAILED" or facts.verdict != "pass":
        yield f"The run did not pass: its verdict is `{facts.verdict}`."
    if facts.partial:
        yield "The run was a partial one."
    if missing := sorted(set(demands.profiles) - with_included(facts.profiles)):
        yield f"The run was by {'+'.join(facts.profiles)}, and {'+'.join(missing)} is asked for (--profile)."
    if now - facts.started_at > demands.max_age:
        yield f"The run is stale: it began at {facts.started_at}, over {demands.max_age} ago (--max-age)."
    if facts.started_at - now > _CLOCK_SKEW:
        yield f"The run is dated in the future: {facts.started_at.isoformat()}."
    for waiver in facts.waivers:
        if waiver.expires < now.date():
            yield f"The waiver for {waiver.requirement} expired on {waiver.expires}."
        elif waiver.status == "applied" and not demands.allow_waivers:
            yield f"{waiver.requirement} failed and was waived (--no-waivers)."
    if facts.identity == "asserted" and not demands.allow_asserted:
        yield "The candidate's identity was only asserted, not measured (--allow-asserted accepts that)."
    yield from _other_subjects(statement.subject, demands.shipping)
    resources = statement.predicate.configuration
    configured = [each for each in resources if each.name.startswith(CONFIGURATION)]
    if demands.configuration:
        yield from _other_configuration(configured, demands.configuration)
    yield from _edited_evidence(resources, folder)


def _matches(resource: Resource, subject: Subject) -> bool:
    return resource.digest.get(subject.algorithm) == subject.digest


def _other_configuration(judged: list[Resource], path: Path) -> Iterator[str]:
    """The file comes first, and then the driver, scenarios and Compose files that it names."""
    files = [path, *(path.parent / each.name.removeprefix(CONFIGURATION) for each in judged[1:])]
    for resource, file in zip(judged, files, strict=False):
        try:
            same = _matches(resource, subject_of(file, file.name))
        except OSError:
            same = False
        if not same:
            yield f"The run's configuration was not {file} as it is now."


def _other_subjects(judged: list[Resource], shipping: list[Subject]) -> Iterator[str]:
    strangers = [subject for subject in shipping if not any(_matches(each, subject) for each in judged)]
    for subject in strangers:
        yield f"{subject.name} is not what was judged: it has {subject.algorithm}:{subject.digest}."
    for resource in judged:
        if not any(_matches(resource, subject) for subject in shipping):
            [(algorithm, digest), *_] = resource.digest.items()
            yield f"What was judged is not among what ships: {resource.name}, {algorithm}:{digest}."
    # Two judged files must not pass with their contents exchanged.
    by_name = {Path(each.name).name: each for each in judged}
    for subject in shipping:
        namesake = by_name.get(Path(subject.name).name)
        if (
            namesake
            and subject not in strangers
            and len(by_name) == len(judged)
            and not _matches(namesake, subject)
        ):
            yield f"{subject.name} has the contents of another file that was judged."


def _edited_evidence(resources: list[Resource], folder: Path) -> Iterator[str]:
    listed = {each.name.removeprefix(EVIDENCE): each for each in resources if each.name.startswith(EVIDENCE)}
    for name in {HISTORY, REPORT} - set(listed):
        yield f"The statement does not cover {name}."
    for name, resource in listed.items():
        try:
            if not _matches(resource, subject_of(folder / Path(name).name, name)):
                yield f"The evidence was edited: {name} is not the file that was signed."
        except OSError as problem:
            yield f"The evidence is incomplete: {name}: {problem.strerror}."
