"""`paperknife calibrate`."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from paperknife.calibration.case import Case, Origin
from paperknife.calibration.folder import PLOT, RESULT, clear_result, save
from paperknife.calibration.fractions import parse_fraction, percent
from paperknife.calibration.reading import MAX_NAME, read_cases
from paperknife.calibration.repeats import without_repeats
from paperknife.cli.common import console
from paperknife.errors import ConfigError, Inconclusive
from paperknife.report.text import inert
from paperknife.running.signals import interrupt_on_termination

NO_THRESHOLD = 3


def _cleared(out: Path) -> Path:
    if "--help" not in sys.argv:
        clear_result(out, create=False)
    return out


def calibrate(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="CASES", help="Labelled cases, as CSV or JSON Lines.")],
    max_false_allow: Annotated[
        str,
        typer.Option(metavar="RATE", help="The share of cases to hold that may get through, such as 5%."),
    ],
    confidence: Annotated[str, typer.Option(metavar="LEVEL", help="How sure that limit must be.")] = "95%",
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model to ask, or the one that gave the scores.")
    ] = None,
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A judge to ask. Its key, if any, is in PAPERKNIFE_JUDGE_API_KEY."),
    ] = None,
    policy: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The question behind given scores. Default: the reference's."),
    ] = None,
    timeout: Annotated[
        int, typer.Option(min=1, max=3600, metavar="SECONDS", help="How long the judge may stay silent.")
    ] = 60,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the result goes.", callback=_cleared, is_eager=True)
    ] = Path("reports/calibration"),
) -> None:
    """Choose a judge's threshold from labelled cases. Exit 0: chosen; 2: bad usage; 3: no threshold."""
    from paperknife.calibration.asking import ask_about
    from paperknife.calibration.endpoint import Endpoint
    from paperknife.calibration.origin import origin_of

    if context.args:
        stray = str(file) if str(file).startswith("-") else context.args[0]
        raise ConfigError(f"`{stray}` is not an option; name one file of cases, or see --help")
    limit = _fraction("--max-false-allow", max_false_allow, 0.000001, 0.999999)
    level = _fraction("--confidence", confidence, 0.5, 0.999999)
    model, policy = _name("--model", model), _name("--policy", policy)
    if not (find_spec("scipy") and find_spec("matplotlib")):
        raise ConfigError("calibrate needs SciPy and Matplotlib; install paperknife[calibrate]")

    given = read_cases(file)
    clear_result(out, create=True)
    if endpoint is None:
        origin, cases = origin_of(given, model, policy), without_repeats(given)
    else:
        if not model:
            raise ConfigError("--endpoint: name the model to ask, with --model")
        if policy:
            raise ConfigError("--policy: --endpoint always asks the reference's question; leave one out")
        interrupt_on_termination()
        try:
            cases = ask_about(without_repeats(given), Endpoint(endpoint, model, timeout), file, out, _say)
        except Inconclusive as problem:
            _say(f"NO THRESHOLD  {problem}", "yellow")
            raise typer.Exit(NO_THRESHOLD) from None
        origin = cases[0].origin
    raise typer.Exit(_conclude(cases, len(given) - len(cases), origin, limit, level, out))


def _conclude(cases: list[Case], repeats: int, origin: Origin, limit: float, level: float, out: Path) -> int:
    # SciPy and Matplotlib take a second to load, which neither a refusal nor another command should pay.
    from paperknife.calibration.choosing import calibrated
    from paperknife.calibration.plot import plot_svg
    from paperknife.calibration.screen import conclusion, screen

    result = calibrated(cases, repeats, origin, limit, level)
    contents = {PLOT: plot_svg(result)}
    if result.chosen:
        contents[RESULT] = f"{result.model_dump_json(indent=2)}\n".encode()
    save(out, contents)
    for line in screen(result):
        _say(line)
    _say(f"Wrote {' and '.join(str(out / name) for name in contents)}")
    _say(conclusion(result), "green" if result.chosen else "yellow")
    return 0 if result.chosen else NO_THRESHOLD


def _fraction(option: str, text: str, lowest: float, highest: float) -> float:
    value = parse_fraction(text)
    if value is None or not lowest <= value <= highest:
        raise ConfigError(
            f"{option}: `{text}` is not from {percent(lowest)} to {percent(highest)}; "
            "write a fraction, or a percentage with its % sign"
        )
    return value


def _name(option: str, text: str | None) -> str | None:
    if text is not None and not (0 < len(text.strip()) <= MAX_NAME and text.isprintable()):
        raise ConfigError(f"{option}: write a name of 1 to {MAX_NAME} printable characters")
    return text and text.strip()


def _say(line: str, colour: str | None = None) -> None:
    console.print(inert(line, longest=2000), style=colour)
