"""From requirements' outcomes to evidence about the controls of public catalogues."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files

from paperknife.checks.scenario import Outcome
from paperknife.report.model import ControlResult

NIST, CWE = "NIST SP 800-53 r5", "CWE"
_CATALOGUES = tomllib.loads(files("paperknife").joinpath("controls.toml").read_text())


def controls(outcomes: Mapping[str, Outcome], *, whole: bool) -> list[ControlResult]:
    """Only a `whole` run gives full evidence. A waiver changes nothing here."""
    results = []
    for catalogue, entries in _CATALOGUES.items():
        for name, entry in entries.items():
            requirements = entry["requirements"].split()
            found = {outcomes.get(each) for each in requirements} - {"not-applicable"}
            result = ControlResult(
                catalogue=catalogue, id=name, title=entry["title"], requirements=requirements, evidence="none"
            )
            if "fail" in found:
                result.evidence = "against"
            elif "pass" in found:
                result.evidence = "for" if whole and found == {"pass"} else "partial"
            results.append(result)
    return results
