"""All that the harness knows of the built-in brokers: what the reference's command says."""

import difflib
import json
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from paperknife.config import Config
from paperknife.config_file import parse
from paperknife.environment import own_import_paths
from paperknife.errors import ConfigError

_BUILT_IN = [sys.executable, "-P", "-m", "paperknife_reference.specimens"]


def specimens() -> dict[str, list[dict[str, Any]]]:
    """The built-in `faults` and `variants`, as the reference's own command describes them."""
    listed: dict[str, list[dict[str, Any]]] = json.loads(_ask_reference("list", "process"))
    for specimen in (*listed["faults"], *listed["variants"]):
        del specimen["config"]
    return listed


def built_in(
    fault: str | None = None, variant: str | None = None, runtime: str = "process"
) -> tuple[Config, list[str], Path]:
    """Its configuration, the options that select it, and its folder. With no name, the reference."""
    kind, name = ("fault", fault) if fault else ("variant", variant)
    document = _specimen(kind, name, runtime) if name else json.loads(_ask_reference("config", runtime))
    folder = Path(document.pop("folder"))
    selector = [f"--{kind}", name] if name else ["--reference"]
    if "bundle" in document["candidate"]:
        selector += ["--runtime", "docker"]
    else:
        paths = {key: value.replace("$", "$$") for key, value in own_import_paths().items()}
        for table in (document["candidate"], document["assistant"]):
            table["env"] = table.get("env", {}) | paths
    return parse(Config, document, "the reference's configuration"), selector, folder


def _specimen(kind: str, name: str, runtime: str) -> Any:
    known = {each["id"]: each["config"] for each in json.loads(_ask_reference("list", runtime))[f"{kind}s"]}
    if name not in known:
        raise ConfigError(f"--{kind}: there is no `{name}`; {suggestion(name, known)}")
    return known[name]


def suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, known, n=1)
    return f"did you mean `{close[0]}`?" if close else "`paperknife list` shows them all"


@cache
def _ask_reference(*words: str) -> bytes:
    return subprocess.run([*_BUILT_IN, *words], stdout=subprocess.PIPE, check=True).stdout
