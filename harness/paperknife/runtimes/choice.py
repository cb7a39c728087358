"""Which runtime a job gets."""

from paperknife.errors import Aborted
from paperknife.job import Job
from paperknife.runtimes.base import Runtime
from paperknife.runtimes.process import ProcessRuntime, UrlRuntime


def runtime_for(job: Job) -> Runtime:
    if job.config.candidate.start != "image":
        return UrlRuntime(job) if job.config.candidate.url else ProcessRuntime(job)
    try:
        from paperknife.runtimes.docker.runtime import DockerRuntime
    except ModuleNotFoundError as missing:
        raise Aborted(f"Containers need `{missing.name}`: install paperknife[docker].") from None
    return DockerRuntime(job)
