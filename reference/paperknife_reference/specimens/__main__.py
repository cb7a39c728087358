"""All that the harness knows of the built-in brokers. Output is JSON.

list                  the faults and the variants
config [KIND NAME]    a specimen's configuration, or the reference's; null for an unknown name
serve KIND NAME       run one worker of a specimen
"""

import json
import sys
import tomllib
from importlib.resources import files
from typing import Any

# The broker is imported late, because `config` alone is on the path of every `--reference` run.


def reference_config() -> dict[str, Any]:
    return tomllib.loads(files("paperknife_reference").joinpath("paperknife.toml").read_text())


def specimen_config(kind: str, name: str) -> dict[str, Any] | None:
    from paperknife_reference.specimens.catalog import specimens

    specimen = specimens(kind).get(name)
    if specimen is None:
        return None
    config = reference_config()
    config["candidate"] |= {
        "name": name,
        "command": ["${PAPERKNIFE_PYTHON}", "-m", __package__, "serve", kind, name],
    }
    config["assume"] |= specimen.assume
    return config


def listing() -> dict[str, list[dict[str, object]]]:
    from paperknife_reference.specimens.catalog import specimens

    faults, variants = specimens("fault").values(), specimens("variant").values()
    return {
        "faults": [
            {"id": each.id, "breaks": each.breaks, "description": each.description} for each in faults
        ],
        "variants": [{"id": each.id, "description": each.description} for each in variants],
    }


def serve_specimen(kind: str, name: str) -> None:
    from paperknife_reference.assembly import assemble
    from paperknife_reference.server import serve
    from paperknife_reference.settings import Settings
    from paperknife_reference.specimens.catalog import specimens

    settings = Settings.from_environment()
    serve(assemble(settings, specimens(kind)[name].choose), settings)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["list"]:
            print(json.dumps(listing()))
        case ["config"]:
            print(json.dumps(reference_config()))
        case ["config", "fault" | "variant" as kind, name]:
            print(json.dumps(specimen_config(kind, name)))
        case ["serve", "fault" | "variant" as kind, name]:
            serve_specimen(kind, name)
        case _:
            sys.exit(__doc__)
