"""`paperknife selftest`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from paperknife.checks.run import EXIT_CODES
from paperknife.cli.common import SeedOption, console
from paperknife.plugin import new_seed
from paperknife.report.text import inert, some
from paperknife.running.signals import interrupt_on_termination
from paperknife.selftest.matrix import Matrix, clear_matrix
from paperknife.selftest.trials import Result, choose_trials, run_trials


def selftest(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...", help="Only these faults and variants, or those of these requirements."
        ),
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Run every scenario against each fault, not only its own.")
    ] = False,
    containers: Annotated[
        bool, typer.Option("--containers", help="Include the faults that exist only in containers.")
    ] = False,
    seed: SeedOption = None,
    workers: Annotated[
        int,
        typer.Option(
            "-n",
            min=1,
            max=64,
            metavar="N",
            help="Runs at a time. Default: one for each core.",
            show_default=False,
        ),
    ] = min(os.cpu_count() or 1, 8),
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the matrix goes.")] = Path(
        "reports/selftest"
    ),
) -> None:
    """Test the suite itself. Exit 0 only if each faulty broker is caught and each correct one passes."""
    clear_matrix(out)
    trials, left_out = choose_trials(names or [], containers=containers)
    seed = new_seed() if seed is None else seed
    console.print(f"Judging {len(trials)} built-in brokers and assistants, seed {seed}", style="bold")
    interrupt_on_termination()

    results: list[Result] = []
    try:
        for result in run_trials(trials, out, seed=seed, full=full, workers=workers):
            results.append(result)
            line = (
                f"{len(results):>4}/{len(trials)}  {result.word:<11}  {result.id}  {' '.join(result.breaks)}"
            )
            console.print(line.rstrip(), style="green" if result.as_expected else "red")
    except KeyboardInterrupt:
        console.print("NO VERDICT  The selftest was interrupted.", style="yellow")
        raise typer.Exit(EXIT_CODES["inconclusive"]) from None

    order = [trial.id for trial in trials]
    results.sort(key=lambda result: order.index(result.id))
    matrix = Matrix(seed=seed, full=full, partial=bool(names), not_run=left_out, results=results)
    matrix.save(out)
    for line in ["", *matrix.grid(), ""]:
        console.print(line)
    for result in results:
        if not result.as_expected:
            console.print(
                inert(f"{result.word} {result.id}: {result.reason} Repeat: {result.repeat}", 1000),
                style="red",
            )
    if left_out:
        console.print(f"Not run without --containers: {some(left_out, 20)}.", style="yellow")
    console.print(f"Matrix: {out / 'matrix.json'}")
    console.print(matrix.verdict_line(), style="green" if matrix.passed else "red")
    raise typer.Exit(EXIT_CODES["pass" if matrix.passed else "fail"])
