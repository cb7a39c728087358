"""What the benchmarks share: running the command, and reading its report."""

import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from paperknife.report.model import Report

PAPERKNIFE = [sys.executable, "-m", "paperknife"]
OUT = Path("reports/benchmarks").absolute()
CORES = 2
REFERENCE = files("paperknife_reference").joinpath("paperknife.toml").read_text().replace('files = ["."]', "")
"""The reference's configuration, for use from another folder."""


def judge(out: Path, *options: str) -> Report:
    subprocess.run([*PAPERKNIFE, "run", *options, "--out", str(out)], stdout=subprocess.DEVNULL, check=False)
    return report_in(out)


def report_in(out: Path) -> Report:
    return Report.model_validate_json((out / "report.json").read_bytes())
