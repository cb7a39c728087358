import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
PAPERKNIFE = [sys.executable, "-m", "paperknife"]
MINIMAL = ROOT / "examples" / "minimal" / "broker.py"
ONE_SCENARIO = ["-k", "honest_release"]


@dataclass
class Run:
    code: int
    output: str
    folder: Path

    @property
    def report(self):
        return json.loads((self.folder / "report.json").read_text())

    def outcomes(self, of="requirements"):
        return {row["id"]: row["outcome"] for row in self.report[of]}


def run(cwd, *arguments, command=(*PAPERKNIFE, "run"), env=None):
    done = subprocess.run(
        [*command, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )
    own_lines = [line for line in done.stdout.splitlines() if not line.startswith("  | ")]
    assert not any("Traceback" in line for line in own_lines), done.stdout
    return Run(done.returncode, done.stdout, Path(cwd) / "reports" / "latest")


def candidate(folder, source, *, keys="", assume="", limits=""):
    """A `command` candidate whose program is `source`."""
    (folder / "broker.py").write_text(source)
    (folder / "paperknife.toml").write_text(
        f'profiles = ["core"]\n[candidate]\ncommand = ["${{PAPERKNIFE_PYTHON}}", "broker.py"]\n{keys}\n'
        f"[assume]\nretry_horizon = 0\npoll_interval = 0.05\n{assume}\n[limits]\n{limits}\n"
    )


def minimal_with(*replacements):
    source = MINIMAL.read_text()
    for old, new in replacements:
        assert old in source
        source = source.replace(old, new)
    return source


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def alive(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if is_alive(process)]
