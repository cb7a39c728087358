"""`paperknife init`."""

from enum import StrEnum
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from paperknife.cli.common import console
from paperknife.errors import ConfigError
from paperknife.report.text import inert


class Kind(StrEnum):
    SERVICE = "service"
    CONTRACT = "contract"
    LIBRARY = "library"
    ASSISTANT = "assistant"


_COMMAND = """\
# Starts one worker, from this folder and with no shell. It must listen on $PAPERKNIFE_HOST:$PAPERKNIFE_PORT.
command = ["python3", "broker.py"]
# In its place: url = "http://127.0.0.1:8000", image = "my-broker" or dockerfile = "Dockerfile".
"""
_START = {
    Kind.SERVICE: f"""{_COMMAND}
# Translates to the broker's own API. Remove it if the broker serves the published contract.
driver = "driver.py:MyDriver\"""",
    Kind.CONTRACT: _COMMAND.rstrip(),
    Kind.LIBRARY: """\
# With nothing to start, the harness runs the driver, and so the library, in worker processes.
driver = "driver.py:MyDriver\"""",
}


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path(),
    kind: Annotated[
        Kind,
        typer.Option(help="A broker with its own API, with the contract or as a library; or an assistant."),
    ] = Kind.SERVICE,
) -> None:
    """Write a commented paperknife.toml and a driver skeleton."""
    templates = files("paperknife") / "templates"
    if kind is Kind.ASSISTANT:
        config = (templates / "assistant.toml").read_text()
    else:
        config = Template((templates / "paperknife.toml").read_text()).safe_substitute(start=_START[kind])
    contents = {folder / "paperknife.toml": config}
    if kind is not Kind.CONTRACT:
        contents[folder / "driver.py"] = (templates / f"{kind.value}_driver.py").read_text()
    if taken := [path for path in contents if path.exists() or path.is_symlink()]:
        raise ConfigError(f"{taken[0]}: already there, so nothing was written; name another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in contents.items():
            path.write_text(text)
            console.print(inert(f"Wrote {path}"))
    except OSError as problem:
        raise ConfigError(f"{folder}: cannot write there ({problem.strerror}); name another folder") from None
    console.print("Fill in what you need, and then run `paperknife doctor` there.")
