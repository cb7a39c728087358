"""The hooks of a pytest session that has scenarios."""

import os
import re
from collections.abc import Generator

import pytest

from paperknife.checks.context import Context
from paperknife.checks.run import requirements_of
from paperknife.checks.scenario import Judgement, judge_scenario
from paperknife.checks.waivers import in_force, today
from paperknife.errors import INTERRUPTED, STOPPED_EARLY, ConfigError
from paperknife.fixtures import SCENE
from paperknife.history.header import Planned
from paperknife.history.saved import History
from paperknife.marks import Scenario, scenario_of
from paperknife.plugin import CONCLUSION, out_folder
from paperknife.report.files import clear_outputs
from paperknife.report.findings import findings
from paperknife.report.text import finding_lines, inert
from paperknife.requirements import required_by
from paperknife.running.conclusion import Conclusion
from paperknife.running.fingerprints import identity_of
from paperknife.running.header import header_for
from paperknife.running.options import JOB, job_of
from paperknife.running.parallel import hand_over, worker_name
from paperknife.running.signals import interrupt_on_termination
from paperknife.running.suite import collected_in_full, suite_folder
from paperknife.stage.session import Session

OUTCOME_PROPERTY = "paperknife_outcome"
_REQUIREMENT_ID = re.compile(r"(?<![\w\[-])[A-Za-z]+-[0-9]+(?![\w:-])")


class ScenarioRun:
    def __init__(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        """Narrows `items` to the chosen profiles, before pytest applies `-k`."""
        try:
            if not config.getoption("collectonly"):
                clear_outputs(out_folder(config))
            self._job = job_of(config)
            self._header = header_for(self._job)
            out = out_folder(config).resolve()
            for name in self._job.files:
                if out.is_relative_to((self._job.folder / name).resolve()):
                    raise ConfigError(f"files: `{name}` holds the report folder; name another with --out")
        except ConfigError as problem:
            pytest.exit(str(problem), returncode=2)
        self._config = config
        self._complete = collected_in_full(config, items, self._job.scenario_paths)
        self._scenarios: dict[pytest.Item, Scenario] = {}
        self._session: Session | None = None
        required, kept = {*required_by(self._job.profiles), *self._job.config.requirements}, []
        for item in items:
            scenario = scenario_of(item)
            if JOB in config.stash and scenario is None:
                pytest.exit(
                    f"{item.path.name}: {item.name} covers nothing; mark it with @covers(...)", returncode=2
                )
            if scenario and (unknown := set(scenario.requirements) - set(self._header.rows)):
                fix = "see `paperknife list`, or add it under [requirements]"
                pytest.exit(
                    f"{item.path.name}: {item.name} covers `{min(unknown)}`, which is no requirement; {fix}",
                    returncode=2,
                )
            is_beyond = item.get_closest_marker("envelope") and "envelope" not in self._job.profiles
            if scenario and required & set(scenario.requirements) and not is_beyond:
                self._scenarios[item] = scenario
                item.extra_keyword_matches.update(f"{name}:" for name in scenario.requirements)
            if scenario is None or item in self._scenarios:
                kept.append(item)
        config.hook.pytest_deselected(items=[item for item in items if item not in kept])
        items[:] = kept
        self._named = {name.upper() for name in _REQUIREMENT_ID.findall(config.option.keyword)}
        self._broken: set[str] = set()
        # pytest matches substrings, and RECORD-1 must not select RECORD-10.
        config.option.keyword = _REQUIREMENT_ID.sub(r"\g<0>:", config.option.keyword)

    def plan(self, items: list[pytest.Item]) -> None:
        selected = {item: self._scenarios[item] for item in items if item in self._scenarios}
        ids = [scenario.id for scenario in selected.values()]
        if repeated := {name for name in ids if ids.count(name) > 1}:
            pytest.exit(f"two scenarios are named {min(repeated)}; rename one", returncode=2)
        partial = not self._complete or len(selected) < len(self._scenarios)
        self._scenarios = selected
        self._named &= {name for scenario in selected.values() for name in scenario.requirements}
        places = [place.resolve() for place in (suite_folder(), *self._job.scenario_paths)]
        strays = {
            path
            for path in {item.path for item in selected}
            if not any(map(path.resolve().is_relative_to, places))
        }
        plan = [
            Planned(**vars(scenario), command=self._pytest_command(item) if item.path in strays else None)
            for item, scenario in selected.items()
        ]
        self._header = self._header.model_copy(update={"plan": plan, "partial": partial})

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if scenario := self._scenarios.get(item):
            if self._session is None:
                interrupt_on_termination()
                name = worker_name(self._config) or "main"
                self._session = Session(self._job, list(self._scenarios.values()), name)
                self._session.open()
            item.stash[SCENE] = self._session.begin(scenario)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        scenario, session = self._scenarios.get(item), self._session
        if not (scenario and session and (call.when == "call" or (call.when == "setup" and call.excinfo))):
            return (yield)
        episode = session.finish(scenario, call.excinfo.value if call.excinfo else None)
        # The checks word the failure, so pytest need not spend time on a traceback.
        call.excinfo = None
        report = yield
        if episode is None:
            _skip(report, "not run: the run was stopped")
        else:
            required = requirements_of(self._header, [session.log])
            self._show(report, judge_scenario(episode, Context.of(self._header, session.log), required))
        if self._config.getoption("paperknife_fail_fast") and self._has_seen_enough():
            session.stop(STOPPED_EARLY)
            item.session.shouldfail = STOPPED_EARLY
        return report

    def pytest_keyboard_interrupt(self) -> None:
        if self._session:
            self._session.stop(INTERRUPTED)

    def pytest_internalerror(self) -> None:
        if self._session:
            self._session.stop("pytest met an internal error.")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        if self._config.getoption("collectonly") or (self._header.partial and not self._scenarios):
            return
        if self._session:
            self._session.close(self._files_changed)
        history = History(self._header, [self._session.log] if self._session else [])
        if worker_name(self._config):
            hand_over(self._config, history)
        else:
            self._config.stash[CONCLUSION] = Conclusion(out_folder(self._config), history)

    def _pytest_command(self, item: pytest.Item) -> str:
        test = f"{os.path.relpath(item.path)}::{item.nodeid.partition('::')[2]}"
        return self._job.pytest_command(test, f"--paperknife-seed={self._job.seed}")

    def _has_seen_enough(self) -> bool:
        waived = in_force(self._header.waivers, today())
        broken, named = (
            set(filter(self._header.counts, each)) - waived for each in (self._broken, self._named)
        )
        return bool(broken) and named <= broken

    def _files_changed(self) -> bool:
        try:
            return identity_of(self._job) != self._header.identity
        except ConfigError:
            return True

    def _show(self, report: pytest.TestReport, judgement: Judgement) -> None:
        """A provisional outcome: the close may still turn it into a failure."""
        report.user_properties.append((OUTCOME_PROPERTY, [judgement.outcome, judgement.reason]))
        if judgement.outcome == "pass":
            return
        found = [
            finding
            for finding in findings(self._header, [judgement], in_force(self._header.waivers, today()))
            if finding.in_profile
        ]
        self._broken |= {breach.requirement for breach in judgement.breaches if breach.counts}
        text = "\n".join(line for finding in found for line in finding_lines(finding))
        text = text or inert(f"{judgement.outcome}: {judgement.reason}")
        counts = any(map(self._header.counts, judgement.episode.requirements))
        unproven = judgement.outcome == "inconclusive" and counts
        if unproven or any(finding.gates for finding in found):
            report.outcome, report.longrepr = "failed", text
        else:
            _skip(report, text.partition("\n")[0])


def _skip(report: pytest.TestReport, reason: str) -> None:
    report.outcome, report.longrepr = "skipped", (report.location[0], report.location[1] or 0, reason)
