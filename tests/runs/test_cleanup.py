import json
import os
import signal
import subprocess

import psutil
import pytest

from support.runs import PAPERKNIFE, alive, candidate, eventually, minimal_with

STUBBORN = """if __name__ == "__main__":
    import signal, subprocess
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    subprocess.Popen(["sleep", "600"])
    subprocess.Popen(["sleep", "600"], start_new_session=True)
"""


def start_run(tmp_path, *arguments):
    candidate(tmp_path, minimal_with(('if __name__ == "__main__":\n', STUBBORN)))
    (tmp_path / "tmp").mkdir()
    harness = subprocess.Popen(
        [*PAPERKNIFE, "run", *arguments],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert any(" pass " in line for line in harness.stdout)
    family = psutil.Process(harness.pid).children(recursive=True)
    assert sum(process.name() == "sleep" for process in family) >= 4
    return harness, family


@pytest.mark.parametrize("parallel", [[], ["-n", "2"]], ids=["serial", "parallel"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_an_interrupted_run_leaves_a_partial_report_and_no_process(tmp_path, number, parallel):
    harness, family = start_run(tmp_path, *parallel)

    # A terminal signals the whole group; a CI runner, only the process.
    (os.killpg if number == signal.SIGINT else os.kill)(harness.pid, number)
    output, _ = harness.communicate(timeout=60)

    assert (harness.returncode, "Traceback" in output) == (3, False), output
    assert json.loads((tmp_path / "reports/latest/report.json").read_text())["verdict"] == "inconclusive"
    eventually(lambda: not alive(family), seconds=5)
    assert list(tmp_path.glob("tmp/paperknife-*")) == []


def test_even_a_killed_harness_leaves_no_process(tmp_path):
    harness, family = start_run(tmp_path)
    harness.kill()
    harness.communicate()
    eventually(lambda: not alive(family) and not list(tmp_path.glob("tmp/paperknife-*")))
