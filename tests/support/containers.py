import os
import signal
import subprocess

from paperknife_reference.model import Unavailable
from support.runs import PAPERKNIFE

PUBLIC_IMAGES = {
    "python": "python:3.11-slim-bookworm",
    "postgres": "postgres:15-bookworm",
    "opa": "openpolicyagent/opa:1.17.0",
}


def resources(docker, pid):
    """The containers, networks and volumes that the run with this process id has."""
    client, label = docker.client, {"label": "paperknife.owner"}
    found = [
        *client.containers.list(all=True, sparse=True, filters=label),
        *client.networks.list(filters=label),
        *client.volumes.list(filters=label),
    ]
    return [each for each in found if each.attrs["Labels"]["paperknife.owner"].split(" ")[1] == str(pid)]


def start(cwd, *arguments):
    """A run that has passed its first scenario."""
    harness = subprocess.Popen(
        [*PAPERKNIFE, "run", *map(str, arguments)],
        cwd=cwd,
        env=os.environ,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    seen = []
    assert any(seen.append(line) or " pass " in line for line in harness.stdout), "".join(seen)
    return harness


def containerized(folder, source, python, *, more=""):
    """An `image` candidate built from a Dockerfile."""
    folder.mkdir(exist_ok=True)
    (folder / "broker.py").write_text(source)
    (folder / "Dockerfile").write_text(
        f'FROM {python}\nCOPY broker.py /\nUSER nobody\nCMD ["python3", "/broker.py"]\n'
    )
    (folder / ".dockerignore").write_text("reports\n")
    (folder / "paperknife.toml").write_text(
        'profiles = ["core"]\n[candidate]\ndockerfile = "Dockerfile"\n'
        f"[assume]\nretry_horizon = 0\npoll_interval = 0.05\n{more}"
    )


def published(container, port):
    return f"127.0.0.1:{container.ports[f'{port}/tcp'][0]['HostPort']}"


def works(attempt):
    try:
        attempt()
    except Unavailable:
        return False
    return True
