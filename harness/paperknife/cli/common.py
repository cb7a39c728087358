"""What the subcommands share: the console, and the options that choose a candidate."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, get_args

import typer
from rich.console import Console

from paperknife.errors import ConfigError
from paperknife.requirements import Profile

console = Console(soft_wrap=True, markup=False, highlight=False, emoji=False)

BAD_USAGE = 2
_PROFILES: dict[str, Profile] = {name: name for name in get_args(Profile)}


class RuntimeName(StrEnum):
    PROCESS = "process"
    DOCKER = "docker"


ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", "-c", metavar="FILE", help="The candidate. Default: ./paperknife.toml"),
]
ReferenceOption = Annotated[bool, typer.Option("--reference", help="Use the built-in broker.")]
FaultOption = Annotated[str | None, typer.Option(metavar="NAME", help="Use a built-in faulty broker.")]
VariantOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Use another built-in correct broker.")
]
RuntimeOption = Annotated[
    RuntimeName | None, typer.Option(help="How to run a built-in broker. Default: process.")
]
SeedOption = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="Repeat a run's packages, people and bytes.")
]
WaiversOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A TOML file with [[waivers]] tables.")
]
SignOption = Annotated[
    Path | None, typer.Option(metavar="KEY", help="Write an attestation, signed with this PEM private key.")
]
ProfileOption = Annotated[
    list[str] | None, typer.Option(metavar="P", help=f"One of {', '.join(_PROFILES)}. Repeatable.")
]


def profiles_named(given: list[str] | None) -> list[Profile]:
    names = [name for each in given or [] for name in each.split(",")]
    for name in names:
        if name not in _PROFILES:
            raise ConfigError(f"--profile: there is no `{name}`; choose from {', '.join(_PROFILES)}")
    return [_PROFILES[name] for name in names]
