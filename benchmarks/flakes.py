"""Whether a verdict depends on the seed or on the load, and how surely a race is caught.

python benchmarks/flakes.py quiet|busy    25 envelope runs of the reference, alone or three at a time
python benchmarks/flakes.py races         100 runs each of a race that a hold reaches, and one that none does
"""

import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from running import CORES, OUT, judge

SEEDS = {"quiet": range(1, 26), "busy": range(26, 51)}
RACES = {"check-then-claim": "race_with_a_hold_at_each_call", "select-then-update": "race_in_aligned_bursts"}


def outcomes(seed: int) -> dict[str, str]:
    report = judge(OUT / "flakes" / str(seed), "--reference", "--seed", str(seed))
    print(f"seed {seed}: {report.verdict}", flush=True)
    return {"verdict": report.verdict} | {each.id: each.outcome for each in report.scenarios}


def steadiness(load: str) -> None:
    seen: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    with ThreadPoolExecutor(1 if load == "quiet" else CORES + 1) as pool:
        for seed, run in zip(SEEDS[load], pool.map(outcomes, SEEDS[load]), strict=True):
            for name, outcome in run.items():
                seen[name][outcome].append(seed)
    differing = {name: dict(seeds) for name, seeds in seen.items() if len(seeds) > 1}
    print(f"{len(differing)} of {len(seen)} outcomes differ", *differing.items(), sep="\n")


def is_caught(fault: str, seed: int) -> bool:
    options = ["--fault", fault, "--seed", str(seed), "--profile", "core", "-k", RACES[fault]]
    report = judge(OUT / "races" / f"{fault}-{seed}", *options)
    return any(each.id == "RECORD-2" and each.outcome == "fail" for each in report.requirements)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["quiet" | "busy" as load]:
            steadiness(load)
        case ["races"]:
            for fault in RACES:
                with ThreadPoolExecutor(CORES) as pool:
                    caught = sum(pool.map(is_caught, [fault] * 100, range(100)))
                print(f"{fault}: caught in {caught} of 100", flush=True)
        case _:
            sys.exit(__doc__)
