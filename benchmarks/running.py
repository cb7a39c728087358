"""What the benchmarks share: running the command, and reading its report."""

import re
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
_OBJECTION = re.compile(r" *\d+/\d+  (fail|inconclusive) +(\S+)")
_VERDICTS = {0: "survived", 1: "failed", 3: "no verdict"}


def judge(out: Path, *options: str) -> Report:
    subprocess.run([*PAPERKNIFE, "run", *options, "--out", str(out)], stdout=subprocess.DEVNULL, check=False)
    return report_in(out)


def report_in(out: Path) -> Report:
    return Report.model_validate_json((out / "report.json").read_bytes())


def first_objection(*options: str, folder: Path | None = None) -> tuple[str, str]:
    """The verdict of a strict run, which is ended at the first scenario that does not pass, and that one."""
    command = [*PAPERKNIFE, "run", *options, "--seed", "1", "--strict"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as run:
        if objection := next(filter(None, map(_OBJECTION.match, run.stdout or [])), None):
            run.terminate()
        run.communicate()
    if objection:
        return "failed" if objection[1] == "fail" else "no verdict", objection[2]
    return _VERDICTS[run.returncode], ""
