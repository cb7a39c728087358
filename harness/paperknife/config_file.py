"""Reading a configuration, with one message that names the file, the key and the fix."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from paperknife.config import Config, Waiver, WaiverFile
from paperknife.config_values import Misconfigured
from paperknife.errors import ConfigError

Shape = TypeVar("Shape", bound=BaseModel)

_HORIZON = "the candidate's longest lease or retry delay in seconds (0 if it has none)"
_FIX_FOR_MISSING = {
    "candidate": "add a [candidate] table with `command` or `url`",
    "assume": f"add an [assume] table with `retry_horizon`, {_HORIZON}",
    "assume.retry_horizon": f"set it to {_HORIZON}",
}


def read_document(path: Path) -> dict[str, Any]:
    return _read(path, "run `paperknife init`, name one with -c, or try --reference")


def read_waivers(path: Path) -> list[Waiver]:
    return parse(WaiverFile, _read(path, "name one that has [[waivers]] tables"), str(path)).waivers


def _read(path: Path, if_missing: str) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise ConfigError(f"{path}: no such file; {if_missing}") from None
    except OSError as problem:
        raise ConfigError(f"{path}: {problem.strerror}; name a readable TOML file") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path}: not UTF-8; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as problem:
        raise ConfigError(f"{path}: not valid TOML: {problem}") from None


def parse(shape: type[Shape], document: dict[str, Any], source: str) -> Shape:
    try:
        return shape.model_validate(document)
    except ValidationError as problem:
        # A misspelt key also shows as a missing one, and the spelling is the thing to fix.
        first = min(problem.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise ConfigError(f"{source}: {': '.join(_key_and_fix(first))}") from None


def _key_and_fix(error: ErrorDetails) -> tuple[str, str]:
    key = ".".join(part for part in error["loc"] if isinstance(part, str) and part != "[key]")
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, Misconfigured):
        return cause.key, str(cause)
    match error["type"]:
        case "value_error":
            return key, str(cause)
        case "missing":
            return key, f"missing; {_FIX_FOR_MISSING.get(key, 'this table needs it')}"
        case "extra_forbidden":
            return key, f"unknown key; {_suggestion(key)}"
        case "model_type":
            return key, f"should be a table; write [{key}] on a line of its own"
        case "string_pattern_mismatch" if key.startswith("waivers"):
            return key, "should not be blank"
        case "too_short":
            return key, "should not be empty"
        case kind if kind.startswith("date_"):
            return key, "write a date with no time, such as 2030-01-31"
        case "list_type" if key == "waivers":
            return key, "should be a list of tables; write [[waivers]], with two brackets"
        case "string_pattern_mismatch" if key.startswith("requirements"):
            return key, "write an id such as ACME-1"
        case "string_pattern_mismatch" if key.startswith("world.tokens"):
            return key, "should be 16 or more letters, digits or . _ ~ -"
    return key, f"{error['msg'].removeprefix('Input ')}, not {error['input']!r}"


def _suggestion(key: str) -> str:
    known = _keys(Config)
    table, _, name = re.sub(
        r"^(candidate\.services|assistant\.tools|requirements)\.[^.]+", r"\1.NAME", key
    ).rpartition(".")
    siblings = [full.rpartition(".")[2] for full in known if full.rpartition(".")[0] == table]
    elsewhere = [full for full in known if full.rpartition(".")[2] == name]
    if elsewhere:
        home = elsewhere[0].rpartition(".")[0]
        home = f"[{home}]" if home == "waivers" else home
        return f"move it under [{home}]" if home else "move it above the first table"
    if close := difflib.get_close_matches(name.lower(), siblings, n=1):
        return f"did you mean `{close[0]}`?"
    return f"remove it; the keys here are {', '.join(siblings)}"


def _keys(model: type[BaseModel], prefix: str = "") -> list[str]:
    keys = [prefix + name for name in model.model_fields]
    for name, field in model.model_fields.items():
        each = "NAME." if get_origin(field.annotation) is dict else ""
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                keys += _keys(inner, f"{prefix}{name}.{each}")
    return keys
