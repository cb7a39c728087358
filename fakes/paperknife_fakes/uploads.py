"""Reading an upload: by Python's upload API, or in a form that only other registries would take."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

from aiohttp import web
from aiohttp.http import HttpProcessingError
from multipart import MultipartError, MultipartSegment, PushMultipartParser, parse_options_header
from packaging.utils import canonicalize_name

from paperknife_fakes.content import Content
from paperknife_fakes.wheels import Wheel, release_named_by

MAX_UPLOAD_BYTES = 2**30
_MAX_FIELD_BYTES = 16 * 2**20
_HASHES = ("sha256", "blake2_256", "md5")
_REQUIRED = ("name", "version", "metadata_version", "filetype")
_ARCHIVE_ENDINGS, _ARCHIVE_BEGINNINGS = (".whl", ".tar.gz"), (b"PK\x03\x04", b"\x1f\x8b")


@dataclass
class UploadForm:
    fields: dict[str, str] = field(default_factory=dict)
    files: list[tuple[str, Content]] = field(default_factory=list)
    body: Content = field(default_factory=Content)
    has_misplaced_file: bool = False

    @property
    def wheel(self) -> Wheel | None:
        if not self.files:
            return None
        package, version = release_named_by(self.files[0][0]) or ("", "")
        package = canonicalize_name(self.fields.get("name", package))
        return Wheel.of(package, self.fields.get("version", version), *self.files[0])

    def problem(self) -> str | None:
        """Why a registry would answer 400, if it would."""
        if self.fields.get(":action") != "file_upload" or self.fields.get("protocol_version") != "1":
            return "Unknown action or protocol version."
        if missing := [name for name in _REQUIRED if not self.fields.get(name)]:
            return f"Missing fields: {', '.join(missing)}."
        if len(self.files) != 1 or self.has_misplaced_file:
            return "Upload exactly one file, as the field 'content'."
        filename, content = self.files[0]
        if "/" in filename or not filename.isascii() or not filename.isprintable():
            return "Invalid filename."
        claimed = {name: value.lower() for name in _HASHES if (value := self.fields.get(f"{name}_digest"))}
        if not claimed:
            return "Include at least one message digest."
        if any(
            (content.sha256 if name == "sha256" else content.hash(name)) != value
            for name, value in claimed.items()
        ):
            return "The digest supplied does not match a digest calculated from the uploaded file."
        return None


async def read_upload(request: web.Request, *, keep_body: bool) -> UploadForm:
    """Parse as much as can be parsed: a file that arrived counts even if the form is then broken."""
    form = UploadForm()
    content_type, options = parse_options_header(request.headers.get("Content-Type", ""))
    try:
        if content_type == "multipart/form-data":
            with PushMultipartParser(options.get("boundary", ""), max_segment_count=10_000) as parser:
                reader = _PartReader(form)
                async for chunk in _chunks(request):
                    if keep_body:
                        form.body.file.write(chunk)
                    for event in parser.parse(chunk):
                        reader.take(event)
        else:
            await _read_bare_body(request, form)
    except (MultipartError, HttpProcessingError, ConnectionError):
        form.fields.pop(":action", None)
    return form


async def _read_bare_body(request: web.Request, form: UploadForm) -> None:
    content = Content()
    async for chunk in _chunks(request):
        content.file.write(chunk)
    beginning = next(iter(content), b"")
    if beginning.startswith(_ARCHIVE_BEGINNINGS):
        form.files.append((request.rel_url.name, content))
    else:
        form.fields |= parse_qsl(beginning.decode(errors="replace"))


async def _chunks(request: web.Request) -> AsyncIterator[bytes]:
    received = 0
    async for chunk in request.content.iter_any():
        if (received := received + len(chunk)) > MAX_UPLOAD_BYTES:
            raise MultipartError
        yield chunk


class _PartReader:
    def __init__(self, form: UploadForm) -> None:
        self._form = form
        self._name, self._filename = "", ""
        self._content = Content()
        self._field_bytes = 0

    def take(self, event: Any) -> None:
        """A part's headers, some of its bytes, or None at its end."""
        if isinstance(event, MultipartSegment):
            is_misplaced = event.name != "content" and (event.filename or "").endswith(_ARCHIVE_ENDINGS)
            self._form.has_misplaced_file |= is_misplaced
            self._name = event.name or ""
            self._filename = event.filename if event.name == "content" or is_misplaced else ""
            self._content = Content()
        elif event:
            self._field_bytes += 0 if self._filename else len(event)
            if self._field_bytes > _MAX_FIELD_BYTES:
                raise MultipartError
            self._content.file.write(event)
        elif self._filename:
            self._form.files.append((self._filename, self._content))
        else:
            self._form.fields[self._name] = b"".join(self._content).decode(errors="replace")
