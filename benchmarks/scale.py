"""How the cost grows with the history, and the memory that a large artifact takes.

python benchmarks/scale.py
"""

import gc
import subprocess
import tempfile
import time
from pathlib import Path

from running import PAPERKNIFE, REFERENCE

from paperknife.history.saved import History
from paperknife.report.build import build_report
from paperknife.report.files import render

LARGE_ARTIFACT = """
import pathlib, psutil
from paperknife import covers

@covers("LIVE-1")
def test_large_artifact(broker, world):
    broker.control(world.artifacts.put(world.release(), padding=500 * 10**6))
    for process in psutil.Process().children():
        if process.cmdline()[-1].startswith("paperknife_"):
            peak = pathlib.Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
            print(f"peak of {process.cmdline()[-1]}: {int(peak) * 1024 / 10**6:.0f} MB")
"""


def run(folder: Path, config: str, selection: str) -> str:
    (folder / "paperknife.toml").write_text(config)
    command = [*PAPERKNIFE, "run", "--seed", "1", "-k", selection]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def seconds_to_judge(text: str) -> float:
    """The least CPU time of three tries at reading, judging and rendering."""
    times = []
    for _ in range(3):
        began = time.process_time()
        render(build_report(History.loads(text)))
        times.append(time.process_time() - began)
    return min(times)


def growth(folder: Path) -> None:
    """All in one scenario, which is the worst case: the checks compare operations within a scenario."""
    costs = []
    for bursts in (100, 1000):
        run(folder, f"{REFERENCE}\n[limits]\nbursts = {bursts}\n", "race_in_aligned_bursts")
        text = (folder / "reports/latest/history.jsonl").read_text()
        costs.append((text.count("\n"), seconds_to_judge(text)))
        print(f"{costs[-1][0]} entries: {costs[-1][1]:.2f} s")
    print(
        f"{costs[1][0] / costs[0][0]:.1f} times the history, {costs[1][1] / costs[0][1]:.1f} times the time"
    )


def memory(folder: Path) -> None:
    (folder / "test_large.py").write_text(LARGE_ARTIFACT)
    patient = REFERENCE.replace('TIMEOUT = "0.4"', 'TIMEOUT = "60"').replace(
        'TIMEOUT = "1.5"', 'TIMEOUT = "60"'
    )
    screen = run(
        folder, f'scenarios = ["test_large.py"]\n{patient}\n[limits]\ncall = 120\n', "large_artifact"
    )
    print(*(line for line in screen.splitlines() if line.startswith("peak")), sep="\n")


if __name__ == "__main__":
    # As the command sets it.
    gc.set_threshold(100_000)
    with tempfile.TemporaryDirectory() as name:
        memory(Path(name))
        growth(Path(name))
