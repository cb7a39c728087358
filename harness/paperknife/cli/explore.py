"""`paperknife explore`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from paperknife.candidate_options import Options, make_job
from paperknife.cli.common import (
    ConfigOption,
    FaultOption,
    OutOption,
    ProfileOption,
    ReferenceOption,
    RuntimeOption,
    SeedOption,
    StrictOption,
    VariantOption,
    WaiversOption,
    console,
    profiles_named,
    refuse_stray_words,
)
from paperknife.errors import ConfigError
from paperknife.report.files import clear_outputs
from paperknife.report.text import inert
from paperknife.running.conclusion import Conclusion
from paperknife.running.signals import interrupt_on_termination


def explore(
    context: typer.Context,
    config: ConfigOption = None,
    reference: ReferenceOption = False,
    fault: FaultOption = None,
    variant: VariantOption = None,
    profile: ProfileOption = None,
    runtime: RuntimeOption = None,
    seed: SeedOption = None,
    seconds: Annotated[float, typer.Option(metavar="N", help="How long to search.")] = 300,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Search on after the first finding.")
    ] = False,
    strict: StrictOption = False,
    waivers: WaiversOption = None,
    out: OutOption = Path("reports/explore"),
) -> None:
    """Search for unwritten attacks. Exit 0: none found; 1: violation; 2: bad usage; 3: no verdict."""
    from paperknife.explore.search import Explorer

    refuse_stray_words(context)
    if not (math.isfinite(seconds) and seconds > 0):
        raise ConfigError("--seconds: give a number above 0")
    job = make_job(
        Options(config, reference, fault, variant, profiles_named(profile), seed, strict, runtime, waivers)
    )
    if not (profiles := [name for name in job.profiles if name in ("core", "envelope")]):
        raise ConfigError("explore attacks a broker; give --profile core or --profile envelope")
    job = job.model_copy(update={"profiles": profiles})
    clear_outputs(out)
    console.print(
        inert(f"Seed {job.seed}: exploring {job.name} by {'+'.join(profiles)} for {seconds:g} s"),
        style="bold",
    )
    interrupt_on_termination()
    explorer = Explorer(job, seconds, out, lambda line: console.print(inert(line)))
    conclusion = Conclusion(out, explorer.run(keep_going=keep_going), explorer.files)
    for line, colour in conclusion.screen():
        console.print(line, style=colour)
    raise typer.Exit(conclusion.exit_code)
