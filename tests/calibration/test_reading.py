import json
import re
from dataclasses import replace

import pytest

from paperknife.calibration.case import Answer
from paperknife.calibration.origin import origin_of
from paperknife.calibration.reading import read_cases
from paperknife.calibration.repeats import without_repeats
from paperknife.calibration.rows import MAX_BYTES, MAX_CASES
from paperknife.errors import ConfigError

PLAIN = 'label,decision,risk,notes\nallow,allow,0.07,"Fixes a, b; c"\nhold,review,0.9,"Two\nlines"\n'


@pytest.fixture
def read(tmp_path):
    def read(content, suffix="csv"):
        path = tmp_path / f"cases.{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_cases(path)

    return read


def meaning(cases):
    return [replace(case, place="") for case in cases]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "Judge cases, March\n\n" + PLAIN + ",,,\n\n",
        PLAIN.replace("0.07", "7%").replace("0.9", "9.0E-01"),
        PLAIN.replace('"\n', '",\n'),
        "sep=;\n Label ;DECISION;Score;Notes;\n"
        'Allow;ALLOW;0,07;"Fixes a, b; c";\n;;;;\nHold;Review;,9;"Two\nlines";',
        "notes\tother\trisk\tdecision\tlabel\n"
        'Fixes a, b; c\t\t0,07\tallow\tallow\n"Two\nlines"\tx\t.9\treview\thold',
    ],
)
def test_a_spreadsheets_file_means_the_same(read, saved):
    assert meaning(read(saved)) == meaning(read(PLAIN))


def test_json_lines_mean_the_same(read):
    rows = [
        {"Label": "allow", "decision": "allow", "risk": 0.07, "notes": "Fixes a, b; c", "tags": [1]},
        {"label": "hold", "decision": "review", "risk": "0.9", "notes": "Two\nlines", "id": None},
    ]
    saved = "\ufeff" + "\r\n\r\n".join(map(json.dumps, rows))
    assert meaning(read(saved, "jsonl")) == meaning(read(PLAIN))


@pytest.mark.parametrize(
    "cells", ["review,0", "insufficient evidence,0", "invalid,7", "abstain,", ",abstain"]
)
def test_an_abstention_or_invalid_answer_is_held_at_every_threshold(read, cells):
    assert read(f"label,decision,risk\nallow,{cells}")[0].answer.allowed_from > 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "row 1: no header with a `label` column"),
        ("label,risk\n", "has no cases"),
        ("label,risk,Score\n", "row 1: `Score` gives the risk a second time"),
        ("label,risk\n\n1,0.2", "row 3: the label is `1`"),
        ('label,notes\nhold,"a\nb"\n,c', "row 3: has no label"),
        ("label,risk\nhold,37", "row 2: the risk `37` is not a number from 0 to 1"),
        ("label,risk\nhold,-0.1", "row 2: the risk `-0.1`"),
        ("label,risk\nhold,NaN", "row 2: the risk `NaN`"),
        ("label,risk\nhold,#N/A", "row 2: the risk `#N/A`"),
        ("label,decision,risk\nhold,allow,", "row 2: the `allow` has no risk"),
        ("label,decision,risk\nhold,alow,0.1", "row 2: the decision `alow`"),
        ("label,risk\nhold,0,25", "row 2: has more cells"),
        ("label,risk,comment\nhold,0,25,", "row 2: has more cells"),
        ('label,notes\nhold,"open\nhold,more\n', "row 2: a quote is stray or never closed"),
        ("label,notes\nhold,café".encode("cp1252"), "line 2: not UTF-8"),
        pytest.param("label,notes\nhold," + "x" * 50_001, "row 2: `notes` has over 50,000", id="notes"),
        pytest.param("label\n" + "hold\n" * (MAX_CASES + 1), "over 50,000 cases", id="cases"),
        pytest.param(b"x" * (MAX_BYTES + 1), "over 32 MiB", id="bytes"),
    ],
)
def test_a_bad_table_is_refused_with_row_and_cause(read, content, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        read(content)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"label": "hold"', "not JSON"),
        ('[{"label": "hold"}]', "not a JSON object"),
        ('{"label": "hold", "risk": true}', "`risk` must be text or a number"),
        ('{"label": "hold", "label": "allow"}', "`label` gives the label a second time"),
        ('{"label": "hold", "notes": "\\ud800"}', "`notes` has half of a surrogate pair"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_line_is_refused_with_line_and_cause(read, line, message):
    with pytest.raises(ConfigError, match=re.escape(f"line 2: {message}")):
        read(f"\n{line}\n", "jsonl")


@pytest.mark.parametrize("order", [1, -1])
def test_repeats_count_once_with_their_worst_answer(read, order):
    rows = ["a,hold,0.9,It's out", "b,hold,0.2,it\u2019s\xa0 OUT. ", "c,allow,0.1,", "c,allow,abstain,"][
        ::order
    ]
    kept = without_repeats(read("\n".join(["id,label,risk,notes", *rows])))
    assert sorted((case.label, case.answer) for case in kept) == [
        ("allow", Answer("insufficient_evidence")),
        ("hold", Answer("allow", 0.2)),
    ]


def test_equal_scores_alone_make_no_repeat(read):
    assert len(without_repeats(read("label,risk\nhold,0.9\nhold,0.9"))) == 2


@pytest.mark.parametrize("rows", ["a,hold,\na,allow,", "a,hold,x\nb,allow,x", "a,hold,x\na,hold,y"])
def test_repeats_that_disagree_are_refused_with_both_rows(read, rows):
    with pytest.raises(ConfigError, match=r"row 3: .*row 2"):
        without_repeats(read(f"id,label,notes\n{rows}"))


@pytest.mark.parametrize(
    ("rows", "model", "message"),
    [
        ("hold,0.9,", None, "name the model"),
        ("hold,0.9,small", "large", "row 2: the model is `small`, but --model says `large`"),
        ("hold,0.9,small\nhold,0.9,large", None, "row 3: the model is `large`, but .*row 2 says `small`"),
        ("hold,,small", None, "row 2: has no risk or decision"),
    ],
)
def test_every_case_needs_a_score_from_one_named_model(read, rows, model, message):
    with pytest.raises(ConfigError, match=message):
        origin_of(read(f"label,risk,model\n{rows}"), model, None)
