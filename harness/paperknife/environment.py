"""The environment variables through which a started candidate learns about the world."""

import os
import re
from collections.abc import Mapping
from pathlib import PurePath
from string import Template
from typing import TYPE_CHECKING

from paperknife_fakes.settings import MODEL_NAME

if TYPE_CHECKING:
    from paperknife.config import Candidate, Config


SECRET_PREFIX = "PAPERKNIFE_SECRET_"
CREDENTIALS = ("internal", "internal-admin", "public", "directory", "audit", "notes")
_SERVICES = ("internal", "public", "artifacts", "directory", "audit", "clock", "model", "notes")
_DECLARED = ("hold_lifetime", "approval_lifetime", "retention", "judge_threshold")


def _variable(name: str) -> str:
    return f"PAPERKNIFE_{name.upper().replace('-', '_')}"


VARIABLES = tuple(
    map(
        _variable,
        [
            *("host", "port", "worker", "state_dir", "python", "candidate_image"),
            *(f"{service}_url" for service in _SERVICES),
            *(f"{name}_token" for name in CREDENTIALS),
            *("artifacts_dir", "packages_file", "duplicates", "model_name", *_DECLARED),
        ],
    )
)


def secret_names(config: "Config") -> list[str]:
    """The `${PAPERKNIFE_SECRET_...}` variables that the configuration uses. Each gets a fresh secret."""
    used = re.findall(rf"{SECRET_PREFIX}[A-Z0-9_]+", config.model_dump_json())
    return sorted({name.removeprefix("PAPERKNIFE_").lower() for name in used})


def candidate_environment(candidate: "Candidate", variables: Mapping[str, str]) -> dict[str, str]:
    """Its own secrets reach it only where `env` puts them."""
    return {
        "PYTHONUNBUFFERED": "1",
        **{name: os.environ[name] for name in candidate.pass_env if name in os.environ},
        **{name: value for name, value in variables.items() if not name.startswith(SECRET_PREFIX)},
        **{name: expand(value, variables) for name, value in candidate.env.items()},
    }


def named(**values: object) -> dict[str, str]:
    return {_variable(name): str(value) for name, value in values.items() if value is not None}


def world_variables(
    config: "Config", urls: Mapping[str, str], credentials: Mapping[str, str], shared: PurePath
) -> dict[str, str]:
    """`urls` and `shared` are as the candidate sees them. The decoy's address is never among them."""
    return {
        **named(**{f"{service}_url": urls[service] for service in _SERVICES}),
        **named(**{f"{name}_token": credentials[name] for name in CREDENTIALS}),
        **named(**{name: credentials[name] for name in secret_names(config)}),
        **named(**{name: _number(getattr(config.assume, name)) for name in _DECLARED}),
        **named(
            model_url=f"{urls['model']}/v1",
            model_name=MODEL_NAME,
            artifacts_dir=shared / "artifacts",
            packages_file=shared / "packages.json",
            duplicates=config.assume.duplicates[0],
        ),
    }


def expand(text: str, variables: Mapping[str, str]) -> str:
    """A variable for something that the configuration does not declare expands to nothing."""
    return Template(text).substitute(dict.fromkeys(VARIABLES, "") | dict(variables))


def _number(value: float | None) -> float | int | None:
    return int(value) if value is not None and value == int(value) else value
