"""`oscal.json`: OSCAL assessment results, for the NIST controls."""

import json
import uuid
from typing import Any

from paperknife.report.controls import NIST
from paperknife.report.model import ControlResult, Report
from paperknife.report.text import identity_line, inert, verdict_line

OSCAL_VERSION = "1.2.1"
_CAVEAT = "This is test evidence about one component. It is not an assessment of the whole control."


def oscal_json(report: Report) -> bytes:
    # Derived and not random, so that one report always gives the same bytes.
    space = uuid.uuid5(uuid.NAMESPACE_URL, report.model_dump_json())

    def uuid_of(name: str) -> str:
        return str(uuid.uuid5(space, name))

    observations = [
        {
            "uuid": uuid_of(row.id),
            "title": f"{row.id}: {row.outcome}",
            "description": inert(f"{row.level}: the candidate {row.text}. {row.reason}".strip(), 1000),
            "methods": ["TEST"],
            "relevant-evidence": [
                {
                    "href": "history.jsonl",
                    "description": inert(f"Scenarios: {', '.join(row.asked) or 'none'}", 1000),
                }
            ],
            "collected": report.started_at,
        }
        for row in report.requirements
    ]
    judged = {row.id for row in report.requirements}
    reviewed = [each for each in report.controls if each.catalogue == NIST and each.evidence != "none"]
    # OSCAL has no state for "in part", so such a control gets observations and no finding.
    findings = [
        {
            "uuid": uuid_of(control.id),
            "title": f"Evidence {control.evidence} {control.id}, {control.title}",
            "description": f"From {', '.join(control.requirements)}. {_CAVEAT}",
            "target": {
                "type": "objective-id",
                "target-id": f"{_control_id(control)}_obj",
                "status": {"state": "satisfied" if control.evidence == "for" else "not-satisfied"},
            },
            "related-observations": [
                {"observation-uuid": uuid_of(name)} for name in control.requirements if name in judged
            ],
        }
        for control in reviewed
        if control.evidence != "partial"
    ]
    selection: dict[str, Any] = {"include-controls": [{"control-id": _control_id(each)} for each in reviewed]}
    result = {
        "uuid": uuid_of("result"),
        "title": verdict_line(report),
        "description": f"{inert(identity_line(report), 2000)}. {_CAVEAT}",
        "start": report.started_at,
        "reviewed-controls": {
            "control-selections": [
                selection
                if reviewed
                else {"include-all": {}, "description": "This run gave no evidence about any control."}
            ]
        },
        **({"observations": observations} if observations else {}),
        **({"findings": findings} if findings else {}),
    }
    plan = {
        "uuid": uuid_of("plan"),
        "title": f"Paperknife {report.paperknife_version}: {', '.join(report.profiles)}",
    }
    document = {
        "uuid": uuid_of("document"),
        "metadata": {
            "title": inert(f"Paperknife results for {report.candidate.name}"),
            "last-modified": report.started_at,
            "version": report.paperknife_version,
            "oscal-version": OSCAL_VERSION,
        },
        "import-ap": {"href": f"#{plan['uuid']}"},
        "results": [result],
        "back-matter": {"resources": [plan]},
    }
    return f"{json.dumps({'assessment-results': document}, indent=2)}\n".encode()


def _control_id(control: ControlResult) -> str:
    return control.id.lower().replace("(", ".").rstrip(")")
