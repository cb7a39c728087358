"""The `paperknife` command."""

import json
import sys
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import pytest
import typer
from rich.console import Console

from paperknife.checks.run import EXIT_CODES
from paperknife.errors import ConfigError
from paperknife.jobs import Options, make_job, specimens
from paperknife.report.files import clear_outputs
from paperknife.report.terminal import COLOURS
from paperknife.report.text import inert
from paperknife.requirements import REQUIREMENTS, Profile
from paperknife.running.launch import Launch, collect_scenarios

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
console = Console(soft_wrap=True, markup=False, highlight=False, emoji=False)
BAD_USAGE = 2


class ProfileName(StrEnum):
    CORE = "core"
    ENVELOPE = "envelope"
    PROVENANCE = "provenance"
    ISOLATION = "isolation"


class RuntimeName(StrEnum):
    PROCESS = "process"
    DOCKER = "docker"


def _show_version(asked: bool) -> None:
    if asked:
        console.print(version("paperknife"))
        raise typer.Exit


@app.callback()
def _paperknife(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Adversarial acceptance tests for release authorization brokers."""


@app.command()
def run(
    config: Annotated[
        Path | None, typer.Option("--config", "-c", help="The candidate. Default: ./paperknife.toml")
    ] = None,
    reference: Annotated[bool, typer.Option("--reference", help="Judge the built-in broker.")] = False,
    fault: Annotated[str | None, typer.Option(metavar="NAME", help="Judge a built-in faulty broker.")] = None,
    variant: Annotated[
        str | None, typer.Option(metavar="NAME", help="Judge another built-in correct broker.")
    ] = None,
    profile: Annotated[
        list[ProfileName] | None, typer.Option(help="The requirements to judge by. Repeatable.")
    ] = None,
    runtime: Annotated[
        RuntimeName | None, typer.Option(help="How to run a built-in broker. Default: process.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Repeat a run's packages, people and bytes.")
    ] = None,
    expression: Annotated[
        str | None, typer.Option("-k", metavar="EXPR", help="Run only matching scenarios: a partial run.")
    ] = None,
    workers: Annotated[
        int, typer.Option("-n", min=1, max=64, help="Parallel copies of the world and the candidate.")
    ] = 1,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a broken SHOULD too.")] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the reports go.")] = Path("reports/latest"),
) -> None:
    """Attack a candidate and give a verdict. Exit 0: pass; 1: violation; 2: bad usage; 3: no verdict."""
    clear_outputs(out, create=False)
    profiles: list[Profile] = [name.value for name in profile or []]
    job = make_job(Options(config, reference, fault, variant, profiles, seed, strict, runtime))
    if workers > 1 and job.config.world.ports:
        raise ConfigError("-n: a candidate with fixed world.ports has one world; leave -n out")
    clear_outputs(out)
    console.print(
        inert(f"Judging {job.config.candidate.name} by {'+'.join(job.profiles)}, seed {job.seed}"),
        style="bold",
    )

    done = 0

    def progress(scenario: str, outcome: str, total: int) -> None:
        nonlocal done
        done += 1
        console.print(
            f"{done:>4}/{total}  {outcome:<14}  {inert(scenario)}", style=COLOURS.get(outcome, "dim")
        )

    launch = Launch(job, progress, workers)
    launch.run(out, expression)
    if launch.conclusion:
        for line, colour in launch.conclusion.screen():
            console.print(line, style=colour)
        raise typer.Exit(launch.conclusion.exit_code)
    if launch.status == pytest.ExitCode.USAGE_ERROR:
        raise typer.Exit(BAD_USAGE)
    if launch.status == pytest.ExitCode.NO_TESTS_COLLECTED and expression:
        raise ConfigError(
            f"-k: no scenario of the chosen profiles matches `{expression}`; see `paperknife list`"
        )
    console.print("NO VERDICT  The run ended before any scenario was judged.", style="yellow")
    raise typer.Exit(EXIT_CODES["inconclusive"])


@app.command("list")
def list_everything(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show the requirements, the scenarios, and the built-in faulty and correct brokers."""
    scenarios = [
        {
            "id": each.id,
            "requirements": each.requirements,
            "theme": each.theme,
            "description": each.description,
        }
        for each in collect_scenarios()
    ]
    requirements = [row.model_dump() for row in REQUIREMENTS.values()]
    listing = {"requirements": requirements, "scenarios": scenarios, **specimens()}
    if as_json:
        print(json.dumps(listing, indent=2))
        return
    for heading, rows in listing.items():
        console.print(f"\n{heading.capitalize()}", style="bold")
        for row in rows:
            tags = (
                row.get("requirements") or row.get("breaks") or [row.get("level", ""), row.get("profile", "")]
            )
            text = row.get("text") or row["description"]
            console.print(f"  {row['id']}  [{' '.join(tags).strip() or 'correct'}]  {text}")


def run_command_line() -> None:
    try:
        app()
    except ConfigError as problem:
        print(f"paperknife: {inert(str(problem), longest=2000)}", file=sys.stderr)
        sys.exit(BAD_USAGE)
