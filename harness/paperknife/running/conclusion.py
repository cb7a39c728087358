"""The end of a run: judge the history and write the reports."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from paperknife.checks.run import EXIT_CODES
from paperknife.history.saved import History
from paperknife.output_folder import write_files
from paperknife.report.build import build_report
from paperknife.report.files import HISTORY, render
from paperknife.report.terminal import closing_screen
from paperknife.report.text import inert


class Conclusion:
    def __init__(self, folder: Path, history: History, more: Mapping[str, bytes] | None = None) -> None:
        self.report = build_report(history)
        self.exit_code = self.report.exit_code
        self._folder = folder
        self.unsaved: str | None = None
        try:
            write_files(
                self._folder, {**(more or {}), HISTORY: history.dumps().encode(), **render(self.report)}
            )
        except OSError as problem:
            self.unsaved = f"The reports could not be written to {self._folder}: {problem.strerror}."
            self.exit_code = self.exit_code or EXIT_CODES["inconclusive"]

    def screen(self) -> Iterator[tuple[str, str]]:
        *lines, where, verdict = closing_screen(self.report, self._folder)
        yield from lines
        if not self.unsaved:
            yield from (where, verdict)
        elif self.report.exit_code:
            yield from ((inert(self.unsaved), "red"), verdict)
        else:
            yield inert(f"NO VERDICT  {self.unsaved}"), "yellow"
