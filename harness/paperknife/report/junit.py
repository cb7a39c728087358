"""`junit.xml`: a case for each scenario, and one for the verdict."""

from xml.etree import ElementTree

from paperknife.report.model import Report, ScenarioResult
from paperknife.report.text import (
    finding_lines,
    inert,
    summary_lines,
    unproven_lines,
    verdict_line,
    waiver_line,
)

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_xml(report: Report) -> bytes:
    root = ElementTree.Element("testsuites", name="paperknife")
    suite = ElementTree.SubElement(
        root, "testsuite", name=inert(report.candidate.name), timestamp=report.started_at
    )
    for scenario in report.scenarios:
        _add_scenario(suite, report, scenario)

    # A requirement that no scenario could test fails the gate, and must not look green here.
    case = ElementTree.SubElement(suite, "testcase", classname="paperknife.run", name="verdict", time="0")
    details = "\n".join(
        [
            *map(inert, report.problems),
            *unproven_lines(report),
            *summary_lines(report),
            *map(waiver_line, report.waivers),
        ]
    )
    if report.verdict == "pass":
        ElementTree.SubElement(case, "system-out").text = f"{verdict_line(report)}\n{details}"
    else:
        tag = "failure" if report.verdict == "fail" else "error"
        ElementTree.SubElement(case, tag, message=verdict_line(report)).text = details

    totals = {name: str(len(suite.findall(f"testcase/{tag}"))) for name, tag in _COUNTED.items()}
    for element in (root, suite):
        element.attrib |= {"tests": str(len(suite)), "time": str(report.seconds), **totals}
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document


def _add_scenario(suite: ElementTree.Element, report: Report, scenario: ScenarioResult) -> None:
    names = {"classname": inert(f"paperknife.{scenario.theme}"), "name": inert(scenario.id)}
    case = ElementTree.SubElement(suite, "testcase", names, time=str(scenario.seconds))
    if scenario.outcome == "pass":
        return
    findings = [
        each
        for each in report.findings
        if each.in_profile and scenario.id in (each.scenario, *each.other_scenarios)
    ]
    tag = {"fail": "failure", "inconclusive": "error"}.get(scenario.outcome, "skipped")
    if report.verdict == "pass" and not any(each.waived for each in findings):
        # Only a SHOULD can have gone wrong, and CI systems treat any failure as a failed build.
        tag = "skipped"
    result = ElementTree.SubElement(case, tag, message=inert(f"{scenario.outcome}: {scenario.reason}"))
    result.text = "\n".join(
        [inert(scenario.reason), *(line for each in findings for line in finding_lines(each))]
    )
