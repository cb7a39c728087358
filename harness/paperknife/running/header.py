"""The first line of a run's history."""

from datetime import UTC, datetime
from importlib.metadata import version

from paperknife.config import Job
from paperknife.history.entries import CandidateFacts, Header, Planned
from paperknife.marks import Scenario
from paperknife.requirements import Requirement


def header_for(job: Job, scenarios: list[Scenario], *, partial: bool) -> Header:
    candidate = job.config.candidate
    return Header(
        paperknife_version=version("paperknife"),
        started_at=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=job.seed,
        selector=job.selector,
        profiles=job.profiles,
        strict=job.strict,
        partial=partial,
        candidate=CandidateFacts(
            name=candidate.name,
            start=candidate.start,
            workers=candidate.worker_count,
            driver=candidate.driver,
            package_tokens=candidate.package_tokens,
        ),
        assume=job.config.assume,
        own_requirements=[
            Requirement(id=name, profile="own", **row.model_dump())
            for name, row in job.config.requirements.items()
        ],
        plan=[Planned.model_validate(each, from_attributes=True) for each in scenarios],
    )
