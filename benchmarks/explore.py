"""How much `paperknife explore` finds with no scenario's help, and whether it raises false alarms.

python benchmarks/explore.py faults [NAME...]    each faulty broker of five themes, for 60 s
python benchmarks/explore.py correct [NAME...]   the reference for 10 minutes, and each variant for 2
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from paperknife.jobs import specimens
from paperknife.requirements import REQUIREMENTS

THEMES = ("APPROVE", "RECORD", "FAIL", "OUTCOME", "AUDIT")
OUT = Path("reports/benchmarks/explore")
AT_A_TIME = int(os.environ.get("AT_A_TIME", "2"))


def explore(name: str, seconds: int, *options: str) -> tuple[int, str]:
    command = [
        sys.executable,
        "-m",
        "paperknife",
        "explore",
        *options,
        "--seconds",
        str(seconds),
        "--seed",
        "1",
    ]
    done = subprocess.run([*command, "--out", str(OUT / name)], capture_output=True, text=True)
    (OUT / name / "screen.txt").write_text(done.stdout + done.stderr)
    return done.returncode, done.stdout


def find(fault: dict[str, str]) -> bool:
    strict = ["--strict"] * any(REQUIREMENTS[name].level == "SHOULD" for name in fault["breaks"])
    code, screen = explore(fault["id"], 60, "--fault", fault["id"], *strict)
    after = re.search(r"Found after ([\d.]+) s: (\S+)", screen)
    found = bool(code == 1 and after and float(after[1]) <= 60 and passes_on_the_reference(fault["id"]))
    result = f"{after[1]:>5} s  {after[2]}" if after else f"exit {code}"
    print(
        f"{'found' if found else 'MISSED':<7} {fault['id']:<30} {fault['breaks'][0]:<11} {result}", flush=True
    )
    return found


def passes_on_the_reference(name: str) -> bool:
    """Otherwise the finding is a false alarm, and not the fault."""
    [*_, found] = json.loads((OUT / name / "report.json").read_text())["search"]["found"]
    options = [
        "--paperknife-reference",
        "--paperknife-strict",
        f"--paperknife-out={OUT / name / 'reference'}",
    ]
    command = [sys.executable, "-m", "pytest", str(OUT / name / found["file"]), *options]
    return subprocess.run(command, capture_output=True).returncode == 0


def stays_quiet(name: str) -> bool:
    code, _ = (
        explore(name, 600, "--reference") if name == "reference" else explore(name, 120, "--variant", name)
    )
    trials = sum(json.loads((OUT / name / "report.json").read_text())["search"]["trials"].values())
    print(f"{'quiet' if code == 0 else 'ALARM':<7} {name:<30} {trials} trials, exit {code}", flush=True)
    return code == 0


if __name__ == "__main__":
    mode, *names = sys.argv[1:] or [""]
    with ThreadPoolExecutor(AT_A_TIME) as pool:
        if mode == "faults":
            faults = [each for each in specimens()["faults"] if each["breaks"][0].startswith(THEMES)]
            results = list(pool.map(find, [each for each in faults if not names or each["id"] in names]))
        elif mode == "correct":
            brokers = [each["id"] for each in specimens()["variants"] if not each["assistant"]]
            results = list(pool.map(stays_quiet, names or ["reference", *brokers]))
        else:
            sys.exit(__doc__)
    print(f"{sum(results)} of {len(results)}")
