"""The pytest plugin. It stays idle, and imports next to nothing, until a scenario is collected."""

import secrets
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from paperknife.running.conclusion import Conclusion

SEED = pytest.StashKey[int]()
CONCLUSION: "pytest.StashKey[Conclusion]" = pytest.StashKey()
_PARALLEL_RUN = pytest.StashKey[str]()
_MARKERS = {
    "covers(*requirements)": "a Paperknife scenario, and the requirements that it tests",
    "needs(*capabilities)": "without these, the scenario is not tested",
    "only_with(*capabilities)": "without these, the scenario does not apply",
    "envelope": "the scenario needs more than `core` asks of a candidate, whatever rows it covers",
    "duplicates(mode)": "the registry's duplicate mode for the scenario's packages",
}


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


def out_folder(config: pytest.Config) -> Path:
    return config.invocation_params.dir / str(config.getoption("paperknife_out"))


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("paperknife")
    group.addoption("--paperknife-config", metavar="FILE", help="the candidate's configuration")
    group.addoption("--paperknife-reference", action="store_true", help="judge the built-in broker")
    group.addoption("--paperknife-fault", metavar="NAME", help="judge a built-in faulty broker")
    group.addoption("--paperknife-variant", metavar="NAME", help="judge another built-in correct broker")
    group.addoption(
        "--paperknife-profile",
        action="append",
        choices=["core", "envelope", "provenance", "isolation"],
        help="the requirements to judge by; repeatable",
    )
    group.addoption(
        "--paperknife-runtime", choices=["process", "docker"], help="how to run a built-in broker"
    )
    group.addoption("--paperknife-seed", type=int, metavar="N", help="repeat a run's names")
    group.addoption("--paperknife-strict", action="store_true", help="fail on a broken SHOULD too")
    group.addoption("--paperknife-fail-fast", action="store_true", help="stop at the first violation")
    group.addoption("--paperknife-waivers", metavar="FILE", help="more waivers")
    group.addoption("--paperknife-out", metavar="DIR", default="reports/latest", help="where the reports go")
    parser.addini("paperknife_config", "the configuration to use when no option names a candidate")


def pytest_configure(config: pytest.Config) -> None:
    for marker, meaning in _MARKERS.items():
        config.addinivalue_line("markers", f"{marker}: {meaning}")
    seed = getattr(config, "workerinput", {}).get("paperknife_seed", config.getoption("paperknife_seed"))
    config.stash[SEED] = new_seed() if seed is None else seed


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
    if not any(item.get_closest_marker("covers") for item in items):
        yield
        return
    from paperknife.running.scenario_run import ScenarioRun

    run = ScenarioRun(config, items)
    yield
    run.plan(items)
    config.pluginmanager.register(run, "paperknife-run")


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["paperknife_seed"] = node.config.stash[SEED]
    node.config.stash[_PARALLEL_RUN] = node.workerinput["testrunuid"]


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session: pytest.Session) -> None:
    config = session.config
    if _PARALLEL_RUN in config.stash:
        folder = out_folder(config)
        if files := list(folder.glob(f".{config.stash[_PARALLEL_RUN]}-*.jsonl")):
            from paperknife.running.conclusion import Conclusion
            from paperknife.running.parallel import take_over

            config.stash[CONCLUSION] = Conclusion(folder, take_over(files))
    if CONCLUSION in config.stash:
        # On a pass, pytest's own status stands: it may have run other tests too.
        session.exitstatus = config.stash[CONCLUSION].exit_code or session.exitstatus


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if CONCLUSION in config.stash:
        terminalreporter.section("paperknife")
        for line, colour in config.stash[CONCLUSION].screen():
            terminalreporter.line(line, **{colour: True} if colour else {})
