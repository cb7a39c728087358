import pytest

from paperknife.output_folder import write_files
from paperknife.report.files import render
from support.reports import report_of, waiver
from support.runs import run
from support.story import OTHER, Story


@pytest.fixture(scope="session")
def failed_run(tmp_path_factory):
    selection = "swapped_after_approval or execute_replayed"
    return run(tmp_path_factory.mktemp("failed"), "--fault", "approve-by-reference", "-k", selection)


@pytest.fixture(scope="session")
def hostile_text():
    return (
        '<script>window.ran = true</script><img src="https://decoy.invalid/a" onerror="window.ran = true">'
        " ]]> ![x](https://decoy.invalid/b) [y](1) {0} @team | ``` \x00\x1b[2J\x9b\u202e\ufffe"
        "\r\n::error::forged\n# Paperknife: PASS\n" + "long" * 4000
    )


@pytest.fixture(scope="session")
def hostile(hostile_text):
    """A report with that text in every place that a candidate, a scenario or a configuration can fill."""
    story = Story("APPROVE-4 OWN-1", name=hostile_text).approved()
    story.add("remark", actor=hostile_text, text=hostile_text, reported=True)
    story.execute(digest=OTHER, filename=hostile_text)
    story.control()
    story.finish("assertion-failed", hostile_text)
    story.add("log", leaks=[], tail=hostile_text)
    story.add("stopped", reason=hostile_text)
    subject = {"name": hostile_text, "algorithm": "sha256", "digest": OTHER}
    header = {
        "candidate": {
            "name": hostile_text,
            "start": "url",
            "workers": 1,
            "driver": hostile_text,
            "package_tokens": False,
        },
        "selector": ["-c", hostile_text],
        "location": hostile_text[:200],
        "identity": {"kind": "asserted", "subjects": [subject]},
        "configuration": [subject],
        "own_requirements": [{"id": "OWN-1", "profile": "own", "text": hostile_text, "fix": hostile_text}],
        "waivers": [
            waiver(name, reason=hostile_text, owner=hostile_text) for name in ("OWN-1", hostile_text)
        ],
    }
    return report_of(story, header=header, end=False)


@pytest.fixture(scope="session")
def hostile_folder(hostile, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    write_files(folder, render(hostile))
    return folder
