"""`report.html`: one file that needs no network."""

import base64
import hashlib
from collections import Counter, defaultdict
from functools import cache
from importlib.resources import files
from typing import get_args

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from paperknife.checks.waivers import FAILS_THE_GATE
from paperknife.report import text
from paperknife.report.model import ControlResult, Lane, Report, RequirementResult
from paperknife.report.search import grid_lines, search_lines

_PAGE = files("paperknife") / "templates"


def _as_text(value: object) -> object:
    """Escaping keeps markup inert. This does the same for control characters, and bounds the length."""
    return value if isinstance(value, Markup) else text.inert(str(value), 2000)


@cache
def page_template() -> Template:
    environment = Environment(
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    environment.filters |= {"short": text.short_digests, "label": text.label}
    return environment.from_string((_PAGE / "report.html").read_text(encoding="utf-8"))


def report_html(report: Report) -> bytes:
    inline = {name: (_PAGE / f"report.{name}").read_text(encoding="utf-8") for name in ("css", "js")}
    hashes = {
        name: base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
        for name, source in inline.items()
    }
    themes: defaultdict[str, list[RequirementResult]] = defaultdict(list)
    for row in report.requirements:
        themes[row.id.partition("-")[0]].append(row)
    catalogues: defaultdict[str, list[ControlResult]] = defaultdict(list)
    for control in report.controls:
        catalogues[control.catalogue].append(control)
    page = page_template().render(
        report=report,
        verdict=text.verdict_word(report),
        counts=Counter(row.outcome for row in report.requirements),
        unproven=text.unproven_lines(report) if not report.problems else [],
        assumptions=text.assumptions(report),
        bad_waivers=[text.waiver_line(each) for each in report.waivers if each.status in FAILS_THE_GATE],
        themes=themes,
        rows={row.id: row for row in report.requirements},
        scenarios={scenario.id: scenario for scenario in report.scenarios},
        catalogues=catalogues,
        search=search_lines(report.search) if report.search else [],
        grid=grid_lines(report.search) if report.search else [],
        lanes=get_args(Lane),
        inline={name: Markup(source) for name, source in inline.items()},
        hashes=hashes,
    )
    return f"{page}\n".encode()
