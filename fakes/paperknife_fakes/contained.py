"""Run a world in a container: `python -m paperknife_fakes.contained SETTINGS_FILE STATE_FOLDER`."""

import socket
import sys
from pathlib import Path

import uvloop

from paperknife_fakes.serving import serve_world
from paperknife_fakes.settings import WorldSettings


async def main(settings_file: Path, state: Path) -> None:
    settings = WorldSettings.model_validate_json(settings_file.read_bytes())
    settings.prepare_folder()
    # A new volume belongs to root, and the candidate's image may run as anyone.
    state.chmod(0o777)
    sockets = {name: socket.create_server(("", port), backlog=512) for name, port in settings.ports.items()}
    await (await serve_world(settings, sockets)).serve_forever()


if __name__ == "__main__":
    uvloop.run(main(Path(sys.argv[1]), Path(sys.argv[2])))
