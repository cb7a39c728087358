"""`paperknife doctor`."""

import typer

from paperknife.candidate_options import Options, make_job
from paperknife.checks.run import EXIT_CODES
from paperknife.cli.common import (
    ConfigOption,
    FaultOption,
    ProfileOption,
    ReferenceOption,
    RuntimeOption,
    VariantOption,
    console,
    profiles_named,
)
from paperknife.doctor.examination import Capability, Examination
from paperknife.doctor.walk import Step
from paperknife.report.text import inert, some
from paperknife.running.launch import collect_scenarios
from paperknife.running.signals import interrupt_on_termination

_COLOURS = {"working": "green", "broken": "red", "absent": "dim"}


def doctor(
    config: ConfigOption = None,
    reference: ReferenceOption = False,
    fault: FaultOption = None,
    variant: VariantOption = None,
    profile: ProfileOption = None,
    runtime: RuntimeOption = None,
) -> None:
    """Walk one honest release and try each capability. Exit 0: ready; 2: bad usage; 3: not ready."""
    job = make_job(Options(config, reference, fault, variant, profiles_named(profile), runtime=runtime))
    examination = Examination(job, collect_scenarios())
    interrupt_on_termination()
    broken: list[str] = []
    try:
        turn = f", and a turn of {job.assistant.name}" if job.assistant else ""
        console.print(inert(f"An honest release through {job.config.candidate.name}{turn}"), style="bold")
        broken += [step.name for step in map(_show_step, examination.honest_release()) if step.change]
        if not broken:
            console.print("\nCapabilities", style="bold")
            found = map(_show_capability, examination.capabilities())
            broken += [each.name for each in found if each.condition == "broken"]
    except KeyboardInterrupt:
        broken.append("the examination was interrupted")
    finally:
        log = examination.close()
    if broken and log:
        console.print("\nThe end of the candidate's log:")
        for line in log.split("\n"):
            console.print(f"  | {inert(line)}")
    if broken:
        console.print(f"\nNOT READY  Broken: {some(broken)}.", style="red")
        raise typer.Exit(EXIT_CODES["inconclusive"])
    console.print("\nREADY  This is no verdict: `paperknife run` gives one.", style="green")


def _show_step(step: Step) -> Step:
    word, colour = ("BROKE", "red") if step.change else ("ok", "green")
    console.print(inert(f"  {word:<7}  {step.name:<11}  {step.seen}"), style=colour)
    if step.change:
        console.print(inert(f"  Change: {step.change}.", 1000))
    return step


def _show_capability(capability: Capability) -> Capability:
    line = f"  {capability.condition:<7}  {capability.name:<23}  {capability.remark}".rstrip()
    console.print(inert(line), style=_COLOURS[capability.condition])
    if capability.condition != "working" and capability.unlocks:
        console.print(f"{'':36}Unlocks or deepens: {some(capability.unlocks, 20)}", style="dim")
    return capability
