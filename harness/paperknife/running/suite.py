"""Where the built-in scenarios are, and whether a session has collected them all."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from paperknife.running.options import JOB


def suite_folder() -> Path:
    spec = find_spec("paperknife_scenarios")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("paperknife_scenarios is not installed")
    return Path(spec.origin).parent


def collected_in_full(config: pytest.Config, items: list[pytest.Item], own: list[Path]) -> bool:
    """`own` has the files and folders of the user's scenarios."""
    folder, collected = suite_folder(), {item.path for item in items}
    files = {path.name for path in collected if path.parent.name == folder.name}
    picked = any("::" in argument for argument in config.args) or config.getoption("lf", False)
    built_in = files >= {path.name for path in folder.glob("test_*.py")}
    wanted = {
        file.resolve() for path in own for file in (path.rglob("test_*.py") if path.is_dir() else [path])
    }
    paths = {path.resolve() for path in collected}
    # A file that `paperknife run` finds no scenario in was still looked at.
    return not picked and built_in and (JOB in config.stash or wanted <= paths)
