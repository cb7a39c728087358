"""Where the built-in scenarios are, and whether a session has collected them all."""

from importlib.util import find_spec
from pathlib import Path

import pytest


def suite_folder() -> Path:
    spec = find_spec("paperknife_scenarios")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("paperknife_scenarios is not installed")
    return Path(spec.origin).parent


def collected_in_full(config: pytest.Config, items: list[pytest.Item]) -> bool:
    files = {item.path.name for item in items if item.path.parent.name == suite_folder().name}
    picked = any("::" in argument for argument in config.args) or config.getoption("lf", False)
    return not picked and files >= {path.name for path in suite_folder().glob("test_*.py")}
