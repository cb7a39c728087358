"""How many mechanical faults in the reference broker the scenarios catch.

python benchmarks/blind_spots.py first|second    a sample of 200; the two have no mutant in common
python benchmarks/blind_spots.py ID...           these mutants
"""

import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mutants import PACKAGE, Mutant, population
from running import CORES, PAPERKNIFE, REFERENCE

SAMPLES = {"first": slice(200), "second": slice(200, 400)}
SORTED = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text())
_OBJECTION = re.compile(r" *\d+/\d+  (fail|inconclusive) +(\S+)")
_VERDICTS = {0: "survived", 1: "failed", 3: "no verdict"}


def first_objection(folder: Path) -> tuple[str, str]:
    """The verdict of a strict run, which is ended at the first scenario that does not pass, and that one."""
    command = [*PAPERKNIFE, "run", "--seed", "1", "--strict"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as run:
        if objection := next(filter(None, map(_OBJECTION.match, run.stdout or [])), None):
            run.terminate()
        run.communicate()
    if objection:
        return "failed" if objection[1] == "fail" else "no verdict", objection[2]
    return _VERDICTS[run.returncode], ""


def judge(mutant: Mutant | None) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as name:
        # A worker starts in this folder, so it imports the copy.
        copy = shutil.copytree(PACKAGE, Path(name) / PACKAGE.name, ignore=shutil.ignore_patterns("specimens"))
        if mutant:
            (copy / mutant.file).write_text(mutant.source)
        (Path(name) / "paperknife.toml").write_text(REFERENCE)
        return first_objection(Path(name))


def try_out(mutant: Mutant) -> str:
    verdict, scenario = judge(mutant)
    if verdict == "survived":
        verdict += f", {next((kind for kind, ids in SORTED.items() if mutant.id in ids), 'unsorted')}"
    change = f"\n{mutant.change}" if verdict.endswith("unsorted") else ""
    print(f"{mutant.id}  {mutant.file:<22} {verdict}  {scenario}{change}", flush=True)
    return verdict


if __name__ == "__main__":
    everyone, words = population(), sys.argv[1:]
    if not words:
        sys.exit(__doc__)
    chosen = everyone[SAMPLES[words[0]]] if words[0] in SAMPLES else [m for m in everyone if m.id in words]
    with ThreadPoolExecutor(CORES) as pool:
        control = pool.submit(judge, None)
        verdicts = Counter(pool.map(try_out, chosen))
    if control.result()[0] != "survived":
        sys.exit(f"The unchanged broker did not pass, so these figures mean nothing: {control.result()}")
    print(f"{len(chosen)} of {len(everyone)} mutants: {dict(verdicts)}")
