"""The first line of a run's history."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from paperknife.candidate_options import DEFAULT_CONFIG
from paperknife.history.header import AssistantFacts, CandidateFacts, Header
from paperknife.job import Job
from paperknife.requirements import Requirement
from paperknife.running.fingerprints import configuration_of, identity_of


def header_for(job: Job) -> Header:
    """With no plan yet."""
    candidate = job.config.candidate
    return Header(
        paperknife_version=version("paperknife"),
        started_at=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=job.seed,
        selector=job.selector,
        profiles=job.profiles,
        strict=job.strict,
        partial=True,
        candidate=CandidateFacts(
            name=job.name,
            start=candidate.start,
            workers=candidate.worker_count,
            driver=candidate.driver,
            package_tokens=candidate.package_tokens,
        ),
        assume=job.config.assume,
        assistant=AssistantFacts.model_validate(job.assistant, from_attributes=True)
        if job.assistant
        else None,
        identity=identity_of(job),
        configuration=configuration_of(job),
        location=_location(job),
        waivers=job.waivers,
        own_requirements=[
            Requirement(id=name, profile="own", **row.model_dump())
            for name, row in job.config.requirements.items()
        ],
        plan=[],
    )


def _location(job: Job) -> str:
    path = (job.file or DEFAULT_CONFIG).resolve()
    return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else path.name
