"""The end of a pytest session: judge the history and write the reports."""

from collections.abc import Iterator

import pytest

from paperknife.checks.run import EXIT_CODES
from paperknife.history.saved import History
from paperknife.plugin import out_folder
from paperknife.report.build import build_report
from paperknife.report.files import HISTORY, render, write_files
from paperknife.report.terminal import closing_screen


class Conclusion:
    def __init__(self, config: pytest.Config, history: History) -> None:
        self.report = build_report(history)
        self.exit_code = self.report.exit_code
        self._folder = out_folder(config)
        self.unsaved: str | None = None
        try:
            write_files(self._folder, {HISTORY: history.dumps().encode(), **render(self.report)})
        except OSError as problem:
            self.unsaved = f"The reports could not be written to {self._folder}: {problem.strerror}."
            self.exit_code = self.exit_code or EXIT_CODES["inconclusive"]

    def screen(self) -> Iterator[tuple[str, str]]:
        yield from closing_screen(self.report, self._folder)
        if self.unsaved:
            yield self.unsaved, "red"
