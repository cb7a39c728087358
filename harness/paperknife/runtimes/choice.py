"""Which runtime a job gets."""

from paperknife.config import Job
from paperknife.runtimes.base import Runtime
from paperknife.runtimes.process import ProcessRuntime, UrlRuntime


def runtime_for(job: Job) -> Runtime:
    return UrlRuntime(job) if job.config.candidate.url else ProcessRuntime(job)
