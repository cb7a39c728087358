"""The digests that a run records before it starts."""

import hashlib

from paperknife.config import Job
from paperknife.errors import ConfigError
from paperknife.identity import Identity, Subject, subject_of


def identity_of(job: Job) -> Identity:
    """An image's id is known only once it runs, so the history has that."""
    candidate = job.config.candidate
    if candidate.start == "image":
        return Identity(kind="image", subjects=[])
    if candidate.url and job.judges_broker:
        digests = [candidate.digest.removeprefix("sha256:")] if candidate.digest else []
        subjects = [Subject(name=candidate.name, algorithm="sha256", digest=each) for each in digests]
        return Identity(kind="asserted", subjects=subjects)
    # Not guessed from the command: its first file says nothing of the modules that it loads.
    return Identity(kind="files", subjects=_subjects(job, "files", job.files))


def configuration_of(job: Job) -> list[Subject]:
    config = job.config
    specs = [config.candidate.driver, job.assistant.driver if job.assistant else None]
    driver = [spec.rpartition(":")[0] for spec in specs if spec]
    compose = config.deployment.compose if config.deployment else []
    own = _subjects(job, "scenarios", [*driver, *config.scenarios, *compose])
    if job.file:
        return [subject_of(job.folder / job.file.name, job.file.name), *own]
    settings = config.model_dump_json(include={"assume", "limits"}).encode()
    return [Subject(name="built-in", algorithm="sha256", digest=hashlib.sha256(settings).hexdigest()), *own]


def _subjects(job: Job, key: str, names: list[str]) -> list[Subject]:
    def shown(name: str) -> str:
        return (job.folder / name).resolve().name if name.startswith("/") or not name.strip("./") else name

    try:
        return [subject_of(job.folder / name, shown(name)) for name in dict.fromkeys(names)]
    except OSError as problem:
        raise ConfigError(f"{job.file}: {key}: {problem.filename}: {problem.strerror}") from None
