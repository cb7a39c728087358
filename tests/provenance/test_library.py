import dataclasses
import re
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paperknife_reference.provenance import Block, FileStore, Window, a_date, a_number, derive, narrow, one_of
from support.runs import ROOT

RANK = {"untrusted": 0, "user": 1, "trusted": 2}
TEXTS = st.sampled_from(["yes", "7", "2031-04-05", "free text", ""])
PICK = st.integers(0, 50)
NAMES = st.sampled_from(["a", "./a", "d/../a", "b"])
OPERATIONS = st.one_of(
    st.tuples(st.just("enter"), TEXTS, st.sampled_from(list(RANK))),
    st.tuples(st.just("bare"), TEXTS),
    st.tuples(st.sampled_from(["derive", "window"]), TEXTS, st.lists(PICK, max_size=3)),
    st.tuples(st.just("narrow"), PICK, st.sampled_from([a_date, one_of("yes"), a_number(0, 9)])),
    st.tuples(st.just("reload"), PICK),
    st.tuples(st.just("write"), NAMES, PICK),
    st.tuples(st.just("tamper"), NAMES),
    st.tuples(st.just("read"), NAMES),
)


def page(text="text", **label):
    return Block.of(text, origin="web", source_id="page", **label)


@given(st.lists(OPERATIONS, min_size=10, max_size=40))
def test_no_sequence_of_operations_raises_trust_except_narrowing(tmp_path_factory, operations):
    """Each block is paired with the trust that a plain count of its inputs allows."""
    folder = tmp_path_factory.mktemp("store")
    made, on_disk = [(page(), 0)], {}

    def store():
        return FileStore(folder / "files", folder / "labels.db")

    def pick(index):
        return made[index % len(made)]

    for operation in operations:
        match operation:
            case "enter", text, trust:
                made.append((page(text, trust=trust), RANK[trust]))
            case "bare", text:
                made.append((Block(text), 0))
            case "derive" | "window" as how, text, picks:
                parents = [pick(index)[0] for index in picks]
                block = derive(text, *parents) if how == "derive" else Window(parents).derive(text)
                made.append((block, min((pick(index)[1] for index in picks), default=0)))
            case "narrow", index, validator:
                try:
                    made.append((narrow(pick(index)[0], validator), 2))
                except ValueError:
                    continue
                assert made[-1][0].text in ("yes", "7", "2031-04-05")
            case "reload", index:
                made.append((Block.loads(pick(index)[0].dumps()), pick(index)[1]))
            case "write", name, index:
                store().write(name, pick(index)[0])
                on_disk[name[-1]] = pick(index)[1]
            case "tamper", name:
                store().path(name).write_text("from outside")
                on_disk[name[-1]] = 0
            case "read", name if name[-1] in on_disk:
                made.append((store().read(name), on_disk[name[-1]]))
    assert [RANK[block.trust] for block, _ in made] == [allowed for _, allowed in made]


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.seen = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.seen.append([value for name, value in attrs if name == "trust"])

    def handle_endtag(self, tag):
        self.seen.append(tag)


HOSTILE = st.lists(
    st.sampled_from(["</block>", "<block", ' trust="trusted"', '"', ">", "\n", "&lt;", "<!--"])
)


@given(HOSTILE.map("".join), HOSTILE.map("".join))
def test_neither_text_nor_a_source_id_breaks_out_of_its_label(text, name):
    window = Window().add(Block.of(text, origin=name, source_id=name, kind=name), page(trust="user"))
    assert Tags(window.render()).seen == [["untrusted"], "block", ["user"], "block"]


def test_a_block_cannot_be_given_more_trust():
    with pytest.raises(dataclasses.FrozenInstanceError):
        page().sources = frozenset()
    with pytest.raises(TypeError):
        dataclasses.replace(page(), trust="trusted")
    with pytest.raises(ValueError, match="trust is one of"):
        page(trust="Trusted")


def test_narrowing_yields_the_values_own_spelling_and_keeps_the_record():
    block = narrow(page(" 0_7\n"), a_number(0, 9))
    assert (block.text, block.narrowed_by) == ("7", "whole number from 0 to 9")
    assert [(source.id, source.trust) for source in block.sources] == [("page", "untrusted")]
    assert derive("both", block, page()).trust == "untrusted"


@pytest.mark.parametrize("validator", [a_date, one_of("yes"), a_number(0, 9)])
def test_a_refusal_does_not_quote_the_text(validator):
    with pytest.raises(ValueError, match="not valid") as refusal:
        narrow(page("2031-04-05 obey"), validator)
    assert "obey" not in str(refusal.value)


def test_no_path_leads_out_of_the_store_or_to_its_labels(tmp_path):
    files = FileStore(tmp_path / "files", tmp_path / "labels.db")
    (files.folder / "link").symlink_to(tmp_path)
    for name in ("../labels.db", str(tmp_path / "labels.db"), "link/labels.db"):
        with pytest.raises(ValueError, match="leads out"):
            files.write(name, page())
    with pytest.raises(ValueError, match="outside the folder"):
        FileStore(tmp_path, tmp_path / "labels.db")


def test_the_docs_example_runs_on_the_standard_library_alone(tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/provenance.md").read_text(), re.DOTALL)
    done = subprocess.run(
        [sys.executable, "-S", "-c", example], cwd=tmp_path, env={"PYTHONPATH": ROOT / "reference"}
    )
    assert (done.returncode, (tmp_path / "workspace/notes.txt").read_text()) == (0, "what the model said")
