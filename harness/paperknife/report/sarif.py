"""`report.sarif`, for code scanning. A pass is no result, and what gave no verdict must not look like one."""

import hashlib
import json
import re
from typing import Any
from urllib.parse import quote

from paperknife.checks.waivers import FAILS_THE_GATE
from paperknife.report.controls import CWE
from paperknife.report.model import Finding, Report
from paperknife.report.text import inert, short_digests, unproven_lines, waiver_line

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_NO_VERDICT, _BAD_WAIVER = "NO-VERDICT", "WAIVER"
_OWN_RULES = {
    _NO_VERDICT: "The run reaches a verdict.",
    _BAD_WAIVER: "Each waiver is current, names a requirement and is still needed.",
}


def sarif_json(report: Report) -> bytes:
    results = [_finding(report, each) for each in report.findings if each.in_profile]
    results += [
        _result(report, _BAD_WAIVER, waiver_line(each), each.requirement)
        for each in report.waivers
        if each.status in FAILS_THE_GATE
    ]
    if report.verdict == "inconclusive" or report.problems:
        results.append(
            _result(
                report,
                _NO_VERDICT,
                " ".join(["No verdict.", *(report.problems or unproven_lines(report))]),
                "",
            )
        )
    rules = [_rule(name, text) for name, text in _OWN_RULES.items()]
    for row in report.requirements:
        weaknesses = [
            each.id.lower()
            for each in report.controls
            if each.catalogue == CWE and row.id in each.requirements
        ]
        properties = {
            "tags": ["security", *(f"external/cwe/{name}" for name in weaknesses)],
            "security-severity": "8.0" if row.level == "MUST" else "4.0",
        }
        rules.append(_rule(row.id, f"The candidate {row.text}.") | {"properties": properties})
    run = {
        "tool": {"driver": {"name": "Paperknife", "version": report.paperknife_version, "rules": rules}},
        "invocations": [{"executionSuccessful": not report.problems, "exitCode": report.exit_code}],
        "results": results,
    }
    return f"{json.dumps({'$schema': _SCHEMA, 'version': '2.1.0', 'runs': [run]}, indent=2)}\n".encode()


def _rule(name: str, text: str) -> dict[str, Any]:
    description = _text(text)
    return {"id": name, "shortDescription": description, "fullDescription": description, "help": description}


def _finding(report: Report, finding: Finding) -> dict[str, Any]:
    also = f" Also breaks {', '.join(finding.other_requirements)}." if finding.other_requirements else ""
    message = f"{inert(short_digests(finding.headline))}{also} Fix: {finding.fix} Repeat: {finding.repeat}"
    result = _result(report, finding.requirement, message, finding.scenario)
    reasons = [waiver_line(each) for each in report.waivers if each.requirement == finding.requirement]
    if finding.waived:
        result["suppressions"] = [
            {"kind": "external", "justification": reason} for reason in dict.fromkeys(reasons)
        ]
    return result if finding.gates or finding.waived else result | {"level": "warning"}


def _result(report: Report, rule: str, message: str, instance: str) -> dict[str, Any]:
    # No line of the candidate is known, and a result with no location raises no alert.
    place = {"artifactLocation": {"uri": quote(report.location)}, "region": {"startLine": 1}}
    fingerprint = hashlib.sha256(f"{report.location} {rule} {instance}".encode()).hexdigest()[:16]
    return {
        "ruleId": rule,
        "level": "error",
        "message": _text(message),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint}:1"},
    }


def _text(text: str) -> dict[str, str]:
    """In SARIF's plain text, brackets make a link and braces a placeholder."""
    no_links = re.sub(r"[\[\]\\]", r"\\\g<0>", inert(text, 900))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", no_links)}
