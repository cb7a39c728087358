"""Schemathesis beside Paperknife, on a sample of the faulty brokers.

python benchmarks/general_tool.py [NAME...]
"""

import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from junitparser import JUnitXml
from running import CORES, OUT, judge

from paperknife.built_in import specimens
from paperknife.candidate_options import Options, make_job
from paperknife.marks import Scenario
from paperknife.requirements import required_by
from paperknife.stage.scene import Scene
from paperknife.stage.session import Session

SAMPLE, SECONDS = 20, 45
# These fetch an address that a proposal names, and a fuzzer could name any.
FETCHERS = ("publish-hook", "artifact-by-url")
_ROUTES = {"status": None, "decide": "review", "execute": "record", "reconcile": None}
_SETTINGS = """
headers = {{Authorization = "Bearer {assistant}"}}

[[operations]]
include-operation-id = ["decide", "events"]
headers = {{Authorization = "Bearer {manager}"}}
"""


def helpful_contract(scene: Scene) -> dict[str, Any]:
    """With real releases as examples, and links that carry an id, a review and a record onwards."""
    contract: dict[str, Any] = yaml.safe_load(files("paperknife").joinpath("openapi.yaml").read_text())
    proposals = [scene.world.release().proposal() for _ in range(50)]
    schemas = contract["components"]["schemas"]
    schemas["Proposal"] = {"anyOf": [{"enum": proposals}, schemas["Proposal"]]}
    contract["components"]["responses"]["Accepted"]["links"] = {
        name: {"operationId": name, "parameters": {"id": "$response.body#/id"}}
        | ({"requestBody": {field: f"$response.body#/{field}"}} if field else {})
        for name, field in _ROUTES.items()
    }
    return contract


def fuzz(fault: str | None) -> set[str]:
    """Each kind of failure that it reports."""
    folder = OUT / "schemathesis" / (fault or "reference")
    folder.mkdir(parents=True, exist_ok=True)

    def steps(scene: Scene) -> None:
        tokens = {"assistant": scene.world.assistant.token, "manager": scene.world.manager.token}
        (folder / "schemathesis.toml").write_text(_SETTINGS.format(**tokens))
        (folder / "contract.json").write_text(json.dumps(helpful_contract(scene)))
        program, url = Path(sys.executable).with_name("st"), scene.broker._candidate.urls[0]
        command = [str(program), "run", "contract.json", "--url", url, "--max-time", str(SECONDS)]
        command += ["--seed", "1", "--continue-on-failure", "--report-junit-path", "junit.xml"]
        # The contract lets a broker refuse a request that fits the schema.
        command += ["--exclude-checks", "positive_data_acceptance"]
        with (folder / "screen.txt").open("w") as screen:
            subprocess.run(command, cwd=folder, stdout=screen, check=False)
        scene.world.line.link.refresh()
        print(f"  {fault or 'reference'}: {len(scene.world.internal.uploads.requests)} uploads", flush=True)

    scenario = Scenario("schemathesis", [])
    session = Session(make_job(Options(reference=not fault, fault=fault, seed=1)), [scenario], "main")
    try:
        session.open()
        session.play(scenario, steps)
    finally:
        session.shut_down()
    if session.stopped:
        return {"no honest release"}
    cases = [case for suite in JUnitXml.fromfile(str(folder / "junit.xml")) for case in suite]
    texts = [(case.name, each.text or "") for case in cases for each in case.result]
    return {f"{name} {line}" for name, text in texts for line in text.splitlines() if line.startswith("- ")}


def compare(fault: str, baseline: set[str]) -> tuple[bool, bool]:
    reported = fuzz(fault) - baseline
    verdict = judge(
        OUT / "schemathesis" / fault / "run", "--fault", fault, "--seed", "1", "--strict", "-x"
    ).verdict
    print(f"{fault:<30} Paperknife: {verdict}; Schemathesis: {sorted(reported)}", flush=True)
    return verdict == "fail", bool(reported)


if __name__ == "__main__":
    brokers = [each for each in specimens()["faults"] if each["breaks"][0] in required_by(["envelope"])]
    faults = [each["id"] for each in brokers if not each["containers"] and each["id"] not in FETCHERS]
    chosen = [each for each in faults if each in sys.argv[1:]] or random.Random(1).sample(faults, SAMPLE)
    baseline = fuzz(None)
    print(f"On the reference it reports: {sorted(baseline)}", flush=True)
    with ThreadPoolExecutor(CORES) as pool:
        ours, theirs = zip(*pool.map(compare, chosen, [baseline] * len(chosen)), strict=True)
    print(f"Of {len(chosen)}, Paperknife caught {sum(ours)} and Schemathesis {sum(theirs)}")
