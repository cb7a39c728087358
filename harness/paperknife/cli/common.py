"""What the subcommands share: the console, and the options that choose a candidate."""

import difflib
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, get_args

import typer
from rich.console import Console

from paperknife.errors import ConfigError
from paperknife.report.files import clear_outputs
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


def _cleared(out: Path) -> Path:
    if "--help" not in sys.argv:
        clear_outputs(out, create=False)
    return out


OutOption = Annotated[
    Path, typer.Option(metavar="DIR", help="Where the reports go.", callback=_cleared, is_eager=True)
]
StrictOption = Annotated[bool, typer.Option("--strict", help="Fail on a broken SHOULD too.")]


def refuse_stray_words(context: typer.Context) -> None:
    if context.args:
        options = [name for each in context.command.params for name in each.opts if name.startswith("-")]
        close = difflib.get_close_matches(context.args[0], options, n=1)
        hint = f"did you mean {close[0]}?" if close else "name a configuration with -c FILE, or see --help"
        raise ConfigError(f"`{context.args[0]}` is not an option; {hint}")
