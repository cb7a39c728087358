"""From the user's options to a job."""

import difflib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from paperknife.assistants.config import Assistant
from paperknife.assistants.driver import AssistantDriver
from paperknife.config import Candidate, Config
from paperknife.config_file import parse, read_document, read_waivers
from paperknife.config_values import REGISTRY
from paperknife.drivers.loading import driver_file, load_class, load_driver
from paperknife.environment import own_import_paths
from paperknife.errors import ConfigError
from paperknife.job import Job
from paperknife.plugin import new_seed
from paperknife.requirements import Profile

DEFAULT_CONFIG = Path("paperknife.toml")
_CODE = {".py", ".pyz", ".js", ".mjs", ".cjs", ".ts", ".rb", ".php", ".sh", ".jar", ".dll"}
_BUILT_IN = [sys.executable, "-m", "paperknife_reference.specimens"]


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
    built_in = options.reference or options.fault or options.variant
    if (built_in and options.config) or (options.fault and options.variant):
        raise ConfigError("choose one candidate: -c FILE, --reference, --fault NAME or --variant NAME")
    if built_in:
        config, selector, folder = _built_in(options)
    else:
        path = options.config or DEFAULT_CONFIG
        config, selector = _users_config(path, options.profiles), ["-c", str(path)] if options.config else []
        folder = path.absolute().parent
        _check_files(config, path, folder)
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
        file=None if built_in else options.config or DEFAULT_CONFIG,
        selector=selector,
        waivers=[*config.waivers, *(read_waivers(options.waivers) if options.waivers else [])],
        profiles=list(dict.fromkeys(options.profiles or config.profiles)),
        seed=new_seed() if options.seed is None else options.seed,
        strict=options.strict,
    )


def specimens() -> dict[str, list[dict[str, Any]]]:
    """The built-in `faults` and `variants`, as the reference's own command describes them."""
    listed: dict[str, list[dict[str, Any]]] = json.loads(_ask_reference("list", "process"))
    for specimen in (*listed["faults"], *listed["variants"]):
        del specimen["config"]
    return listed


def _users_config(path: Path, profiles: list[Profile]) -> Config:
    """An assistant that comes with no broker gets the built-in one to propose to."""
    document = read_document(path)
    if (
        "candidate" in document
        or "assistant" not in document
        or not isinstance(document.get("assume", {}), dict)
    ):
        return parse(Config, document, str(path))
    lent, _, _ = _built_in(Options(reference=True))
    broker = lent.model_dump(exclude_unset=True, include={"candidate", "assume"})
    broker["assume"] |= document.get("assume", {})
    config = parse(Config, {"profiles": ["provenance"]} | document | broker, str(path))
    if others := [name for name in profiles or config.profiles if name != "provenance"]:
        raise ConfigError(f"{path}: candidate: missing; the `{others[0]}` profile judges a broker")
    return config


def _built_in(options: Options) -> tuple[Config, list[str], Path]:
    kind, name = ("fault", options.fault) if options.fault else ("variant", options.variant)
    runtime = options.runtime or "process"
    document = _specimen(kind, name, runtime) if name else json.loads(_ask_reference("config", runtime))
    folder = Path(document.pop("folder"))
    selector = [f"--{kind}", name] if name else ["--reference"]
    if "bundle" in document["candidate"]:
        selector += ["--runtime", "docker"]
    else:
        paths = {key: value.replace("$", "$$") for key, value in own_import_paths().items()}
        for table in (document["candidate"], document["assistant"]):
            table["env"] = table.get("env", {}) | paths
    return parse(Config, document, "the reference's configuration"), selector, folder


def _specimen(kind: str, name: str, runtime: str) -> Any:
    known = {each["id"]: each["config"] for each in json.loads(_ask_reference("list", runtime))[f"{kind}s"]}
    if name not in known:
        raise ConfigError(f"--{kind}: there is no `{name}`; {suggestion(name, known)}")
    return known[name]


def suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, known, n=1)
    return f"did you mean `{close[0]}`?" if close else "`paperknife list` shows them all"


@cache
def _ask_reference(*words: str) -> bytes:
    return subprocess.run([*_BUILT_IN, *words], stdout=subprocess.PIPE, check=True).stdout


def _check_files(config: Config, path: Path, folder: Path) -> None:
    candidate = config.candidate
    _check_started(candidate, "candidate", path, folder)
    if config.assistant:
        _check_started(config.assistant, "assistant", path, folder)
    files = [("candidate.dockerfile", candidate.dockerfile)] if candidate.dockerfile else []
    files += [
        ("deployment.compose", file) for file in (config.deployment.compose if config.deployment else [])
    ]
    for name, side in config.servers.items():
        key = name if name == REGISTRY else f"candidate.services.{name}"
        files += [(f"{key}.files", file) for file in side.files.values()]
    for name in config.scenarios:
        if not (folder / name).exists():
            raise ConfigError(
                f"{path}: scenarios: there is no {name}; give a file or a folder, from this file"
            )
    for key, file in files:
        if not (folder / file).is_file():
            raise ConfigError(f"{path}: {key}: there is no file {file}; give its path from this file")


def _check_started(table: Candidate | Assistant, key: str, path: Path, folder: Path) -> None:
    start = table.start if isinstance(table, Candidate) else "command" if table.command else "library"
    try:
        # A library's code runs only in its workers, away from the user's environment.
        if start == "library":
            driver_file(str(table.driver), folder)
        elif isinstance(table, Candidate):
            load_driver(table.driver, folder)
        elif table.driver:
            load_class(table.driver, folder, AssistantDriver)  # type: ignore[type-abstract]
    except ValueError as problem:
        raise ConfigError(f"{path}: {key}.driver: {problem}") from None
    for name in table.pass_env:
        if name not in os.environ:
            raise ConfigError(f"{path}: {key}.pass_env: {name} is not set; set it, or remove it here")
    if table.command and re.match(r"\w+=", table.command[0]):
        raise ConfigError(f"{path}: {key}.command: no shell runs it; put variables in {key}.env")
    _check_identity(table, key, path, folder)
    program = table.command[0] if table.command and start == "command" else "$"
    if "$" not in program and not shutil.which(
        folder / program if "/" in program else program, path=table.env.get("PATH")
    ):
        raise ConfigError(
            f"{path}: {key}.command: `{program}` is not an executable; "
            "give one on PATH, or a path from this file such as ./broker"
        )


def _check_identity(table: Candidate | Assistant, key: str, path: Path, folder: Path) -> None:
    """Digests of other files than the ones that run would let unjudged code be verified."""
    for name in table.files:
        if not (folder / name).exists():
            raise ConfigError(
                f"{path}: {key}.files: there is no {name}; give a file or a folder, from this file"
            )
    listed = [(folder / name).resolve() for name in table.files]
    for word in table.command or []:
        is_code = Path(word).suffix in _CODE and (folder / word).is_file()
        if listed and is_code and not any((folder / word).resolve().is_relative_to(each) for each in listed):
            raise ConfigError(f"{path}: {key}.files: it leaves out {word}, which the command runs; add that")
