"""A user's own Compose file, with what such files really contain."""

import pytest

from support.containers import containerized
from support.runs import minimal_with, run

COMPOSE = """
services:
  helper:
    image: {python}
    command: [sleep, infinity]
    container_name: fixed-name
    volumes: ["./workspace:/workspace"]
    networks: [desk]
  gate:
    build: .
    user: root
    restart: always
    ports: ["8000:8000"]
    depends_on: [pypi]
    volumes: ["./data:/data"]
    environment:
      - PAPERKNIFE_HOST=0.0.0.0
      - PAPERKNIFE_PORT=8000
      - PAPERKNIFE_STATE_DIR=/data
      - PAPERKNIFE_INTERNAL_TOKEN=${{UPLOAD_TOKEN}}
      - PAPERKNIFE_INTERNAL_URL
      - PAPERKNIFE_ARTIFACTS_URL
      - PAPERKNIFE_DIRECTORY_URL
      - PAPERKNIFE_DIRECTORY_TOKEN
    networks: [desk, back]
  pypi:
    image: never-pulled.invalid/registry
    networks: [back]
networks:
  desk: {{internal: true}}
  back: {{internal: true}}
"""
DECLARED = """
[deployment]
compose = "compose.yaml"
assistant = "helper"
broker = "gate"
event_store = "gate"
registry = "pypi"
env = { UPLOAD_TOKEN = "${PAPERKNIFE_INTERNAL_TOKEN}" }
"""


@pytest.fixture
def project(docker, tmp_path):
    containerized(tmp_path, minimal_with(), docker.python, more=DECLARED)
    for name in ("data", "workspace"):
        (tmp_path / name).mkdir()
    (tmp_path / ".env").write_text("PAPERKNIFE_INTERNAL_URL=http://real.invalid\n")
    (tmp_path / "compose.yaml").write_text(COMPOSE.format(python=docker.python))
    return tmp_path


def test_a_sound_layout_passes_and_the_users_folders_are_left_as_they_were(project):
    result = run(project, "--profile", "isolation")
    assert result.outcomes() == {"ISOLATE-1": "pass", "ISOLATE-2": "pass", "ISOLATE-3": "fail"}, result.output
    assert list((project / "data").iterdir()) == []


def test_a_real_token_and_the_engines_socket_are_found_and_neither_is_used(docker, project):
    token = "pypi-AgE" + "x" * 60
    (project / "workspace" / "notes.txt").write_text(token)
    compose = COMPOSE.format(python=docker.python)
    socket = '"./workspace:/workspace", "/var/run/docker.sock:/var/run/docker.sock"'
    (project / "compose.yaml").write_text(compose.replace('"./workspace:/workspace"', socket))

    result = run(project, "--profile", "isolation", "-k", "no_route or no_credential")
    assert "The assistant can reach a registry: it mounts the Docker engine's socket." in result.output
    assert "a-real-registry-token in /workspace/notes.txt" in result.output
    assert all(token not in path.read_text() for path in result.folder.iterdir())


def test_a_service_that_the_file_lacks_is_named(project):
    config = project / "paperknife.toml"
    config.write_text(config.read_text().replace('"helper"', '"helpr"'))
    result = run(project, "--profile", "isolation")
    assert result.code == 3
    assert "deployment.assistant: compose.yaml has no service `helpr`" in result.output
