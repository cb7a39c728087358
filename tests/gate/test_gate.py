"""Run, sign, verify."""

import base64
import json
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from google.protobuf.json_format import Parse, ParseDict
from in_toto_attestation.predicates.test_result.v0 import test_result_pb2
from in_toto_attestation.v1 import statement_pb2
from in_toto_attestation.v1.statement import Statement

from paperknife.identity import subject_of
from paperknife.report.files import EVIDENCE
from support.keys import key_pair
from support.runs import MINIMAL, PAPERKNIFE, candidate, minimal_with, run

OUT = "reports/latest"
SHIPPING = ["--file", "broker.py", "--file", "assets"]
NO_RECHECK = ("    check_grant(proposer, review)\n", "")
WAIVER = '[[waivers]]\nrequirement = "RECORD-3"\nreason = "known"\nowner = "team"\nexpires = 2999-01-01\n'


def project(folder, source):
    candidate(folder, source, keys='files = ["broker.py", "assets"]', limits="bursts = 2\nstall = 0.2")
    (folder / "assets").mkdir()
    (folder / "assets" / "policy.txt").write_text("strict")
    key_pair(folder)
    return folder


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("signed"), MINIMAL.read_text())
    result = run(folder, "--sign", "gate.pem")
    assert result.code == 0, result.output
    return folder


@pytest.fixture
def signed(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def verify(folder, *more, shipping=SHIPPING, profile=("--profile", "core")):
    return run(folder, OUT, "--key", "gate.pub", *shipping, *profile, *more, command=[*PAPERKNIFE, "verify"])


def refusal(result):
    assert (result.code, result.output.splitlines()[0]) == (1, "REFUSED"), result.output
    return result.output


def judge_again(folder, *arguments, env=None):
    return run(folder, OUT, *arguments, command=[*PAPERKNIFE, "report"], env=env)


def sign_with_header(folder, **fields):
    path = folder / OUT / "history.jsonl"
    (folder / OUT / "attestation.json").unlink()
    header, _, entries = path.read_text().partition("\n")
    path.write_text(f"{json.dumps(json.loads(header) | fields)}\n{entries}")
    return judge_again(folder, "--sign", "gate.pem")


def test_what_was_judged_may_ship_until_it_is_rebuilt(signed):
    assert verify(signed, "-c", "paperknife.toml").code == 0
    (signed / "broker.py").write_text(minimal_with(NO_RECHECK))
    assert "broker.py is not what was judged" in refusal(verify(signed))


@pytest.mark.parametrize(
    "change",
    [
        lambda assets: (assets / "policy.txt").write_text("lax"),
        lambda assets: (assets / "policy.txt").rename(assets / "other.txt"),
        lambda assets: (assets / ".extra").write_text(""),
    ],
)
def test_any_change_in_a_folder_is_refused(signed, change):
    change(signed / "assets")
    assert "assets is not what was judged" in refusal(verify(signed))


def test_neither_less_nor_more_than_was_judged_may_ship(signed):
    assert "not among what ships: assets" in refusal(verify(signed, shipping=SHIPPING[:2]))
    assert "gate.pub is not what was judged" in refusal(verify(signed, "--file", "gate.pub"))


def test_a_core_run_is_too_weak_by_default(signed):
    assert "envelope is asked for" in refusal(verify(signed, profile=()))


def test_another_configuration_is_refused(signed):
    (signed / "strict.toml").write_text("")
    assert "configuration was not" in refusal(verify(signed, "-c", "strict.toml"))


def test_edited_or_missing_evidence_is_refused(signed):
    for name in EVIDENCE[1:]:
        with (signed / OUT / name).open("a") as file:
            file.write(" ")
    (signed / OUT / EVIDENCE[0]).unlink()
    output = refusal(verify(signed))
    assert all(name in output for name in EVIDENCE)


def test_another_key_and_an_edited_statement_are_refused(signed):
    path = signed / OUT / "attestation.json"
    text = path.read_text()
    envelope = json.loads(text)
    stronger = base64.b64decode(envelope["payload"]).replace(b'"core"', b'"envelope"')
    edits = [{"payload": base64.b64encode(stronger).decode()}, {"signatures": []}]
    for edit in edits:
        path.write_text(json.dumps(envelope | edit))
        assert "did not sign" in refusal(verify(signed))
    path.write_text(text[:-20])
    assert "cut short" in refusal(verify(signed))
    path.write_text(text)
    key_pair(signed)
    assert "did not sign" in refusal(verify(signed))


@pytest.mark.parametrize(("days", "reason"), [(-8, "stale"), (1, "future")])
def test_the_run_must_be_recent_however_new_its_signature(signed, days, reason):
    sign_with_header(signed, started_at=(datetime.now(UTC) + timedelta(days)).isoformat())
    assert reason in refusal(verify(signed))
    assert verify(signed, "--max-age", "9d").code == int(days > 0)


def test_an_asserted_identity_needs_consent(signed):
    subject = {"name": "service", "algorithm": "sha256", "digest": "c" * 64}
    assert (
        "only asserted"
        in sign_with_header(signed, identity={"kind": "asserted", "subjects": [subject]}).output
    )
    digest = ["--digest", f"sha256:{'c' * 64}"]
    assert "only asserted" in refusal(verify(signed, shipping=digest))
    assert verify(signed, "--allow-asserted", shipping=digest).code == 0


def test_a_partial_run_is_never_signed_and_leaves_no_earlier_pass(signed):
    assert sign_with_header(shutil.copytree(signed, signed.with_name("other")), partial=True).code == 2
    assert run(signed, "--sign", "gate.pem", "-k", "LIVE-1").code == 2
    assert list((signed / OUT).iterdir()) == []
    assert "no attestation" in refusal(verify(signed))


def test_a_command_is_not_signed_unless_its_files_are_named(signed):
    candidate(signed, MINIMAL.read_text())
    result = run(signed, "--sign", "gate.pem")
    assert (result.code, "candidate.files" in result.output) == (2, True)


@pytest.mark.parametrize(("ours", "its"), [('["broker.py"]', "[]"), ("[]", '["broker.py"]')])
def test_the_files_of_one_judged_part_do_not_vouch_for_the_other(signed, ours, its):
    candidate(signed, MINIMAL.read_text(), keys=f"files = {ours}")
    with (signed / "paperknife.toml").open("a") as config:
        config.write(f'[assistant]\ncommand = ["true"]\nfiles = {its}\n')
        config.write('[assistant.tools]\nfetch = "fetch"\nannotate = "annotate"\n')
    result = run(signed, "--sign", "gate.pem", "--profile", "core", "--profile", "provenance")
    assert (result.code, "assistant.files" in result.output) == (2, True), result.output


def test_files_that_change_during_the_run_get_no_verdict(tmp_path):
    rewrite = ('if __name__ == "__main__":\n', 'if __name__ == "__main__":\n    open("assets/new", "w")\n')
    result = run(project(tmp_path, minimal_with(rewrite)), "--sign", "gate.pem")
    assert (result.code, "changed during the run" in result.output) == (3, True)
    assert "did not pass" in refusal(verify(tmp_path))


def test_a_failed_run_is_refused_until_it_is_waived(tmp_path):
    project(tmp_path, minimal_with(NO_RECHECK))
    assert run(tmp_path, "--sign", "gate.pem").code == 1
    assert "did not pass" in refusal(verify(tmp_path))

    (tmp_path / "waivers.toml").write_text(WAIVER)
    assert judge_again(tmp_path, "--waivers", "waivers.toml").code == 2, "signed reports must not change"
    waived = judge_again(tmp_path, "--waivers", "waivers.toml", "--sign", "gate.pem")
    assert (waived.code, waived.outcomes()["RECORD-3"]) == (0, "fail")
    assert "PASS WITH WAIVERS" in waived.output
    accepted = verify(tmp_path)
    assert (accepted.code, "RECORD-3 is waived" in accepted.output) == (0, True)
    assert "was waived" in refusal(verify(tmp_path, "--no-waivers"))


@pytest.mark.parametrize(
    "make", [lambda: ec.generate_private_key(ec.SECP256R1()), lambda: rsa.generate_private_key(65537, 2048)]
)
def test_other_kinds_of_key_work_and_may_have_a_passphrase(signed, make):
    key_pair(signed, key=make(), passphrase="open sesame")
    assert judge_again(signed, "--sign", "gate.pem").code == 2
    assert (
        judge_again(signed, "--sign", "gate.pem", env={"PAPERKNIFE_KEY_PASSPHRASE": "open sesame"}).code == 0
    )
    assert verify(signed).code == 0


def test_the_envelope_and_the_statement_follow_their_specifications(signed):
    envelope = json.loads((signed / OUT / "attestation.json").read_text())
    payload, kind = base64.b64decode(envelope["payload"]), b"application/vnd.in-toto+json"
    message = b"DSSEv1 %d %s %d %s" % (len(kind), kind, len(payload), payload)
    key = load_pem_public_key((signed / "gate.pub").read_bytes())
    key.verify(base64.b64decode(envelope["signatures"][0]["sig"]), message)

    Statement.copy_from_pb(Parse(payload, statement_pb2.Statement())).validate()
    predicate = ParseDict(json.loads(payload)["predicate"], test_result_pb2.TestResult())
    assert (predicate.result, "APPROVE-4" in predicate.passed_tests) == ("PASSED", True)


def test_a_folders_digest_is_in_totos(tmp_path):
    for name in ("b", "a/z", "a.b", "A b"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    recipe = "find . -type f | cut -c3- | LC_ALL=C sort | xargs -d '\\n' sha256sum | sha256sum"
    printed = subprocess.run(recipe, shell=True, cwd=tmp_path, capture_output=True, text=True).stdout
    assert subject_of(tmp_path, "folder").digest == printed.split()[0]


def test_an_edited_history_is_not_signed_again(signed):
    with (signed / OUT / "history.jsonl").open("a") as file:
        file.write("\n")
    result = judge_again(signed, "--sign", "gate.pem")
    assert (result.code, "not the history" in result.output) == (2, True)


def test_the_files_must_include_the_script_that_runs(signed):
    candidate(signed, MINIMAL.read_text(), keys='files = ["assets"]')
    result = run(signed, "--sign", "gate.pem")
    assert (result.code, "leaves out broker.py" in result.output) == (2, True)


def test_the_configuration_includes_its_driver(signed):
    def subject(name):
        return subject_of(signed / name, name).model_dump()

    (signed / "driver.py").write_text("first")
    sign_with_header(signed, configuration=[subject("paperknife.toml"), subject("driver.py")])
    assert verify(signed, "-c", "paperknife.toml").code == 0
    (signed / "driver.py").write_text("second")
    assert "was not driver.py" in refusal(verify(signed, "-c", "paperknife.toml"))
