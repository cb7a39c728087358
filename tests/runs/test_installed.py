"""The same run works outside the checkout, from what users would install."""

import shutil
import subprocess
import sys

import pytest

from support.runs import ROOT, run


def check(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def built_wheel(folder):
    check(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """Shared, so that the dependencies are installed once."""
    folder = tmp_path_factory.mktemp("venv")
    check(sys.executable, "-m", "venv", "--without-pip", folder)
    return folder


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_reference_passes_core(tmp_path, venv, source):
    pip = [sys.executable, "-m", "pip", "--python", venv]
    check(*pip, "uninstall", "--yes", "paperknife")
    check(
        *pip,
        "install",
        "--no-compile",
        "--constraint",
        ROOT / "constraints.txt",
        source(tmp_path),
        cwd=tmp_path,
    )

    result = run(tmp_path, "--reference", "--profile", "core", command=[venv / "bin" / "paperknife", "run"])
    assert result.code == 0, result.output
