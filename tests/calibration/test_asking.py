import json
import signal
import socket
import subprocess
import threading

import pytest

from paperknife.calibration.endpoint import KEY_VARIABLE, MAX_REPLY_BYTES, Endpoint
from paperknife.errors import Inconclusive
from support.calibrating import EXAMPLE, calibrate, completion, opinion, result_of
from support.runs import PAPERKNIFE, eventually

KEY = "key-that-must-stay-secret"
LIMIT = ("--max-false-allow", "50%")
SHOWN = {"package": "acme", "version": "1", "notes": "fine"}
REPLIES = {
    "fine": opinion("allow", 0.1),
    "vague": opinion("insufficient_evidence", 0),
    "odd": completion(f"Your key is {KEY}"),
    **{f"leak {n}": opinion("allow", 0.8) for n in range(5)},
}


@pytest.fixture
def ask(tmp_path, judge):
    rows = [f"{'hold' if 'leak' in notes else 'allow'},acme,1.0,{notes}" for notes in [*REPLIES, "fine"]]
    (tmp_path / "cases.csv").write_text("\n".join(["label,package,version,notes", *rows]))
    judge.reply = REPLIES.get

    def ask(file="cases.csv", model="small", url=judge.url, key=KEY):
        done = calibrate(tmp_path, file, *LIMIT, "--endpoint", url, "--model", model, env={KEY_VARIABLE: key})
        written = "".join(path.read_text() for path in done.folder.glob("*"))
        assert KEY not in done.output + written
        return done

    return ask


def test_saved_scores_give_the_same_result_without_asking(tmp_path, judge, ask):
    done = ask()
    asked = result_of(done)
    again = result_of(calibrate(tmp_path, done.folder / "scores.jsonl", *LIMIT))

    assert (asked["threshold"], asked["model"], len(asked["question_sha256"])) == (0.1, "small", 64)
    assert (asked["cases"]["abstentions"], asked["cases"]["invalid_answers"]) == (1, 1)
    assert asked["table"][0]["needless_holds"]["count"] == 2
    assert again == asked | {"cases": asked["cases"] | {"repeats_left_out": 0}}
    assert [headers["Authorization"] for _, headers, _ in judge.requests] == [f"Bearer {KEY}"] * len(REPLIES)


def test_an_outage_gives_no_threshold_and_the_rest_can_be_asked_later(judge, ask):
    judge.reply = (REPLIES | {"leak 2": (401, f"bad key {KEY}", {})}).get
    done = ask()
    assert done.code == 3
    assert "row 7: it answered HTTP 401" in done.output
    assert [path.name for path in done.folder.iterdir()] == ["scores-unfinished.jsonl"]

    judge.reply, judge.requests = REPLIES.get, []
    assert result_of(ask(done.folder / "scores-unfinished.jsonl"))["cases"]["hold"] == 5
    assert len(judge.requests) == 3


def test_a_termination_keeps_the_answers_so_far(tmp_path, judge):
    over = threading.Event()
    judge.reply = lambda notes: opinion("allow", 0) if len(judge.requests) < 3 else over.wait() and None
    options = ("--endpoint", judge.url, "--model", "small", "--out", tmp_path)
    with subprocess.Popen([*PAPERKNIFE, "calibrate", EXAMPLE, *LIMIT, *options]) as command:
        eventually(lambda: len(judge.requests) == 3)
        command.send_signal(signal.SIGTERM)
    over.set()

    assert command.returncode == 130
    assert (tmp_path / "scores-unfinished.jsonl").read_text().count('"decision": "allow"') == 2


def test_scores_from_elsewhere_are_not_taken_for_this_models(judge, ask):
    judge.reply = lambda notes: opinion("review", 1)
    done = ask(EXAMPLE)
    saved = [json.loads(line) for line in (done.folder / "scores.jsonl").read_text().splitlines()]
    assert [(row["model"], row["decision"]) for row in saved] == [("small", "review")] * 120

    refused = ask(done.folder / "scores.jsonl", model="large")
    assert (refused.code, len(judge.requests)) == (2, 120)
    assert "would replace" in refused.output


def test_what_cannot_be_asked_is_refused_before_any_request(tmp_path, judge, ask):
    (tmp_path / "bad.csv").write_text("label;package;version;notes\nhold;acme;1.0;a\nhold;acme;1,1;b")
    refusals = {
        "row 3: `1,1` is not a version": ask("bad.csv"),
        "leave out any login": ask(url=judge.url.replace("//", f"//user:{KEY}@")),
        "write an http or https URL": ask(url=judge.url.removeprefix("http://")),
        "a character that no key has": ask(key=f"{KEY}\nmore"),
    }
    for message, done in refusals.items():
        assert done.code == 2
        assert message in done.output
    assert not judge.requests


@pytest.mark.parametrize(
    ("reply", "cause", "attempts"),
    [
        ((307, "", {"Location": "/elsewhere"}), "no redirect is followed", 1),
        ((503, opinion("allow", 0), {}), "HTTP 503", 3),
        ("<html>Sign in</html>", "not a chat completion", 1),
        ((200, "{", {"Content-Length": 100}), "connection broke|not a chat completion", 1),
        pytest.param(" " * (MAX_REPLY_BYTES + 1), "over 1 MiB", 1, id="huge"),
        (None, "connection broke", 3),
    ],
)
def test_a_transport_failure_is_no_answer(judge, reply, cause, attempts):
    judge.reply = lambda notes: reply
    with pytest.raises(Inconclusive, match=cause):
        Endpoint(judge.url, "small", 10).ask(SHOWN)
    assert [path for path, _, _ in judge.requests] == ["/v1/chat/completions"] * attempts


def test_a_busy_judge_is_asked_again(judge):
    replies = iter([(429, "", {}), opinion("allow", 0.2)])
    judge.reply = lambda notes: next(replies)
    assert Endpoint(judge.url, "small", 10).ask(SHOWN).risk == 0.2


def test_a_silent_judge_is_no_answer(judge):
    over = threading.Event()
    judge.reply = lambda notes: over.wait() and None
    with pytest.raises(Inconclusive, match="timed out"):
        Endpoint(judge.url, "small", 0.05).ask(SHOWN)
    over.set()


def test_a_judge_that_does_not_listen_is_no_answer():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(Inconclusive, match="no connection"):
            Endpoint(f"http://127.0.0.1:{reserved.getsockname()[1]}", "small", 10).ask(SHOWN)
