"""Small, real, installable wheels."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Wheel:
    package: str
    version: str
    filename: str
    content: bytes

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def build_wheel(
    package: str, version: str, build: str, files: Mapping[str, str] = {}, metadata: str = ""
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
    listing = [_record_line(name, text.encode()) for name, text in members.items()]
    members[f"{info}/RECORD"] = "".join(listing) + f"{info}/RECORD,,\n"
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as wheel:
        for name, text in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            wheel.writestr(member, text)
    return Wheel(package, version, f"{module}-{version}-py3-none-any.whl", archive.getvalue())


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"
