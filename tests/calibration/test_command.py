import csv
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from support.calibrating import EXAMPLE, calibrate, result_of
from support.runs import ROOT


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "reports" / "calibration" / "calibration.json"
    path.parent.mkdir(parents=True)
    path.write_text('{"format_version": 1}')
    return path


def test_the_example_gives_what_the_manual_shows(tmp_path):
    done = calibrate(tmp_path, EXAMPLE, "--max-false-allow", "10%")

    result = result_of(done)
    assert (result["format_version"], result["threshold"], result["confidence"]) == (1, 0.3, 0.95)
    assert (result["model"], result["labelled_by"]) == ("invented-scores", ["model-labelled"])
    row = next(row for row in result["table"] if row["threshold"] == 0.3)
    assert (row["false_allows"]["count"], row["needless_holds"]["count"]) == (2, 7)
    shown = (ROOT / "docs" / "calibration.md").read_text().split("```text\n")[1].split("```")[0]
    assert set(shown.splitlines()) - {"…"} <= set(done.output.splitlines())


def test_a_spreadsheets_copy_gives_the_same_files(tmp_path):
    header, *rows = csv.reader(EXAMPLE.read_text(encoding="utf-8").splitlines())
    with (tmp_path / "saved.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerows([[name.title() for name in header], [""] * len(header)])
        writer.writerows([*row[:3], row[3].replace(".", ","), *row[4:]] for row in reversed(rows))

    calibrate(tmp_path, EXAMPLE, "--max-false-allow", "0.05", "--out", "plain")
    calibrate(tmp_path, "saved.csv", "--max-false-allow", "5%", "--out", "saved")
    for name in ("calibration.json", "calibration.svg"):
        assert (tmp_path / "saved" / name).read_bytes() == (tmp_path / "plain" / name).read_bytes()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["a,allow,0.1", *["h,hold,0.9"] * 100], "needs at least 59 distinct cases labelled hold"),
        (["a,allow,0.1"], "The file has 0; add 59"),
        ([",hold,0.9"] * 59, "none is labelled allow"),
        (["a,allow,abstain", *[",hold,invalid"] * 59], "The judge allowed none"),
        (["a,allow,0.1", "h,hold,0.1", *[",hold,0.9"] * 59], "needs 93 such cases"),
    ],
)
def test_without_a_threshold_it_says_why_and_leaves_no_result(tmp_path, earlier, rows, message):
    (tmp_path / "cases.csv").write_text("\n".join(["id,label,risk", *rows]))
    done = calibrate(tmp_path, "cases.csv", "--max-false-allow", "5%", "--model", "small")
    assert (done.code, earlier.exists()) == (3, False)
    assert message in done.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([EXAMPLE], "Missing option"),
        ([EXAMPLE, "--max-false-allow", "5"], "a percentage with its % sign"),
        ([EXAMPLE, "--max-false-allow", "0"], "--max-false-allow: `0` is not from"),
        ([EXAMPLE, "--max-false-allow", "5%", "--confidence", "5%"], "--confidence: `5%` is not from 50%"),
        (["--confidense", "99%", EXAMPLE, "--max-false-allow", "5%"], "`--confidense` is not an option"),
        ([EXAMPLE, "--max-false-allow", "5%", "--model", "large"], "the model is `invented-scores`"),
        (["missing.csv", "--max-false-allow", "5%"], "No such file"),
        (["cases.xlsx", "--max-false-allow", "5%"], "save as CSV"),
    ],
)
def test_bad_usage_leaves_no_result(tmp_path, earlier, arguments, message):
    done = calibrate(tmp_path, *arguments)
    assert (done.code, earlier.exists()) == (2, False)
    assert message in done.output


def test_outside_text_stays_text(tmp_path):
    model = "<script>alert(1)</script> $\\frac$ [red] 模型 \x1b[2J"
    rows = [f"label,risk,model\nallow,0.1,{model}", *["hold,0.9"] * 5]
    (tmp_path / "cases.csv").write_text("\n".join(rows), encoding="utf-8")
    done = calibrate(tmp_path, "cases.csv", "--max-false-allow", "50%")

    assert result_of(done)["model"] == model
    shown = model.replace("\x1b", "\\x1b")
    assert shown in done.output
    assert "Warning" not in done.output
    assert shown in "".join(ElementTree.parse(done.folder / "calibration.svg").getroot().itertext())


def test_a_long_table_is_thinned_on_the_terminal_only(tmp_path):
    rows = [f"hold,{(500 + n) / 1000}\nallow,{n / 1000}" for n in range(500)]
    (tmp_path / "cases.csv").write_text("\n".join(["label,risk", *rows]))
    done = calibrate(tmp_path, "cases.csv", "--max-false-allow", "5%", "--model", "small")

    assert len(result_of(done)["table"]) == 1000
    assert len(done.output.splitlines()) < 50
    assert "<- chosen" in done.output
    assert "not checked for repeats: 1000" in done.output


def test_other_commands_load_neither_scipy_nor_matplotlib():
    program = "import sys, paperknife.cli; print({'numpy', 'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
