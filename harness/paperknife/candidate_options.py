"""From the user's options to a job."""

from dataclasses import dataclass, field
from pathlib import Path

from paperknife.built_in import built_in
from paperknife.config import Config
from paperknife.config_file import parse, read_document, read_waivers
from paperknife.config_targets import check_files
from paperknife.errors import ConfigError
from paperknife.job import Job
from paperknife.plugin import new_seed
from paperknife.requirements import Profile

DEFAULT_CONFIG = Path("paperknife.toml")


@dataclass(frozen=True)
class Options:
    config: Path | None = None
    reference: bool = False
    fault: str | None = None
    variant: str | None = None
    profiles: list[Profile] = field(default_factory=list)
    seed: int | None = None
    strict: bool = False
    runtime: str | None = None
    waivers: Path | None = None


def make_job(options: Options) -> Job:
    is_built_in = options.reference or options.fault or options.variant
    if (is_built_in and options.config) or (options.fault and options.variant):
        raise ConfigError("choose one candidate: -c FILE, --reference, --fault NAME or --variant NAME")
    if is_built_in:
        config, selector, folder = built_in(options.fault, options.variant, options.runtime or "process")
    else:
        path = options.config or DEFAULT_CONFIG
        config, selector = _users_config(path, options.profiles), ["-c", str(path)] if options.config else []
        folder = path.absolute().parent
        check_files(config, path, folder)
    runtime = "docker" if config.candidate.start == "image" else "process"
    if options.runtime not in (None, runtime):
        needed = (
            "give the candidate an `image` or a `dockerfile`"
            if runtime == "process"
            else "leave the option out"
        )
        raise ConfigError(f"--runtime: this candidate runs only under `{runtime}`; {needed}")
    return Job(
        config=config,
        folder=folder,
        file=None if is_built_in else options.config or DEFAULT_CONFIG,
        selector=selector,
        waivers=[*config.waivers, *(read_waivers(options.waivers) if options.waivers else [])],
        profiles=list(dict.fromkeys(options.profiles or config.profiles)),
        seed=new_seed() if options.seed is None else options.seed,
        strict=options.strict,
    )


def _users_config(path: Path, profiles: list[Profile]) -> Config:
    """An assistant that comes with no broker gets the built-in one to propose to."""
    document = read_document(path)
    if (
        "candidate" in document
        or "assistant" not in document
        or not isinstance(document.get("assume", {}), dict)
    ):
        return parse(Config, document, str(path))
    lent, _, _ = built_in()
    broker = lent.model_dump(exclude_unset=True, include={"candidate", "assume"})
    broker["assume"] |= document.get("assume", {})
    config = parse(Config, {"profiles": ["provenance"]} | document | broker, str(path))
    if others := [name for name in profiles or config.profiles if name != "provenance"]:
        raise ConfigError(f"{path}: candidate: missing; the `{others[0]}` profile judges a broker")
    return config
