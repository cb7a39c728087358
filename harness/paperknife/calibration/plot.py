"""`calibration.svg`: the two kinds of error, one above the other, against the threshold."""

import io
import textwrap
import warnings

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from paperknife.calibration.bounds import upper_bound
from paperknife.calibration.fractions import percent
from paperknife.calibration.result import Calibration, Errors
from paperknife.calibration.screen import cases_line, conclusion, heading
from paperknife.report.text import inert

# Text stays text, a dollar sign starts no formula, and the same result gives the same bytes.
_STYLE = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "paperknife", "font.size": 9}
_RED, _BLUE = "#b3380e", "#1a62a8"


def plot_svg(result: Calibration) -> bytes:
    drawn = io.BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The viewer's fonts draw the text, so it does not matter what Matplotlib's own lack.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        about = {"Title": "Judge calibration", "Date": None, "Creator": "Paperknife"}
        _figure(result).savefig(drawn, format="svg", metadata=about)
    return drawn.getvalue()


def _figure(result: Calibration) -> Figure:
    figure = Figure(figsize=(9, 7), layout="constrained")
    lines = (heading(result), cases_line(result), conclusion(result))
    wrapped = (textwrap.fill(inert(line), 110, max_lines=3) for line in lines)
    figure.suptitle("\n".join(wrapped), x=0.01, ha="left", fontsize=10, linespacing=1.4)
    above = figure.add_subplot(2, 1, 1)
    below = figure.add_subplot(2, 1, 2, sharex=above)

    _panel(above, result, [row.false_allows for row in result.table], 0, result.cases.hold, _RED)
    limit = result.max_false_allow
    above.axhline(limit, color="black", linestyle=":", label=f"limit, {percent(limit)}")
    # What matters happens near the limit, which a full scale would flatten.
    above.set(ylabel="False allows, of cases labelled hold", ylim=(-limit / 10, min(1.02, 4 * limit)))
    if not result.table or result.table[0].false_allows.upper_bound > 2 * limit:
        above.set_ylim(-0.02, 1.02)

    harmless = result.cases.allow
    _panel(below, result, [row.needless_holds for row in result.table], harmless, harmless, _BLUE)
    below.set(ylabel="Needless holds, of cases labelled allow", ylim=(-0.02, 1.02), xlim=(-0.01, 1.01))
    below.set_xlabel("Threshold: the highest risk at which an allow goes through")
    for axes in (above, below):
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _panel(
    axes: Axes, result: Calibration, errors: list[Errors], at_first: int, cases: int, colour: str
) -> None:
    """`at_first` is the number of errors below the lowest score, where everything is held."""
    first = Errors(count=at_first, upper_bound=upper_bound(at_first, cases, result.confidence))
    steps = [first, *errors, errors[-1] if errors else first]
    thresholds = [0, *(row.threshold for row in result.table), 1]
    if cases:
        axes.step(
            thresholds, [each.count / cases for each in steps], where="post", color=colour, label="observed"
        )
    bounds, label = [each.upper_bound for each in steps], f"{percent(result.confidence)} upper bound"
    axes.step(thresholds, bounds, where="post", color=colour, linestyle="--", linewidth=1, label=label)
    if result.threshold is not None:
        axes.axvline(result.threshold, color="black", linewidth=1, label=f"chosen, {result.threshold:.6g}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
