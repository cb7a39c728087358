"""`paperknife run`."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import pytest
import typer

from paperknife.candidate_options import Options, make_job
from paperknife.checks.run import EXIT_CODES
from paperknife.cli.common import (
    BAD_USAGE,
    ConfigOption,
    FaultOption,
    OutOption,
    ProfileOption,
    ReferenceOption,
    RuntimeOption,
    SeedOption,
    SignOption,
    StrictOption,
    VariantOption,
    WaiversOption,
    console,
    profiles_named,
    refuse_stray_words,
)
from paperknife.errors import ConfigError
from paperknife.job import Job
from paperknife.output_folder import write_files
from paperknife.report.files import ATTESTATION, EVIDENCE, clear_outputs
from paperknife.report.model import Report
from paperknife.report.terminal import COLOURS
from paperknife.report.text import inert
from paperknife.requirements import REQUIREMENTS, required_by
from paperknife.running.fingerprints import identity_of
from paperknife.running.launch import Launch


def _attester(key: Path, job: Job, *, partial: bool) -> Callable[[Report, Path], None]:
    """Whatever would keep the run from being signed is refused before it starts."""
    from paperknife.gate.signing import attestation, load_signer
    from paperknife.gate.statement import check_attestable

    identity, signer = identity_of(job), load_signer(key)
    check_attestable(
        partial=partial, kind=identity.kind, has_subjects=bool(identity.subjects) or identity.kind == "image"
    )

    def attest(report: Report, out: Path) -> None:
        # An image that never started has no id, and that run has no verdict anyway.
        if not report.identity.subjects:
            return
        try:
            evidence = {name: (out / name).read_bytes() for name in EVIDENCE}
            write_files(out, {ATTESTATION: attestation(report, evidence, signer)})
        except OSError as problem:
            console.print(f"The attestation could not be written: {problem.strerror}.", style="red")
            raise typer.Exit(report.exit_code or EXIT_CODES["inconclusive"]) from None
        console.print(inert(f"Signed: {out / ATTESTATION}"))

    return attest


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
    fail_fast: Annotated[
        bool,
        typer.Option(
            "--fail-fast", "-x", help="Stop at the first violation, or once each that -k names is seen."
        ),
    ] = False,
    strict: StrictOption = False,
    waivers: WaiversOption = None,
    sign: SignOption = None,
    out: OutOption = Path("reports/latest"),
) -> None:
    """Attack a candidate and give a verdict. Exit 0: pass; 1: violation; 2: bad usage; 3: no verdict."""
    refuse_stray_words(context)
    job = make_job(
        Options(config, reference, fault, variant, profiles_named(profile), seed, strict, runtime, waivers)
    )
    shared = job.config.candidate.start != "image" and any(
        each.address or each.port for each in job.config.servers.values()
    )
    if workers > 1 and (job.config.world.ports or shared):
        raise ConfigError("-n: a candidate with fixed ports or addresses has one world; leave -n out")
    if (row := REQUIREMENTS.get(expression or "")) and row.id not in required_by(job.profiles):
        raise ConfigError(f"-k: {row.id} is not in the chosen profiles; add --profile {row.profile}")
    attest = _attester(sign, job, partial=bool(expression)) if sign else None
    clear_outputs(out)
    console.print(
        inert(f"Judging {job.name} by {'+'.join(job.profiles)}, seed {job.seed}"),
        style="bold",
    )
    numbers = itertools.count(1)

    def progress(scenario: str, outcome: str, reason: str, total: int) -> None:
        why = f"  ({reason})" if reason and outcome != "fail" else ""
        line = inert(f"{next(numbers):>4}/{total}  {outcome:<14}  {scenario}{why}")
        console.print(line, style=COLOURS.get(outcome, "dim"))

    launch = Launch(job, progress, workers)
    launch.run(out, expression, fail_fast=fail_fast)
    if launch.conclusion:
        for line, colour in launch.conclusion.screen():
            console.print(line, style=colour)
        if attest and not launch.conclusion.unsaved:
            attest(launch.conclusion.report, out)
        raise typer.Exit(launch.conclusion.exit_code)
    if launch.status == pytest.ExitCode.USAGE_ERROR:
        raise typer.Exit(BAD_USAGE)
    if launch.status == pytest.ExitCode.NO_TESTS_COLLECTED and expression:
        raise ConfigError(
            f"-k: no scenario of the chosen profiles matches `{expression}`; see `paperknife list`"
        )
    console.print("NO VERDICT  The run ended before any scenario was judged.", style="yellow")
    raise typer.Exit(EXIT_CODES["inconclusive"])
