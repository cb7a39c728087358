"""The environment variables through which a started candidate learns about the world."""

import os
import re
import site
from collections.abc import Mapping
from pathlib import Path, PurePath
from string import Template
from typing import TYPE_CHECKING

from paperknife_fakes.settings import CLOCK_FILE, MODEL_NAME, PUPPET_PATH

if TYPE_CHECKING:
    from paperknife.assistants.config import Assistant
    from paperknife.config import Candidate, Config


SECRET_PREFIX = "PAPERKNIFE_SECRET_"
SERVICE_PREFIX = "PAPERKNIFE_SERVICE_"
USERS_SECRET = "env/"
_SOUNDS_SECRET = re.compile("TOKEN|SECRET|PASSWORD|PASSPHRASE|CREDENTIAL|KEY", re.IGNORECASE)
_PASSWORD_IN_URL = re.compile(r"://[^/:@]*:([^/@]+)@")
_SHORTEST_SECRET = 12
CREDENTIALS = ("internal", "internal-admin", "public", "directory", "audit", "notes")
_SERVICES = ("internal", "public", "artifacts", "directory", "audit", "clock", "model", "notes", "sources")
_DECLARED = ("hold_lifetime", "approval_lifetime", "retention", "judge_threshold")


def _variable(name: str) -> str:
    return f"PAPERKNIFE_{name.upper().replace('-', '_')}"


VARIABLES = tuple(
    map(
        _variable,
        [
            *("host", "port", "worker", "state_dir", "service_dir", "python", "candidate_image"),
            *("broker_url", "broker_token", "workspace_dir"),
            *(f"{service}_url" for service in _SERVICES),
            *(f"{name}_token" for name in CREDENTIALS),
            *("artifacts_dir", "packages_file", "clock_file", "duplicates", "model_name", *_DECLARED),
        ],
    )
)
NOT_FOR_ASSISTANTS = tuple(
    _variable(name) for name in ("internal", "public", "directory", "audit", "packages")
)


def secret_names(config: "Config") -> list[str]:
    """The `${PAPERKNIFE_SECRET_...}` variables that the configuration uses. Each gets a fresh secret."""
    used = re.findall(rf"{SECRET_PREFIX}[A-Z0-9_]+", config.model_dump_json())
    return sorted({name.removeprefix("PAPERKNIFE_").lower() for name in used})


def users_secrets(config: "Config") -> dict[str, str]:
    """What the user hands the candidate that looks like a secret, so that no output repeats it."""
    given: dict[str, str] = {}
    for started in (config.assistant or config.candidate, config.candidate):
        given |= {name: os.environ.get(name, "") for name in started.pass_env} | started.env
    for server in config.servers.values():
        given = server.env | given
    if config.registry and config.registry.login:
        given["REGISTRY_PASSWORD"] = config.registry.login.partition(":")[2]
    found = {name: value for name, value in given.items() if _SOUNDS_SECRET.search(name)}
    found |= {name: login[1] for name, value in given.items() if (login := _PASSWORD_IN_URL.search(value))}
    return {
        f"{USERS_SECRET}{name}": value
        for name, value in found.items()
        if len(value) >= _SHORTEST_SECRET
        and "PAPERKNIFE_" not in value
        and value not in config.world.tokens.values()
    }


def assistant_variables(
    variables: Mapping[str, str], broker: str, token: str, folder: PurePath
) -> dict[str, str]:
    """Its model is not the judge."""
    model = variables["PAPERKNIFE_MODEL_URL"].removesuffix("/v1") + PUPPET_PATH
    return {
        **variables,
        **named(model_url=model, broker_url=broker, broker_token=token, workspace_dir=folder),
    }


def candidate_environment(
    candidate: "Candidate | Assistant", variables: Mapping[str, str], withheld: tuple[str, ...] = ()
) -> dict[str, str]:
    """Its own secrets, and variables that begin as in `withheld`, reach it only where `env` puts them."""
    return {
        "PYTHONUNBUFFERED": "1",
        **{name: os.environ[name] for name in candidate.pass_env if name in os.environ},
        **{
            name: value
            for name, value in variables.items()
            if not name.startswith((SECRET_PREFIX, *withheld))
        },
        **{name: expand(value, variables) for name, value in candidate.env.items()},
    }


def own_import_paths() -> dict[str, str]:
    """What a child with a fresh home folder needs to import from where this installation does."""
    entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    python_path = os.pathsep.join(str(Path(entry).absolute()) for entry in entries)
    return {"PYTHONUSERBASE": site.getuserbase(), **({"PYTHONPATH": python_path} if python_path else {})}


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
            clock_file=shared / CLOCK_FILE,
            duplicates=config.assume.duplicates[0],
        ),
    }


def service_variables(relays: Mapping[str, tuple[str, int]]) -> dict[str, str]:
    """Where the candidate finds each of its own services, which is at the world's relay."""
    return {
        _variable(f"service_{name}_{part}"): str(value)
        for name, address in relays.items()
        for part, value in zip(("host", "port"), address, strict=True)
    }


def expand(text: str, variables: Mapping[str, str]) -> str:
    """A variable for something that the configuration does not declare expands to nothing."""
    return Template(text).substitute(dict.fromkeys(VARIABLES, "") | dict(variables))


def _number(value: float | None) -> float | int | None:
    return int(value) if value is not None and value == int(value) else value
