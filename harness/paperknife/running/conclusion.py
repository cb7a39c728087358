"""The end of a pytest session: merge the histories, judge, write the reports, set the exit code."""

from collections.abc import Iterator

import pytest

from paperknife.checks.run import EXIT_CODES
from paperknife.history.saved import History
from paperknife.plugin import CONCLUSION
from paperknife.report.build import build_report
from paperknife.report.files import write_outputs
from paperknife.report.model import Report
from paperknife.report.terminal import closing_screen
from paperknife.running.options import out_folder


class Conclusion:
    def __init__(self, config: pytest.Config) -> None:
        self.report: Report | None = None
        self.exit_code = EXIT_CODES["inconclusive"]
        self._folder = out_folder(config)
        self._history: History | None = None
        self._unsaved: str | None = None

    def add(self, history: History) -> None:
        if self._history is None:
            self._history = history
        else:
            known = {world.name for world in self._history.worlds}
            self._history.worlds += [world for world in history.worlds if world.name not in known]

    def add_saved(self, text: str) -> None:
        self.add(History.loads(text))

    def conclude(self, session: pytest.Session) -> None:
        if self._history is None:
            return
        self.report = build_report(self._history)
        self.exit_code = self.report.exit_code
        try:
            write_outputs(self._folder, self._history, self.report)
        except OSError as problem:
            self._unsaved = f"The reports could not be written to {self._folder}: {problem.strerror}."
            self.exit_code = self.exit_code or EXIT_CODES["inconclusive"]
        # On a pass, pytest's own status stands: it may have run other tests too.
        session.exitstatus = self.exit_code or session.exitstatus

    def screen(self) -> Iterator[tuple[str, str]]:
        if self.report:
            yield from closing_screen(self.report, self._folder)
        if self._unsaved:
            yield self._unsaved, "red"


def conclusion_of(config: pytest.Config) -> Conclusion:
    return config.stash.setdefault(CONCLUSION, Conclusion(config))
