"""`paperknife report`."""

from pathlib import Path
from typing import Annotated

import typer

from paperknife.cli.common import SignOption, WaiversOption, console
from paperknife.config import Waiver
from paperknife.config_file import read_waivers
from paperknife.errors import ConfigError
from paperknife.output_folder import write_files
from paperknife.report.build import build_report
from paperknife.report.comparison import Comparison
from paperknife.report.files import ATTESTATION, HISTORY, REPORT, render
from paperknife.report.loading import read_bytes, read_history, read_report
from paperknife.report.model import Report
from paperknife.report.terminal import closing_screen


def report(
    places: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="One run to judge again, or several to compare.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. One run's default is its own folder.")
    ] = None,
    waivers: WaiversOption = None,
    sign: SignOption = None,
) -> None:
    """Judge a saved history again and rewrite its reports, or compare runs. No candidate is needed."""
    if len(places) == 1:
        raise typer.Exit(
            _judge_again(places[0].parent if places[0].is_file() else places[0], out, waivers, sign)
        )
    if waivers or sign:
        raise ConfigError("--waivers and --sign apply to one run; name only one")
    comparison = Comparison([(str(place), _as_judged(place)) for place in places])
    for line in comparison.screen():
        console.print(line)
    if out:
        _write(out, {"comparison.md": comparison.markdown()})
    raise typer.Exit(1 if any(each.is_worse for each in comparison.changes) else 0)


def _as_judged(place: Path) -> Report:
    """Where the history is at hand, that decides, and the report gives only its waivers."""
    folder = place.parent if place.is_file() else place
    saved = read_report(folder if place.name == HISTORY else place)
    if not (folder / HISTORY).exists() or (place.is_file() and place.name not in (HISTORY, REPORT)):
        return saved
    history = read_history(folder)
    history.header.waivers = [Waiver(**each.model_dump(exclude={"status"})) for each in saved.waivers]
    return build_report(history)


def _judge_again(folder: Path, out: Path | None, waivers: Path | None, key: Path | None) -> int:
    history, target = read_history(folder), out or folder
    if waivers:
        history.header.waivers = read_waivers(waivers)
    judged = build_report(history)
    contents = {HISTORY: read_bytes(folder / HISTORY), **render(judged)}
    if (target / HISTORY).exists() and read_bytes(target / HISTORY) != contents[HISTORY]:
        raise ConfigError(f"--out: {target} holds another run; name another folder")
    if key:
        from paperknife.gate.signing import attestation, covers_history, load_signer

        earlier = folder / ATTESTATION
        if earlier.exists() and not covers_history(read_bytes(earlier), contents[HISTORY]):
            raise ConfigError(f"{folder / HISTORY}: it is not the history that {ATTESTATION} was signed for")
        contents[ATTESTATION] = attestation(judged, contents, load_signer(key))
    elif (target / ATTESTATION).exists() and any(
        (target / name).exists() and read_bytes(target / name) != content
        for name, content in contents.items()
    ):
        raise ConfigError(f"{target}: its reports are signed, and would change; add --sign, or another --out")
    _write(target, contents)
    for line, colour in closing_screen(judged, target):
        console.print(line, style=colour)
    return judged.exit_code


def _write(folder: Path, contents: dict[str, bytes]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_files(folder, contents)
    except OSError as problem:
        raise ConfigError(f"{folder}: cannot write reports there ({problem.strerror})") from None
