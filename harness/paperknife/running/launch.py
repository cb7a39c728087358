"""Running pytest on the built-in scenarios, shut off from the user's own pytest set-up."""

import contextlib
import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
import pytest

from paperknife.errors import ConfigError
from paperknife.job import Job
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
    faults: list[str] = field(default_factory=list)
    """What is wrong with the user's own scenarios."""

    def run(self, out: Path, expression: str | None, *, fail_fast: bool) -> None:
        interrupt_on_termination()
        arguments = [f"--paperknife-out={out}", "-p", "paperknife.plugin"]
        arguments += [f"-k={expression}"] if expression else []
        arguments += ["--paperknife-fail-fast"] if fail_fast else []
        own = self.job.scenario_paths
        # So that a scenario can import the modules beside it.
        folders = shlex.join(str(path if path.is_dir() else path.parent) for path in own)
        arguments += [*map(str, own), "-o", f"pythonpath={folders}"]
        if own and self.workers > 1:
            # A mistake in them must be found here, where it can be told, and not in a worker.
            _pytest([*arguments, "--collect-only"], self)
        if not self.faults:
            parallel = ["-p", "xdist.plugin", f"-n={self.workers}", "--max-worker-restart=0"]
            self.status = _pytest(arguments + (parallel if self.workers > 1 else []), self)
        if self.faults:
            raise ConfigError(self.faults[0])

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[JOB] = self.job

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["paperknife_job"] = self.job.model_dump_json(exclude_unset=True)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.total = len(session.items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for name in self.job.config.scenarios:
            if not self.faults and not any(
                item.path.is_relative_to((self.job.folder / name).resolve()) for item in items
            ):
                self.faults.append(
                    f"scenarios: {name} has none; a scenario is a test_ function in a test_*.py file"
                )
        if self.faults:
            pytest.exit(self.faults[0], returncode=2)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            errors = [
                line.removeprefix("E").strip()
                for line in report.longreprtext.splitlines()
                if line.startswith("E ")
            ]
            self.faults.append(
                f"scenarios: {Path(report.fspath).name} cannot be loaded: {' '.join(errors[-4:])}"
            )

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self.total = len(ids)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if isinstance(result := dict(report.user_properties).get(OUTCOME_PROPERTY), list):
            self.progress(report.nodeid.partition("::test_")[2], result[0], result[1], self.total)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if isinstance(excinfo.value, pytest.exit.Exception) and excinfo.value.returncode == 2:
            self.faults.append(excinfo.value.msg)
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
        "--noconftest",
        *("-p", "paperknife.fixtures"),
        "--import-mode=importlib",
    ]
    # `unraisableexception` would collect garbage ten times at the end, over the whole history.
    unused = ("terminal", "cacheprovider", "logging", "unraisableexception")
    quiet = ["-s", "--assert=plain", *(f"-pno:{plugin}" for plugin in unused)]
    return pytest.main([*isolated, *quiet, *arguments], plugins=[plugin])
