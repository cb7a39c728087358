"""A candidate that floods something meets a stated limit, and a full disk never gives a pass."""

import subprocess

import pytest

from support.runs import ONE_SCENARIO, candidate, minimal_with, run

MAIN = 'if __name__ == "__main__":\n'


def forever(statement):
    loop = f"    import threading\n    def flood():\n        while True: {statement}\n"
    return minimal_with((MAIN, f"{MAIN}{loop}    threading.Thread(target=flood).start()\n"))


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        pytest.param(forever("call('CLOCK', '/now')"), "over 500 requests", id="world"),
        pytest.param(forever("print('x' * 2**20)"), "printed over 64 MiB", id="log"),
    ],
)
def test_a_flood_stops_the_run(tmp_path, source, reason):
    candidate(tmp_path, source, limits="requests = 500")
    result = run(tmp_path)
    assert (result.code, reason in result.output) == (3, True), result.output[-3000:]
    assert "pass" not in result.outcomes().values()


@pytest.mark.parametrize(("depth", "code"), [(60, 0), (65, 3), (199, 3)])
def test_an_answer_nested_too_deep_is_no_answer(tmp_path, depth, code):
    nested = f'"result": json.loads("[" * {depth} + "1" + "]" * {depth})'
    candidate(tmp_path, minimal_with(('"review": review}', f'"review": review, {nested}}}')))
    assert run(tmp_path, *ONE_SCENARIO).code == code


def test_a_credential_early_in_a_long_log_is_still_seen(tmp_path):
    noise = "    print(setting('INTERNAL_TOKEN'), 'x ' * 10 * 2**20)\n"
    candidate(tmp_path, minimal_with((MAIN, MAIN + noise)))
    assert [each["requirement"] for each in run(tmp_path, *ONE_SCENARIO).report["findings"]] == ["EGRESS-2"]


@pytest.fixture
def small_disk(tmp_path):
    def mount(size):
        if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "none", disk]).returncode:
            pytest.skip("mounting a small disk needs root")
        return disk

    disk = tmp_path / "disk"
    disk.mkdir()
    yield mount
    subprocess.run(["umount", "--lazy", disk])


def test_a_full_report_folder_gives_no_pass_and_no_half_of_a_report(tmp_path, small_disk):
    disk = small_disk("64k")
    result = run(tmp_path, "--reference", *ONE_SCENARIO, "--out", disk)
    assert (result.code, "No space left" in result.output, list(disk.iterdir())) == (3, True, [])
    assert "PASS" not in result.output


@pytest.mark.parametrize("size", ["4k", "32k", "160k"])
def test_a_full_temporary_folder_gives_no_verdict(tmp_path, small_disk, size):
    candidate(tmp_path, minimal_with())
    assert run(tmp_path, env={"TMPDIR": str(small_disk(size))}).code == 3
