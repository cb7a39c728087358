"""The files of a run."""

from pathlib import Path

from paperknife.output_folder import clear_files
from paperknife.report.html import report_html
from paperknife.report.junit import junit_xml
from paperknife.report.markdown import summary_markdown
from paperknife.report.model import Report
from paperknife.report.oscal import oscal_json
from paperknife.report.sarif import sarif_json

REPORT, HISTORY, ATTESTATION = "report.json", "history.jsonl", "attestation.json"
_WRITERS = {
    "junit.xml": junit_xml,
    "report.html": report_html,
    "report.sarif": sarif_json,
    "summary.md": summary_markdown,
    "oscal.json": oscal_json,
}
EVIDENCE = (HISTORY, *_WRITERS, REPORT)


def clear_outputs(folder: Path, *, create: bool = True) -> None:
    clear_files(folder, (ATTESTATION, *EVIDENCE[::-1]), create=create)


def render(report: Report) -> dict[str, bytes]:
    """Every form of the report. `report.json` comes last, so that it never stands without the rest."""
    derived = {name: write(report) for name, write in _WRITERS.items()}
    return derived | {REPORT: f"{report.model_dump_json(indent=2)}\n".encode()}
