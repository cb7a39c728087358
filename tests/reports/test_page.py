"""report.html in a real browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from support.tools import program


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser):
    """Opens a report. The test fails if it asks for anything else, or logs an error."""
    pages, complaints = [], []

    def show(folder, **options):
        address, page = (folder / "report.html").as_uri(), browser.new_page(offline=True, **options)
        page.on("request", lambda request: request.url == address or complaints.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto(address)
        pages.append(page)
        return page

    yield show
    for page in pages:
        page.close()
    assert complaints == []


def rows_shown(page):
    return page.locator(".theme details:visible summary b").all_inner_texts()


def test_the_verdict_and_the_gaps_come_first_and_the_violation_is_in_its_lane(show, failed_run):
    page = show(failed_run.folder)
    expect(page.locator("h1")).to_have_text("FAIL approve-by-reference")
    expect(page.locator("header")).to_contain_text("partial run")
    assert page.locator("h2").all_inner_texts() == [
        "What was judged",
        "What was not tested",
        "Requirements",
        "Findings",
        "Controls",
    ]
    expect(page.locator(".violation [data-lane=registry]")).to_contain_text("Violation upload")
    expect(page.locator("[data-lane=faults]:has(.step)")).to_contain_text("artifact rebuilt")
    assert page.locator(".accounts h4").all_inner_texts() == ["Broker said", "Registry saw"]
    expect(page.locator(".finding")).to_contain_text(failed_run.report["findings"][0]["repeat"])


def test_the_keyboard_alone_filters_and_opens_a_row(show, failed_run):
    page = show(failed_run.folder)
    everything = rows_shown(page)
    assert {"APPROVE-4", "RECORD-1"} <= set(everything)
    for _ in range(page.locator("a:visible").count()):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.name") == "outcome":
            break
    page.keyboard.press("ArrowRight")
    assert rows_shown(page) == ["APPROVE-4"]
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#APPROVE-4 li").first).to_be_visible()

    page.pdf()
    assert rows_shown(page) == everything, "paper must hold what was filtered out"
    page.get_by_label("Text").fill("uses an authorization once")
    assert rows_shown(page) == ["RECORD-1"]


def test_it_is_whole_without_scripts(show, failed_run):
    assert rows_shown(show(failed_run.folder, java_script_enabled=False)) == list(failed_run.outcomes())


def test_dark_mode_is_dark_except_on_paper(show, failed_run):
    page = show(failed_run.folder, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 27)")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_phone_never_scrolls_sideways(show, failed_run, hostile_folder):
    for folder in (failed_run.folder, hostile_folder):
        page = show(folder, viewport={"width": 360, "height": 700})
        page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true; })")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_hostile_text_stays_text_even_without_the_content_policy(show, hostile_folder):
    page = show(hostile_folder, bypass_csp=True)
    expect(page.locator("h1")).to_contain_text("<script>window.ran = true</script>")
    expect(page.locator(".caution")).to_contain_text("only asserted")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert page.evaluate("window.ran") is None
