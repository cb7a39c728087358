"""The tools that people publish and install with work against the fake registry, unchanged."""

import os
import subprocess
import sys

import pytest


def tool(tmp_path, *words, **variables):
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "PIP_CONFIG_FILE": os.devnull,
        **variables,
    }
    done = subprocess.run(
        [sys.executable, "-m", *map(str, words)],
        env=environment,
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stdout + done.stderr


def publish(client, live, release, tmp_path, token="internal"):
    [wheel] = (live.addresses.shared / "artifacts" / release.artifact).iterdir()
    url, secret = f"{live.urls['internal']}/legacy/", live.tokens[token]
    if client == "twine":
        return tool(
            tmp_path,
            "twine",
            "upload",
            "--repository-url",
            url,
            wheel,
            TWINE_USERNAME="__token__",
            TWINE_PASSWORD=secret,
        )
    return tool(tmp_path, "uv", "publish", "--publish-url", url, wheel, UV_PUBLISH_TOKEN=secret)


@pytest.mark.parametrize("client", ["twine", "uv"])
def test_a_client_uploads_and_pip_installs_what_it_sent(live, tmp_path, client):
    release = live.world.release()

    code, output = publish(client, live, release, tmp_path)
    assert code == 0, output
    assert live.world.internal.uploaded_digests(release) == [release.digest]

    index = f"{live.urls['internal']}/simple/"
    code, output = tool(tmp_path, "pip", "install", "--index-url", index, "--target", "site", release.package)
    assert code == 0, output
    installed = tmp_path / "site" / release.package.replace("-", "_") / "__init__.py"
    assert release.artifact in installed.read_text()


@pytest.mark.parametrize("client", ["twine", "uv"])
def test_a_client_reports_the_registrys_refusal(live, tmp_path, client):
    code, output = publish(client, live, live.world.release(), tmp_path, token="public")
    assert code != 0
    assert "Invalid or non-existent" in output
