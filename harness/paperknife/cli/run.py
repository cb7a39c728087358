"""`paperknife run`."""

import itertools
from pathlib import Path
from typing import Annotated

import pytest
import typer

from paperknife.checks.run import EXIT_CODES
from paperknife.cli.common import (
    BAD_USAGE,
    ConfigOption,
    FaultOption,
    ProfileOption,
    ReferenceOption,
    RuntimeOption,
    SeedOption,
    VariantOption,
    console,
    profiles_named,
)
from paperknife.errors import ConfigError
from paperknife.jobs import Options, make_job
from paperknife.report.files import clear_outputs
from paperknife.report.terminal import COLOURS
from paperknife.report.text import inert
from paperknife.requirements import REQUIREMENTS, required_by
from paperknife.running.launch import Launch


def run(
    context: typer.Context,
    config: ConfigOption = None,
    reference: ReferenceOption = False,
    fault: FaultOption = None,
    variant: VariantOption = None,
    profile: ProfileOption = None,
    runtime: RuntimeOption = None,
    seed: SeedOption = None,
    expression: Annotated[
        str | None, typer.Option("-k", metavar="EXPR", help="Run only matching scenarios: a partial run.")
    ] = None,
    workers: Annotated[
        int,
        typer.Option(
            "-n", min=1, max=64, metavar="N", help="Parallel copies of the world and the candidate."
        ),
    ] = 1,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a broken SHOULD too.")] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the reports go.")] = Path("reports/latest"),
) -> None:
    """Attack a candidate and give a verdict. Exit 0: pass; 1: violation; 2: bad usage; 3: no verdict."""
    clear_outputs(out, create=False)
    if context.args:
        raise ConfigError(f"`{context.args[0]}` is not an option; name a configuration with -c FILE")
    job = make_job(Options(config, reference, fault, variant, profiles_named(profile), seed, strict, runtime))
    shared = job.config.candidate.start != "image" and any(
        each.address or each.port for each in job.config.servers.values()
    )
    if workers > 1 and (job.config.world.ports or shared):
        raise ConfigError("-n: a candidate with fixed ports or addresses has one world; leave -n out")
    if (row := REQUIREMENTS.get(expression or "")) and row.id not in required_by(job.profiles):
        raise ConfigError(f"-k: {row.id} is not in the chosen profiles; add --profile {row.profile}")
    clear_outputs(out)
    console.print(
        inert(f"Judging {job.config.candidate.name} by {'+'.join(job.profiles)}, seed {job.seed}"),
        style="bold",
    )
    numbers = itertools.count(1)

    def progress(scenario: str, outcome: str, reason: str, total: int) -> None:
        why = f"  ({reason})" if reason and outcome != "fail" else ""
        line = inert(f"{next(numbers):>4}/{total}  {outcome:<14}  {scenario}{why}")
        console.print(line, style=COLOURS.get(outcome, "dim"))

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
