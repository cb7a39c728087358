"""All that the harness knows of the built-in brokers. Output is JSON.

config RUNTIME      the reference's configuration, with the `folder` that its paths start from
list RUNTIME        the faults and the variants, each with such a `config`
serve MODULE NAME   run one worker of a specimen
assist MODULE NAME  run a specimen that is an assistant
"""

import copy
import json
import sys
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from paperknife_reference.start_up import loading

# The broker is imported late, because `config` alone is on the path of every `--reference` run.
if TYPE_CHECKING:
    from paperknife_reference.specimens.catalog import Specimen


@cache
def reference_config(runtime: str) -> dict[str, Any]:
    folder = Path(__file__).parents[1]
    config = tomllib.loads((folder / "paperknife.toml").read_text())
    if runtime == "docker":
        config = _merged(config, tomllib.loads((folder / "containers.toml").read_text()))
        del config["candidate"]["files"], config["assistant"]
    return config | {"folder": str(folder)}


def _merged(base: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    return base | {key: _merged(base[key], value) if key in base else value for key, value in extra.items()}


def specimen_config(runtime: str, specimen: "Specimen") -> dict[str, Any]:
    config, name = copy.deepcopy(reference_config("docker" if specimen.containers else runtime)), specimen.id
    if specimen.overlay:
        config["profiles"] = ["isolation"]
        config["deployment"]["compose"] = [config["deployment"]["compose"], specimen.overlay]
    verb = "serve" if specimen.tools is None else "assist"
    started: dict[str, object] = {"name": name}
    if specimen.parts:
        started["command"] = ["${PAPERKNIFE_PYTHON}", "-m", __package__, verb, specimen.module, name]
    if specimen.tools is None:
        config["candidate"] |= started
    elif "assistant" in config:
        tools = {role: tool for role, tool in (config["assistant"]["tools"] | specimen.tools).items() if tool}
        config["assistant"] |= started | {"tools": tools}
    if specimen.tools is not None:
        config["profiles"] = ["provenance"]
    config["assume"] = {
        key: value for key, value in (config["assume"] | specimen.assume).items() if value is not None
    }
    if config["assume"]["clock"] == "real":
        config["candidate"]["env"]["PAPERKNIFE_LEASE"] = str(config["assume"]["retry_horizon"] / 2)
    return config


def listing(runtime: str) -> dict[str, list[dict[str, object]]]:
    from paperknife_reference.specimens.catalog import specimens

    faults, variants = specimens("fault").values(), specimens("variant").values()
    return {
        "faults": [
            {
                "id": each.id,
                "breaks": each.breaks,
                "containers": each.containers,
                "description": each.description,
                "config": specimen_config(runtime, each),
            }
            for each in faults
        ],
        "variants": [
            {
                "id": each.id,
                "assistant": each.tools is not None,
                "description": each.description,
                "config": specimen_config(runtime, each),
            }
            for each in variants
        ],
    }


def serve_specimen(module: str, name: str) -> None:
    with loading():
        from paperknife_reference.assembly import assemble
        from paperknife_reference.server import serve
        from paperknife_reference.settings import Settings
        from paperknife_reference.specimens.catalog import specimen_in

    settings = Settings.from_environment()
    serve(assemble(settings, specimen_in(module, name).choose), settings)


def serve_assistant(module: str, name: str) -> None:
    with loading():
        from paperknife_reference.assistant.host import Host
        from paperknife_reference.assistant.server import serve
        from paperknife_reference.assistant.settings import AssistantSettings
        from paperknife_reference.specimens.catalog import specimen_in

    settings = AssistantSettings.from_environment()
    serve(Host(settings, specimen_in(module, name).choose), settings)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["list", runtime]:
            print(json.dumps(listing(runtime)))
        case ["config", runtime]:
            print(json.dumps(reference_config(runtime)))
        case ["serve", module, name]:
            serve_specimen(module, name)
        case ["assist", module, name]:
            serve_assistant(module, name)
        case _:
            sys.exit(__doc__)
