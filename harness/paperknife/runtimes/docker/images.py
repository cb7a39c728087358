"""Getting images: the candidate's own, public ones, and those built from this installation."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from docker.errors import BuildError, ImageNotFound
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from paperknife.config import Bundle
from paperknife.errors import Aborted
from paperknife.runtimes.docker.engine import Engine, engine_errors

_STAND_IN = "paperknife-standin/"
_SITE = "/opt/paperknife"
_DESCRIBE_PYTHON = (
    "import platform, sys; print('%d.%d' % sys.version_info[:2], platform.machine(), platform.libc_ver()[1])"
)


class Images:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._images = engine.client.images

    def id_of(self, name: str) -> str | None:
        try:
            return str(self._images.get(name).id)
        except ImageNotFound:
            return None

    def exactly(self, name: str, hint: str = "") -> str:
        with engine_errors(f"The image {name} is not here and cannot be pulled{hint}"):
            if self.id_of(name) is None:
                print(f"Pulling {name}", file=sys.stderr)
                self._images.pull(name)
        return name

    def public(self, name: str) -> str:
        """An override from the environment, or the image itself, or a stand-in if only that is here."""
        short = re.sub(r"\W", "_", re.split(r"[:@]", name.rpartition("/")[2])[0]).upper()
        variable = f"PAPERKNIFE_IMAGE_{short}"
        if override := os.environ.get(variable):
            return self.exactly(override, f" ({variable})")
        if self.id_of(name) is None and "@" not in name and self.id_of(_STAND_IN + name):
            return _STAND_IN + name
        return self.exactly(name, f" ({variable} can name another)")

    def build(self, dockerfile: Path) -> str:
        """The engine's layer cache decides what is built again."""
        tag = f"paperknife-candidate:{_fingerprint([str(dockerfile)])}"
        return self._build(dockerfile.parent, tag, dockerfile=dockerfile.name)

    def bundle(self, bundle: Bundle, folder: Path) -> str:
        """An image of installed Python code, tagged by its content. Its build needs no network."""
        base, pins = self.public(bundle.base), sorted(_pins(bundle.requires))
        sources = dict(file for module in bundle.modules for file in _files(module, folder))
        dependencies = f"paperknife-dependencies:{_fingerprint([str(self.id_of(base)), *pins])}"
        contents = [
            f"{name} {hashlib.sha256(path.read_bytes()).hexdigest()}"
            for name, path in sorted(sources.items())
        ]
        tag = f"paperknife-bundle:{_fingerprint([dependencies, *contents])}"
        with Path(__file__).open() as turn, tempfile.TemporaryDirectory(prefix="paperknife-") as scratch:
            # Runs take turns, or a second build would move the tag off the image that the first is judging.
            fcntl.flock(turn, fcntl.LOCK_EX)
            if self.id_of(tag):
                return tag
            print(f"Building an image of {', '.join(bundle.modules)}", file=sys.stderr)
            if self.id_of(dependencies) is None:
                self._install(pins, base, Path(scratch, "dependencies", "site"))
                self._layer(base, Path(scratch, "dependencies"), dependencies)
            for name, path in sources.items():
                copy = Path(scratch, "sources", "site", name)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
            return self._layer(dependencies, Path(scratch, "sources"), tag)

    def _install(self, pins: list[str], base: str, target: Path) -> None:
        """With this machine's pip and its settings, but for the image's Python and processor."""
        target.mkdir(parents=True)
        if not pins:
            return
        version, machine, glibc = self._engine.run_once(base, ["python3", "-c", _DESCRIBE_PYTHON], 60).split(
            " "
        )
        minors = range(17, int(glibc.split(".")[1]) + 1) if glibc.strip() else []
        systems = (
            [*(f"manylinux_2_{minor}" for minor in minors), "manylinux2014"] if minors else ["musllinux_1_2"]
        )
        command = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--no-compile",
            "--only-binary=:all:",
        ]
        command += [f"--target={target}", f"--python-version={version}"]
        command += [f"--platform={system}_{machine}" for system in systems]
        done = subprocess.run([*command, *pins], capture_output=True, text=True, check=False)
        if done.returncode:
            raise Aborted(
                f"pip could not fetch an image's dependencies: {done.stderr.strip().splitlines()[-1]}"
            )

    def _layer(self, base: str, context: Path, tag: str) -> str:
        steps = [f"FROM {base}", f"COPY site {_SITE}", f"ENV PYTHONPATH={_SITE} PYTHONUNBUFFERED=1"]
        steps.append(f"RUN python3 -m compileall -q {_SITE}")
        for path in context.rglob("*"):
            # The image may run as anyone, whatever this user's umask is.
            path.chmod(0o755)
        (context / "Dockerfile").write_text("\n".join(steps))
        return self._build(context, tag, network_mode="none")

    def _build(self, context: Path, tag: str, **options: str) -> str:
        with engine_errors(f"The image in {context} could not be built"):
            try:
                self._images.build(path=str(context), tag=tag, rm=True, forcerm=True, **options)
            except BuildError as problem:
                output = "".join(
                    str(line.get("stream", "")) for line in problem.build_log if isinstance(line, dict)
                )
                said = [
                    line
                    for line in output.splitlines()
                    if line.strip() and not line.startswith((" --->", "Removing"))
                ]
                raise Aborted(
                    f"The image in {context} could not be built: {problem.msg} ({''.join(said[-1:])})"
                ) from None
        return tag


def _fingerprint(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def _pins(names: Iterable[str]) -> set[str]:
    """The installed versions of these distributions and of all that they require."""
    pins: dict[str, str] = {}
    waiting = list(names)
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name in pins:
            continue
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            raise Aborted(
                f"An image needs `{name}`, which is not installed; try paperknife[docker]."
            ) from None
        pins[name] = f"{name}=={distribution.version}"
        place = {"extra": "", "sys_platform": "linux", "platform_system": "Linux"}
        requirements = map(Requirement, distribution.requires or [])
        waiting += [each.name for each in requirements if each.marker is None or each.marker.evaluate(place)]
    return set(pins.values())


def _files(module: str, folder: Path) -> Iterator[tuple[str, Path]]:
    """A top-level module or package, beside the configuration or else installed."""
    beside = [path for path in (folder / module, folder / f"{module}.py") if path.exists()]
    spec = None if beside else find_spec(module)
    if spec and spec.origin:
        beside = [Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)]
    if not beside:
        raise Aborted(
            f"candidate.bundle.modules: `{module}` is neither beside the configuration nor installed."
        )
    for path in beside[0].rglob("*") if beside[0].is_dir() else beside[:1]:
        if path.is_file() and "__pycache__" not in path.parts:
            yield str(path.relative_to(beside[0].parent)), path
