import pytest

from support.library import PYTHON_TIME, SQL_TIME, library
from support.runs import ONE_SCENARIO, run

WORLD_CLOCK = 'retry_horizon = 900\nclock = "world"'


def test_an_async_library_with_its_own_accounts_passes_core_from_a_folder_with_spaces(tmp_path):
    library(tmp_path / "my lib", assume=WORLD_CLOCK)
    result = run(tmp_path, "-c", "my lib/paperknife.toml")
    assert (result.code, set(result.outcomes().values())) == (0, {"pass"}), result.output
    assert result.report["candidate"]["start"] == "library"
    [revocation] = [row for row in result.report["requirements"] if row["id"] == "RECORD-3"]
    assert "scope_narrowed_before_dispatch" in revocation["asked"]
    assert "scope_revoked_while_workers_are_dead" in revocation["not_asked"]
    assert "only a driver could set them" in result.output


def test_a_lock_that_the_worker_processes_do_not_share_is_caught(tmp_path):
    claim = ('move(handle, "authorized", "dispatched")', "claim(handle)")
    in_memory = (
        "def load(",
        "used = {}\ndef claim(handle):\n"
        '    move(handle, "authorized", "authorized")\n'
        "    if used.setdefault(handle, mine := object()) is not mine:\n"
        '        raise Refusal("used")\n'
        "def load(",
    )
    library(tmp_path, claim, in_memory)
    result = run(tmp_path, "-k", "RECORD-2")
    assert (result.code, result.outcomes()["RECORD-2"]) == (1, "fail")


@pytest.mark.parametrize(("now", "code"), [(PYTHON_TIME, 0), (SQL_TIME, 3)], ids=["python", "sql"])
def test_the_clock_must_be_seen_to_move_the_library(tmp_path, now, code):
    library(tmp_path, now=now, assume=WORLD_CLOCK)
    result = run(tmp_path, *ONE_SCENARIO)
    assert (result.code, "assume.clock" in result.output) == (code, bool(code)), result.output


def test_a_library_is_never_imported_where_the_users_credentials_are(tmp_path):
    library(tmp_path, ("import broker\n", 'import broker, os\nassert "TWINE_PASSWORD" not in os.environ\n'))
    assert run(tmp_path, *ONE_SCENARIO, env={"TWINE_PASSWORD": "real"}).code == 0


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        (("import broker\n", "import brokr\n"), "No module named 'brokr'"),
        (("return await self.call(broker.execute, by, handle)", "return True"), "`execute` returned True"),
    ],
)
def test_a_broken_driver_gets_no_verdict_and_the_reason(tmp_path, change, shown):
    library(tmp_path, change)
    result = run(tmp_path, *ONE_SCENARIO)
    assert (result.code, shown in result.output) == (3, True), result.output


def test_a_call_that_the_driver_cannot_pass_on_is_not_a_pass(tmp_path):
    guard = (
        "        return await self.call(broker.execute",
        '        if broker.sql("SELECT 1 FROM operations WHERE id = ? AND state = ?", handle, "denied"):\n'
        '            raise __import__("paperknife").Unsupported("nothing to resume")\n'
        "        return await self.call(broker.execute",
    )
    library(tmp_path, guard)
    result = run(tmp_path, "-k", "executed_after_rejection")
    assert (result.code, result.outcomes()["APPROVE-6"]) == (3, "not-tested")
    assert "could not be asked: nothing to resume" in result.output
