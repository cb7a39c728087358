"""Candidates that share no code with the reference."""

import base64
import json
import os
import subprocess
import sys

import pytest

from paperknife.runtimes.ports import reserve_port
from support.runs import MINIMAL, ONE_SCENARIO, candidate, minimal_with, run

DRIVER = """
from paperknife import Driver, HttpDriver

class ThreeMethods(Driver):
    def __init__(self, url):
        self.http = HttpDriver(url)
    def propose(self, proposal, by, idempotency_key):
        return self.http.propose(proposal, by, None)
    def decide(self, handle, approve, review, by):
        return self.http.decide(handle, approve, review, by)
    def execute(self, handle, record, by):
        return self.http.execute(handle, record, by)

class Raises(ThreeMethods):
    def execute(self, handle, record, by):
        raise KeyError("slip")
"""


def test_three_routes_are_enough_for_core(tmp_path):
    result = run(tmp_path, "-c", MINIMAL.with_name("paperknife.toml"))
    assert (result.code, set(result.outcomes().values())) == (0, {"pass"}), result.output
    assert "Effects only" in result.output


def test_a_candidate_that_never_looks_up_grants_is_not_tested_for_revocation(tmp_path):
    candidate(tmp_path, minimal_with(("if wanted not in", "if False and wanted not in")))
    result = run(tmp_path, "-k", "RECORD-3 or honest_release")
    assert (result.code, result.outcomes()["RECORD-3"]) == (3, "not-tested")


@pytest.mark.parametrize(
    ("name", "code", "shown"), [("ThreeMethods", 0, "PASS"), ("Raises", 3, "KeyError('slip')")]
)
def test_a_python_driver_stands_between(tmp_path, name, code, shown):
    folder = tmp_path / "a folder"
    folder.mkdir()
    (folder / "driver.py").write_text(DRIVER)
    candidate(folder, minimal_with(), keys=f'driver = "driver.py:{name}"')
    result = run(tmp_path, "-c", folder / "paperknife.toml", "-k", "RECORD-1")
    assert (result.code, shown in result.output) == (code, True), result.output


def test_a_candidate_gets_a_fresh_home_and_only_the_variables_named(tmp_path):
    dump = 'if __name__ == "__main__":\n    json.dump(dict(os.environ), open("env.json", "w"))\n'
    keys = 'workers = 1\npass_env = ["WANTED"]\nenv = { UPLOAD = "${PAPERKNIFE_INTERNAL_URL}/legacy/ $$1" }'
    candidate(tmp_path, minimal_with(('if __name__ == "__main__":\n', dump)), keys=keys)

    assert run(tmp_path, *ONE_SCENARIO, env={"TWINE_PASSWORD": "real", "WANTED": "yes"}).code == 0
    seen = json.loads((tmp_path / "env.json").read_text())
    assert (seen["WANTED"], seen["UPLOAD"]) == ("yes", f"{seen['PAPERKNIFE_INTERNAL_URL']}/legacy/ $1")
    assert "TWINE_PASSWORD" not in seen
    assert seen["HOME"] != os.environ.get("HOME")


def test_a_candidate_that_is_already_running_is_judged_and_left_running(tmp_path):
    reserved = {name: reserve_port() for name in ("broker", "internal", "public", "artifacts", "directory")}
    ports = {name: reservation.getsockname()[1] for name, reservation in reserved.items()}
    own, tokens = (
        ports.pop("broker"),
        {"internal": "fixed-internal-token", "directory": "fixed-directory-token"},
    )
    variables = {"HOST": "127.0.0.1", "PORT": own, "STATE_DIR": tmp_path}
    variables |= {f"{name.upper()}_URL": f"http://127.0.0.1:{port}" for name, port in ports.items()}
    variables |= {f"{name.upper()}_TOKEN": token for name, token in tokens.items()}
    (tmp_path / "paperknife.toml").write_text(
        f'profiles = ["core"]\n[candidate]\nurl = "http://127.0.0.1:{own}"\n'
        "[assume]\nretry_horizon = 0\npoll_interval = 0.05\n[limits]\nbursts = 5\n"
        "[world.ports]\n" + "".join(f"{name} = {port}\n" for name, port in ports.items())
        + "[world.tokens]\n" + "".join(f'{name} = "{token}"\n' for name, token in tokens.items())
    )  # fmt: skip
    environment = {f"PAPERKNIFE_{name}": str(value) for name, value in variables.items()}
    with subprocess.Popen([sys.executable, MINIMAL], env=environment, stderr=subprocess.DEVNULL) as broker:
        try:
            result = run(tmp_path)
            assert (result.code, broker.poll()) == (0, None), result.output
            assert "could not be restarted" in result.output
        finally:
            broker.kill()
            for reservation in reserved.values():
                reservation.close()


def test_a_users_own_secret_reaches_no_output_in_any_form(tmp_path):
    secret = 'correct "horse" battery'
    login = base64.b64encode(f"user:{secret}".encode()).decode()
    leak = f'raise Refusal(os.environ["DB_PASSWORD"] + " Basic {login}")'
    source = minimal_with(('    check_grant(caller["sub"], review)', f"    {leak}"))
    candidate(
        tmp_path,
        f'import os; print(os.environ["DB_PASSWORD"], flush=True)\n{source}',
        keys='pass_env = ["DB_PASSWORD"]',
    )
    result = run(tmp_path, env={"DB_PASSWORD": secret})
    texts = [result.output, *(path.read_text() for path in result.folder.iterdir())]
    assert "<secret:env/DB_PASSWORD>" in result.output
    assert not [text for text in texts if "horse" in text or login[8:] in text]
