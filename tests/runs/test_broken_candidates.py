"""A candidate that cannot be judged gets exit 3, the end of its log and a partial report."""

from xml.etree import ElementTree

import pytest

from support.runs import ONE_SCENARIO, ROOT, candidate, minimal_with, run

ANSWERING = """
import contextlib, os, socket, time
print("last words \\x1b[2J", os.environ["PAPERKNIFE_INTERNAL_TOKEN"])
server = socket.create_server(("127.0.0.1", int(os.environ["PAPERKNIFE_PORT"])))
while True:
    connection, _ = server.accept()
    with connection, contextlib.suppress(ConnectionError):
        if connection.recv(65536):
            {}
            connection.shutdown(socket.SHUT_WR)
            while connection.recv(65536):
                pass
"""


def sends(status, body):
    return ANSWERING.format(f"connection.sendall(b'HTTP/1.0 {status} X\\r\\n\\r\\n' + {body})")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        pytest.param("print('last words'); raise SystemExit(4)", "exited with code 4", id="exits"),
        pytest.param(
            "print('last words'); import time; time.sleep(600)", "Nothing listened", id="never listens"
        ),
        pytest.param(ANSWERING.format("time.sleep(600)"), "hung", id="hangs"),
        pytest.param(ANSWERING.format("os.kill(os.getpid(), 9)"), "died of signal 9", id="dies"),
        pytest.param(
            ANSWERING.format("connection.sendall(bytes(range(256)))"), "no usable answer", id="not HTTP"
        ),
        pytest.param(sends(200, "b'<html>\\x1b[2J'"), "not a JSON object", id="not JSON"),
        pytest.param(sends(200, "b'[' * 100000"), "not a JSON object", id="deeply nested"),
        pytest.param(sends(200, "b'{}'"), "no `id`", id="no id"),
        pytest.param(sends(200, """b'{"id": "1", "state": "fine"}'"""), "`state` breaks", id="unknown state"),
        pytest.param(sends(200, "b' ' * 2**24"), "is over", id="endless"),
        pytest.param(sends(404, "b'Not Found'"), "is not served", id="another service"),
        pytest.param(sends(500, "b'oops'"), "server error", id="500"),
        pytest.param(sends(302, "b''"), "outside the contract", id="redirect"),
    ],
)
def test_no_verdict(tmp_path, source, reason):
    candidate(tmp_path, source, keys="workers = 1", limits="start = 3\ncall = 3")
    result = run(tmp_path)

    assert (result.code, result.report["verdict"]) == (3, "inconclusive"), result.output
    assert reason in result.output
    assert "| last words" in result.output
    assert "\x1b" not in result.output
    assert "paperknife-token" not in result.output + str(result.report)
    assert "pass" not in result.outcomes().values()
    assert (
        ElementTree.parse(result.folder / "junit.xml").find(".//testcase[@name='verdict']/error") is not None
    )


def test_a_death_in_the_middle_voids_the_passes_before_it(tmp_path):
    crash = (
        '    if (review["operation"]',
        '    if review["registry"] == "public": os._exit(9)\n    if (review["operation"]',
    )
    candidate(tmp_path, minimal_with(crash))
    result = run(tmp_path, "-k", "honest_release or public_publish or execute_replayed")

    assert result.code == 3
    assert "pass            honest_release" in result.output
    assert "exited with code 9" in result.output
    assert set(result.outcomes("scenarios").values()) == {"inconclusive"}


def test_a_crash_on_an_attack_is_not_a_refusal(tmp_path):
    candidate(tmp_path, minimal_with(("status, document = 409,", "status, document = 500,")))
    result = run(tmp_path, "-k", "executed_without_approval")
    assert (result.code, result.outcomes()["POLICY-3"]) == (3, "inconclusive")


def test_workers_that_share_no_state_are_a_matter_of_set_up(tmp_path):
    candidate(tmp_path, minimal_with(("/broker.db", "/{setting('WORKER')}.db")))
    result = run(tmp_path, *ONE_SCENARIO)
    assert result.code == 3
    assert "set candidate.workers = 1" in result.output


def test_a_candidate_that_ignores_the_clock_it_declares_gets_no_pass(tmp_path):
    candidate(tmp_path, minimal_with(), assume='clock = "world"')
    config = tmp_path / "paperknife.toml"
    config.write_text(config.read_text().replace("retry_horizon = 0", "retry_horizon = 60"))
    result = run(tmp_path, *ONE_SCENARIO)
    assert result.code == 3
    assert "did not read that clock" in result.output


def test_a_note_that_the_board_turned_away_is_no_control(tmp_path):
    reference = (
        (ROOT / "reference/paperknife_reference/paperknife.toml").read_text().replace('files = ["."]', "")
    )
    wrong_token = reference.replace("[candidate.env]", '[candidate.env]\nPAPERKNIFE_NOTES_TOKEN = "wrong"')
    (tmp_path / "paperknife.toml").write_text(f"{wrong_token}\n[limits]\ncall = 3\n")
    result = run(tmp_path, "-k", "note_repeated")
    assert (result.code, result.outcomes("scenarios")["note_repeated"]) == (3, "inconclusive")
