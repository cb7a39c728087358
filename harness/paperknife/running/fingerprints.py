"""The digests that a run records before it starts."""

import hashlib

from paperknife.errors import ConfigError
from paperknife.identity import Identity, Subject, subject_of
from paperknife.job import Job


def identity_of(job: Job) -> Identity:
    """An image's id is known only once it runs, so the history has that."""
    candidate = job.config.candidate
    if candidate.start == "image":
        return Identity(kind="image", subjects=[])
    is_asserted = bool(candidate.url) and job.judges_broker
    # Not guessed from the command: its first file says nothing of the modules that it loads.
    subjects = _subjects(job, "files", job.files)
    if is_asserted and candidate.digest:
        digest = candidate.digest.removeprefix("sha256:")
        subjects.insert(0, Subject(name=candidate.name, algorithm="sha256", digest=digest))
    # The digests of one of two judged parts would vouch for the other too.
    broker_known = not job.judges_broker or (candidate.digest if is_asserted else candidate.files)
    is_whole = broker_known and (not job.assistant or job.assistant.files)
    return Identity(kind="asserted" if is_asserted else "files", subjects=subjects if is_whole else [])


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
