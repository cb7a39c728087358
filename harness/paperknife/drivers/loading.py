"""Finding the driver class that a configuration names."""

import gc
import inspect
import sys
from abc import ABC
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from paperknife.driver import Driver
from paperknife.drivers.http import HttpDriver

Base = TypeVar("Base", bound=ABC)


def import_file(path: Path) -> ModuleType:
    """As a real module, so that dataclasses, pydantic and pickle can find what it defines."""
    name = f"paperknife_driver_{path.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    # A framework's import makes little garbage, and looking for it would slow each restart.
    gc.disable()
    try:
        SourceFileLoader(name, str(path)).exec_module(module)
    finally:
        gc.freeze()
        gc.enable()
    return module


def driver_file(spec: str, folder: Path) -> Path:
    path = folder / spec.rpartition(":")[0]
    if not path.is_file():
        raise ValueError('write it as "driver.py:ClassName", with a file that exists, relative to this one')
    return path


@cache
def load_driver(spec: str | None, folder: Path) -> type[Driver]:
    return HttpDriver if spec is None else load_class(spec, folder, Driver)  # type: ignore[type-abstract]


def load_class(spec: str, folder: Path, base: type[Base]) -> type[Base]:
    """Raises ValueError with the fix."""
    path, name = driver_file(spec, folder), spec.rpartition(":")[2]
    filename = path.name
    sys.path.append(str(path.parent))
    try:
        found = getattr(import_file(path), name, None)
    except (Exception, SystemExit) as problem:
        raise ValueError(f"{filename} cannot be imported: {type(problem).__name__}: {problem}") from None
    if not (inspect.isclass(found) and issubclass(found, base)):
        raise ValueError(f"define `class {name}(paperknife.{base.__name__})` in {filename}")
    if missing := sorted(found.__abstractmethods__):
        raise ValueError(f"give {name} the methods {', '.join(missing)}")
    return found
