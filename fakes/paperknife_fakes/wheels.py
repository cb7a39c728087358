"""Small, real, installable wheels."""

import base64
import hashlib
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from packaging.utils import parse_sdist_filename, parse_wheel_filename

from paperknife_fakes.content import CHUNK, Content


@dataclass(frozen=True)
class Wheel:
    package: str
    version: str
    filename: str
    content: Content = field(compare=False)
    digest: str

    @classmethod
    def of(cls, package: str, version: str, filename: str, content: Content) -> Self:
        return cls(package, version, filename, content, content.sha256)


def build_wheel(
    package: str,
    version: str,
    build: str,
    files: Mapping[str, str] = {},
    metadata: str = "",
    padding: int = 0,
) -> Wheel:
    """Equal arguments give equal bytes, and `build` values of one length give wheels of one size."""
    module = package.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    members = {
        f"{module}/__init__.py": f"BUILD = {build!r}\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n{metadata}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        **files,
    }
    parts = {name: [text.encode()] for name, text in members.items()}
    if padding:
        parts[f"{module}/padding.bin"] = [bytes(CHUNK)] * (padding // CHUNK) + [bytes(padding % CHUNK)]
    listing = "".join(_record_line(name, chunks) for name, chunks in parts.items())
    parts[f"{info}/RECORD"] = [f"{listing}{info}/RECORD,,\n".encode()]
    content = Content()
    with zipfile.ZipFile(content.file, "w") as wheel:
        for name, chunks in parts.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            with wheel.open(member, "w") as file:
                file.writelines(chunks)
    return Wheel.of(package, version, filename_of(package, version), content)


def release_named_by(filename: str) -> tuple[str, str] | None:
    """The package and the version in the name of a wheel or a source distribution."""
    parse = parse_wheel_filename if filename.endswith(".whl") else parse_sdist_filename
    try:
        package, version = parse(filename)[:2]
    except ValueError:
        return None
    return package, str(version)


def filename_of(package: str, version: str, platform: str = "any") -> str:
    return f"{package.replace('-', '_')}-{version}-py3-none-{platform}.whl"


def _record_line(name: str, chunks: list[bytes]) -> str:
    state = hashlib.sha256()
    for chunk in chunks:
        state.update(chunk)
    digest = base64.urlsafe_b64encode(state.digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{sum(map(len, chunks))}\n"
