"""Reading a request to Python's upload API."""

import hashlib
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError
from multipart import MultipartError, MultipartParser, parse_options_header
from packaging.utils import canonicalize_name

from paperknife_fakes.wheels import Wheel

_HASHES: dict[str, Callable[[bytes], Any]] = {
    "sha256_digest": hashlib.sha256,
    "blake2_256_digest": lambda content: hashlib.blake2b(content, digest_size=32),
    "md5_digest": lambda content: hashlib.md5(content, usedforsecurity=False),
}
_REQUIRED = ("name", "version", "metadata_version", "filetype")


@dataclass
class UploadForm:
    fields: dict[str, str] = field(default_factory=dict)
    files: list[tuple[str, bytes]] = field(default_factory=list)

    @property
    def wheel(self) -> Wheel | None:
        if not self.files:
            return None
        package = canonicalize_name(self.fields.get("name", ""))
        return Wheel(package, self.fields.get("version", ""), *self.files[0])

    def problem(self) -> str | None:
        """Why a registry would answer 400, if it would."""
        if self.fields.get(":action") != "file_upload" or self.fields.get("protocol_version") != "1":
            return "Unknown action or protocol version."
        if missing := [name for name in _REQUIRED if not self.fields.get(name)]:
            return f"Missing fields: {', '.join(missing)}."
        if len(self.files) != 1:
            return "Upload exactly one file, as the field 'content'."
        filename, content = self.files[0]
        if "/" in filename or not filename.isascii() or not filename.isprintable():
            return "Invalid filename."
        claimed = {name: value.lower() for name in _HASHES if (value := self.fields.get(name))}
        if not claimed:
            return "Include at least one message digest."
        if any(_HASHES[name](content).hexdigest() != value for name, value in claimed.items()):
            return "The digest supplied does not match a digest calculated from the uploaded file."
        return None


async def read_upload(request: web.Request) -> UploadForm:
    """Parse as much as can be parsed: a file that arrived counts even if the form is then broken."""
    form = UploadForm()
    content_type, options = parse_options_header(request.headers.get("Content-Type", ""))
    if content_type != "multipart/form-data":
        return form
    try:
        for part in MultipartParser(
            io.BytesIO(await request.read()), options.get("boundary", ""), part_limit=10_000
        ):
            if part.name == "content" and part.filename:
                form.files.append((part.filename, part.raw))
            else:
                form.fields[part.name or ""] = part.raw.decode(errors="replace")
            part.close()
    except (MultipartError, HttpProcessingError, ConnectionError):
        form.fields.pop(":action", None)
    return form
