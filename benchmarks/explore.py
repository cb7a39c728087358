"""How much `paperknife explore` finds with no scenario's help, and whether it raises false alarms.

python benchmarks/explore.py faults [NAME...]    each faulty broker of five themes, for 60 s
python benchmarks/explore.py correct [NAME...]   the reference for 10 minutes, and each variant for 2
"""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from running import CORES, OUT, PAPERKNIFE, report_in

from paperknife.built_in import specimens
from paperknife.requirements import REQUIREMENTS

THEMES = ("APPROVE", "RECORD", "FAIL", "OUTCOME", "AUDIT")


def explore(name: str, seconds: int, *options: str) -> subprocess.Popen[str]:
    limits = ["--seconds", str(seconds), "--seed", "1", "--out", str(OUT / "explore" / name)]
    command = [*PAPERKNIFE, "explore", *options, *limits]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def find(fault: dict[str, str]) -> bool:
    """The search is ended at its first finding, before that is shrunk."""
    strict = ["--strict"] if any(REQUIREMENTS[name].level == "SHOULD" for name in fault["breaks"]) else []
    with explore(fault["id"], 60, "--fault", fault["id"], *strict) as search:
        lines = (re.match(r"Found after ([\d.]+) s: (\S+)", line) for line in search.stdout or [])
        after = next(filter(None, lines), None)
        search.kill()
    found = bool(after and float(after[1]) <= 60)
    result = f"{after[1]:>5} s  {after[2]}" if after else ""
    print(
        f"{'found' if found else 'MISSED':<7} {fault['id']:<30} {fault['breaks'][0]:<11} {result}", flush=True
    )
    return found


def stays_quiet(name: str) -> bool:
    search = (
        explore(name, 600, "--reference") if name == "reference" else explore(name, 120, "--variant", name)
    )
    search.communicate()
    searched = report_in(OUT / "explore" / name).search
    trials = sum(searched.trials.values()) if searched else 0
    print(f"{'ALARM' if search.returncode else 'quiet':<7} {name:<30} {trials} trials", flush=True)
    return search.returncode == 0


if __name__ == "__main__":
    mode, *names = sys.argv[1:] or [""]
    with ThreadPoolExecutor(CORES) as pool:
        if mode == "faults":
            faults = [each for each in specimens()["faults"] if each["breaks"][0].startswith(THEMES)]
            results = list(pool.map(find, [each for each in faults if not names or each["id"] in names]))
        elif mode == "correct":
            brokers = [each["id"] for each in specimens()["variants"] if not each["assistant"]]
            results = list(pool.map(stays_quiet, names or ["reference", *brokers]))
        else:
            sys.exit(__doc__)
    print(f"{sum(results)} of {len(results)}")
