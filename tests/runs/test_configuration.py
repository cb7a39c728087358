import pytest

from paperknife.candidate_options import Options, make_job
from paperknife.errors import ConfigError
from support.runs import run

GOOD = '[candidate]\ncommand = ["sh", "broker.sh"]\n[assume]\nretry_horizon = 0\n'
URL = GOOD.replace('command = ["sh", "broker.sh"]', 'url = "http://127.0.0.1:8000"')


def job_from(tmp_path, content):
    path = tmp_path / "paperknife.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return make_job(Options(config=path, seed=1))


def with_key(line):
    return GOOD.replace("[assume]", f"{line}\n[assume]")


@pytest.mark.parametrize(
    ("content", "key", "fix"),
    [
        ("", "candidate", "add a [candidate] table"),
        ("[candidate", "not valid TOML", "line 1|end of document"),
        (GOOD.encode("utf-16"), "not UTF-8", "save it as UTF-8"),
        (GOOD.replace("command", "comand"), "candidate.comand", "did you mean `command`?"),
        (GOOD.replace("retry_horizon = 0", ""), "assume.retry_horizon", "longest lease or retry delay"),
        (GOOD + "workers = 2", "assume.workers", "move it under [candidate]"),
        (GOOD + 'profiles = ["core"]', "assume.profiles", "move it above the first table"),
        (GOOD + 'duplicates = "replace"', "assume.duplicates", "'overwrite', 'reject'"),
        (GOOD.replace("= 0", '= "5m"'), "assume.retry_horizon", "should be a valid number"),
        (GOOD.replace("= 0", "= 600"), "assume.retry_horizon", 'set clock = "world"'),
        (GOOD.replace("= 0", "= nan"), "assume.retry_horizon", "should be"),
        (GOOD.replace('"sh"', '"no-such-program"'), "candidate.command", "give one on PATH"),
        (GOOD.replace("broker.sh", "${PORT}"), "candidate.command", "PAPERKNIFE_PORT"),
        (with_key("workers = 0"), "candidate.workers", "greater than or equal to 1"),
        (with_key('url = "http://127.0.0.1:1"'), "candidate", "exactly one of"),
        (with_key('driver = "missing.py:Driver"'), "candidate.driver", "a file that exists"),
        (with_key('pass_env = ["NOT_SET_ANYWHERE"]'), "candidate.pass_env", "set it, or remove it"),
        (with_key("env = { PORT = 1 }"), "candidate.env.PORT", "should be a valid string"),
        (with_key('dockerfile = "Dockerfile"'), "candidate.dockerfile", "there is no file"),
        (
            GOOD + '[candidate.services.db]\nimage = "x"\nport = 1',
            "candidate.services.db",
            "needs containers",
        ),
        (
            GOOD + '[candidate.services.db]\nrole = "store"',
            "candidate.services.db",
            "`command` and `address`",
        ),
        (
            GOOD + '[candidate.services.db]\naddress = "db.invalid:1"',
            "candidate.services.db.address",
            "this machine",
        ),
        (GOOD + '[registry]\naddress = "index.invalid:443"', "registry.address", "this machine"),
        (GOOD + 'duplicates = "keyed"\n[registry]\naddress = "localhost:1"', "assume.duplicates", "one mode"),
        (with_key('env = { A = "${PAPERKNIFE_SERVICE_DB_PORT}" }'), "candidate.services", "no service gives"),
        (GOOD.replace('"sh"', '"MODE=x"'), "candidate.command", "candidate.env"),
        ('scenarios = "mine"\n' + GOOD, "scenarios", "there is no mine"),
        (GOOD + '[requirements.RECORD-12]\ntext = "x"', "requirements.RECORD-12", "choose another"),
        (GOOD + '[requirements.acme]\ntext = "x"', "requirements.acme", "such as ACME-1"),
        (GOOD + '[requirements.ACME-1]\ntxt = "x"', "requirements.ACME-1.txt", "did you mean `text`?"),
        (GOOD + '[candidate.services.db]\nimag = "x"', "candidate.services.db.imag", "did you mean `image`?"),
        (URL, "world.ports.internal", "give the port"),
        (URL.replace("127.0.0.1", "broker.invalid"), "candidate.url", "this machine only"),
        (URL.replace("127.0.0.1:8000", "127.0.0.1:1@broker.invalid"), "candidate.url", "this machine only"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_fix(tmp_path, content, key, fix):
    with pytest.raises(ConfigError) as raised:
        job_from(tmp_path, content)
    message = str(raised.value)
    assert message.startswith(f"{tmp_path / 'paperknife.toml'}: {key}")
    assert any(option in message for option in fix.split("|"))


@pytest.mark.parametrize(
    "content",
    [
        GOOD.encode("utf-8-sig"),
        GOOD.replace("\n", "\r\n"),
        GOOD.replace('["sh", "broker.sh"]', '"sh broker.sh"'),
    ],
    ids=["BOM", "CRLF", "command as one string"],
)
def test_a_file_reads_the_same_as_people_save_it(tmp_path, content):
    assert job_from(tmp_path, content) == job_from(tmp_path, GOOD)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "paperknife.toml: no such file"),
        (["--fault", "late-retri"], "did you mean `late-retry`?"),
        (["--reference", "-c", "x.toml"], "choose one candidate"),
        (["--reference", "-k", "nothing_is_called_this"], "no scenario"),
        (["--reference", "-k", "and and"], "Wrong expression"),
        (["--reference", "--profile", "all"], "choose from core, envelope"),
        (["other.toml"], "name a configuration with -c"),
        (["--reference", "--profile", "core", "-k", "RECORD-9"], "add --profile envelope"),
        (["--reference", "--out", "/dev/null/x"], "cannot write reports"),
    ],
)
def test_bad_usage_exits_2(tmp_path, arguments, message):
    result = run(tmp_path, *arguments)
    assert (result.code, result.output.count(message)) == (2, 1), result.output


def test_a_run_that_fails_to_start_leaves_no_earlier_pass(tmp_path):
    earlier = tmp_path / "reports" / "latest" / "report.json"
    earlier.parent.mkdir(parents=True)
    earlier.write_text('{"verdict": "pass"}')
    assert run(tmp_path).code == 2
    assert not earlier.exists()
