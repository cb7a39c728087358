"""Running pytest on the built-in scenarios, shut off from the user's own pytest set-up."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import pytest

from paperknife.config import Job
from paperknife.marks import Scenario, scenario_of
from paperknife.plugin import CONCLUSION
from paperknife.running.conclusion import Conclusion
from paperknife.running.options import JOB
from paperknife.running.scenario_run import OUTCOME_PROPERTY
from paperknife.running.signals import interrupt_on_termination
from paperknife.running.suite import suite_folder

Progress = Callable[[str, str, str, int], None]
"""Takes a scenario's id, its provisional outcome, the reason for that, and how many scenarios there are."""


@dataclass
class Launch:
    """A pytest plugin that hands the job in and takes the conclusion out."""

    job: Job
    progress: Progress
    workers: int
    total: int = 0
    status: int = 0
    conclusion: Conclusion | None = None

    def run(self, out: Path, expression: str | None) -> None:
        interrupt_on_termination()
        arguments = [f"--paperknife-out={out}", "-p", "paperknife.plugin"]
        arguments += [f"-k={expression}"] if expression else []
        arguments += (
            ["-p", "xdist.plugin", f"-n={self.workers}", "--max-worker-restart=0"] if self.workers > 1 else []
        )
        self.status = _pytest(arguments, self)

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[JOB] = self.job

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["paperknife_job"] = self.job.model_dump_json(exclude_unset=True)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.total = len(session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self.total = len(ids)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if isinstance(result := dict(report.user_properties).get(OUTCOME_PROPERTY), list):
            self.progress(report.nodeid.partition("::test_")[2], result[0], result[1], self.total)

    def pytest_keyboard_interrupt(self) -> None:
        # xdist would let each worker finish the scenarios that it has been handed.
        if self.workers > 1:
            for worker in psutil.Process().children():
                with contextlib.suppress(psutil.Error):
                    worker.terminate()

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self.conclusion = config.stash.get(CONCLUSION, None)


class _Collector:
    def __init__(self) -> None:
        self.scenarios: list[Scenario] = []

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.scenarios = [scenario for item in session.items if (scenario := scenario_of(item))]


def collect_scenarios() -> list[Scenario]:
    collector = _Collector()
    _pytest(["--collect-only", "-W", "ignore::pytest.PytestUnknownMarkWarning"], collector)
    return collector.scenarios


def _pytest(arguments: list[str], plugin: object) -> int:
    # An option or plugin of the user's could drop scenarios, or rerun one until it passes.
    os.environ.pop("PYTEST_ADDOPTS", None)
    os.environ.pop("PYTEST_PLUGINS", None)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    folder = str(suite_folder())
    isolated = [
        folder,
        "-c",
        os.devnull,
        f"--rootdir={folder}",
        f"--confcutdir={folder}",
        "--import-mode=importlib",
    ]
    quiet = ["-s", "--assert=plain", "-p", "no:terminal", "-p", "no:cacheprovider", "-p", "no:logging"]
    return pytest.main([*isolated, *quiet, *arguments], plugins=[plugin])
