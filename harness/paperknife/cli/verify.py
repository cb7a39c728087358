"""`paperknife verify`."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from paperknife.cli.common import ProfileOption, console, profiles_named
from paperknife.errors import Aborted, ConfigError
from paperknife.identity import Subject, subject_of
from paperknife.report.files import ATTESTATION
from paperknife.report.text import inert, waiver_line

REFUSED = 1
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def verify(
    place: Annotated[Path, typer.Argument(metavar="DIR", help="A signed run's folder.")],
    key: Annotated[Path, typer.Option(metavar="FILE", help="The public key, in PEM form.")],
    file: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A file or folder that is about to ship. Repeatable."),
    ] = None,
    image: Annotated[
        str | None, typer.Option(metavar="NAME", help="The image, as the local engine knows it.")
    ] = None,
    digest: Annotated[
        list[str] | None,
        typer.Option(metavar="sha256:HEX", help="Its SHA-256, or the image's id. Repeatable."),
    ] = None,
    profile: ProfileOption = None,
    max_age: Annotated[
        str, typer.Option(metavar="AGE", help="The oldest run to accept, such as 12h or 30d.")
    ] = "7d",
    config: Annotated[
        Path | None,
        typer.Option("--config", "-c", metavar="FILE", help="The configuration that the run must have had."),
    ] = None,
    allow_asserted: Annotated[
        bool, typer.Option("--allow-asserted", help="Accept a `url` candidate's asserted digest.")
    ] = False,
    no_waivers: Annotated[
        bool, typer.Option("--no-waivers", help="Refuse a run that passed only by a waiver.")
    ] = False,
) -> None:
    """Check a signed run against what is about to ship. Exit 0: it may; 1: refused; 2: bad usage."""
    from paperknife.gate.signing import load_public_key, signed_payload
    from paperknife.gate.verification import Demands, objections, read_statement

    shipping = [*map(_measured, file or []), *map(_given, digest or []), *([_image(image)] if image else [])]
    if not shipping:
        raise ConfigError("name what is about to ship, with --file, --image or --digest")
    profiles = profiles_named(profile) or ["envelope"]
    demands = Demands(shipping, profiles, _age(max_age), config, allow_asserted, not no_waivers)
    public_key, path = load_public_key(key), place if place.is_file() else place / ATTESTATION
    try:
        statement, facts = read_statement(signed_payload(path.read_bytes(), public_key))
        reasons = list(objections(statement, facts, path.parent, demands, datetime.now(UTC)))
    except OSError as problem:
        reasons = [f"There is no attestation to check: {path}: {problem.strerror}."]
    except ValueError as problem:
        reasons = [str(problem)]
    if reasons:
        for line in ["REFUSED", *(f"  {reason}" for reason in reasons)]:
            console.print(inert(line), style="red")
        raise typer.Exit(REFUSED)
    for waiver in facts.waivers:
        console.print(waiver_line(waiver), style="yellow")
    waived = {waiver.requirement for waiver in facts.waivers}
    unmet = [name for name in statement.predicate.warned_tests if name not in waived]
    remarks = {"Not applicable": facts.not_applicable, "SHOULD rows that did not pass": unmet}
    for heading, names in remarks.items():
        if names:
            console.print(inert(f"{heading}: {', '.join(names)}."), style="yellow")
    if facts.identity == "asserted":
        console.print("The candidate's identity was only asserted.", style="yellow")
    judged = ", ".join(each.name for each in shipping)
    line = f"VERIFIED  {judged} passed {'+'.join(facts.profiles)} at {facts.started_at.isoformat()}"
    console.print(inert(f"{line}, by Paperknife {facts.version}"), style="green")


def _measured(path: Path) -> Subject:
    try:
        return subject_of(path, str(path))
    except OSError as problem:
        raise ConfigError(f"{problem.filename}: {problem.strerror}") from None


def _given(digest: str) -> Subject:
    if not (found := re.fullmatch(r"(?:sha256:)?([0-9a-f]{64})", digest.strip().lower())):
        raise ConfigError("--digest: write sha256: and 64 hexadecimal digits")
    return Subject(name="The given digest", algorithm="sha256", digest=found[1])


def _image(name: str) -> Subject:
    try:
        from paperknife.runtimes.docker.engine import Engine, engine_errors

        with engine_errors(f"{name} is not in the local engine"):
            image_id = str(Engine().client.images.get(name).id)
    except ModuleNotFoundError:
        raise ConfigError(
            "--image: install paperknife[docker], or give the image's id with --digest"
        ) from None
    except Aborted as problem:
        raise ConfigError(f"--image: {problem}") from None
    return _given(image_id).model_copy(update={"name": name})


def _age(text: str) -> timedelta:
    if not (found := re.fullmatch(r"([0-9]{1,6})([smhd])", text)):
        raise ConfigError("--max-age: write a whole number and one of s, m, h and d, such as 7d")
    return timedelta(seconds=int(found[1]) * _UNITS[found[2]])
