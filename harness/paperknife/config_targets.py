"""Whether the files, drivers and programs that a configuration names are there."""

import os
import re
import shutil
from pathlib import Path

from paperknife.assistants.config import Assistant
from paperknife.assistants.driver import AssistantDriver
from paperknife.config import Candidate, Config
from paperknife.config_values import REGISTRY
from paperknife.drivers.loading import driver_file, load_class, load_driver
from paperknife.errors import ConfigError

_CODE = {".py", ".pyz", ".js", ".mjs", ".cjs", ".ts", ".rb", ".php", ".sh", ".jar", ".dll"}


def check_files(config: Config, path: Path, folder: Path) -> None:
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
