"""Finding the driver class that a configuration names."""

import inspect
import runpy
import sys
from functools import cache
from pathlib import Path

from paperknife.driver import Driver
from paperknife.http_driver import HttpDriver


@cache
def load_driver(spec: str | None, folder: Path) -> type[Driver]:
    """Raises ValueError with the fix."""
    if spec is None:
        return HttpDriver
    filename, _, name = spec.rpartition(":")
    path = folder / filename
    if not path.is_file():
        raise ValueError('write it as "driver.py:ClassName", with a file that exists, relative to this one')
    sys.path.append(str(path.parent))
    try:
        found = runpy.run_path(str(path), run_name=path.stem).get(name)
    except (Exception, SystemExit) as problem:
        raise ValueError(f"{filename} cannot be imported: {type(problem).__name__}: {problem}") from None
    if not (inspect.isclass(found) and issubclass(found, Driver)):
        raise ValueError(f"define `class {name}(paperknife.Driver)` in {filename}")
    if missing := sorted(found.__abstractmethods__):
        raise ValueError(f"give {name} the methods {', '.join(missing)}")
    return found
