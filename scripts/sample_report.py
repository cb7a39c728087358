"""Takes the README's picture of reports/sample/report.html. It needs Chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1120, "height": 800})
        page.goto(Path("reports/sample/report.html").resolve().as_uri())
        end = page.locator("#controls").bounding_box()
        assert end
        clip = {"x": 0, "y": 0, "width": 1120, "height": end["y"] - 10}
        page.screenshot(path="docs/report.png", full_page=True, clip=clip)  # type: ignore[arg-type]
