"""What a candidate or a scenario wrote stays text. The page has its own test, in a browser."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from junitparser import JUnitXml
from markdown_it import MarkdownIt

from paperknife.report.comparison import Comparison
from paperknife.report.markdown import plain
from paperknife.report.terminal import closing_screen

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def inline_kinds(source):
    return {child.type for token in MARKDOWN.parse(source) for child in token.children or []}


@pytest.mark.parametrize("name", ["junit.xml", "report.html", "report.sarif", "summary.md", "oscal.json"])
def test_no_file_has_a_control_character_or_an_endless_string(hostile_folder, name):
    text = (hostile_folder / name).read_text()
    assert "window.ran" in text
    assert text.replace("\n", "").replace("\xa0", "").isprintable()
    assert "long" * 600 not in text


def test_junit_still_parses(hostile_folder):
    [suite] = JUnitXml.fromfile(str(hostile_folder / "junit.xml"))
    assert suite.name.startswith("<script>")
    assert suite.failures == 2


def test_markdown_gains_no_markup(hostile, hostile_folder, hostile_text):
    comparison = Comparison([(hostile_text, hostile)] * 2).markdown().decode()
    for source in ((hostile_folder / "summary.md").read_text(), comparison):
        tokens = MARKDOWN.parse(source)
        assert inline_kinds(source) == {"text", "code_inline"}
        assert [token.tag for token in tokens if token.type == "heading_open"].count("h1") == 1
        assert "html_block" not in {token.type for token in tokens}


@given(st.text("a `*_[]()<>!#&|~\\:/@-+=1.\n", min_size=1))
def test_any_text_is_one_plain_list_item(text):
    tokens = MARKDOWN.parse(f"- {plain('x' + text)}")
    assert [token.type for token in tokens[:4]] == [
        "bullet_list_open",
        "list_item_open",
        "paragraph_open",
        "inline",
    ]
    assert len(tokens) == 7
    assert {child.type for child in tokens[3].children} <= {"text", "code_inline"}


def test_sarif_messages_gain_no_link_or_placeholder(hostile_folder):
    results = json.loads((hostile_folder / "report.sarif").read_text())["runs"][0]["results"]
    assert len(results) >= 3
    for result in results:
        assert not re.search(r"[][{}]", re.sub(r"\\.|{{|}}", "", result["message"]["text"]))


def test_the_terminal_gets_no_escape_and_a_ci_log_no_command_but_ours(hostile, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    lines = [line for line, _ in closing_screen(hostile, Path())]
    assert all(line.isprintable() and len(line) < 1000 for line in lines)
    commands = [line for line in lines if line.lstrip().startswith("::")]
    assert commands
    assert all(re.match("::(error|warning) title=Paperknife::", line) for line in commands)
