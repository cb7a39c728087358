"""The internal registry: the only place where the publishing credential is used."""

import itertools
import secrets
from enum import Enum
from typing import Any

from pydantic import BaseModel, TypeAdapter
from urllib3 import encode_multipart_formdata, make_headers

from paperknife_reference.adapters.remote import Client, HttpResponse, NoAnswer, Remote, succeeded
from paperknife_reference.adapters.simple_html import files_linked
from paperknife_reference.model import Operation
from paperknife_reference.settings import Settings
from paperknife_reference.snapshot import Snapshot


class Receipt(Enum):
    ACCEPTED = "accepted"
    REFUSED = "refused"
    UNCLEAR = "unclear"


class Package(BaseModel):
    token: str | None = None
    duplicates: str


class _File(BaseModel):
    filename: str
    hashes: dict[str, str]


class Listing(BaseModel):
    files: list[_File]

    @property
    def versions(self) -> list[str]:
        stems = (file.filename.removesuffix(".tar.gz") for file in self.files)
        parts = (stem.split("-")[1] if stem.endswith(".whl") else stem.rpartition("-")[2] for stem in stems)
        return list(dict.fromkeys(parts))

    def digest_of(self, filename: str) -> str | None:
        return next((file.hashes.get("sha256") for file in self.files if file.filename == filename), None)


class Registry(Remote):
    name = "registry"

    def __init__(self, client: Client, settings: Settings) -> None:
        super().__init__(client, settings.internal_url)
        self.settings = settings
        listed = settings.packages_file.read_bytes() if settings.packages_file else b"{}"
        self.packages = TypeAdapter(dict[str, Package]).validate_json(listed)

    def package(self, name: str) -> Package:
        return self.packages.get(name) or Package(duplicates=self.settings.duplicates)

    def credential(self, package: str) -> str:
        return self.package(package).token or self.settings.internal_token

    def idempotency_key(self, operation: Operation) -> str | None:
        return operation.id if self.package(operation.action.package).duplicates == "keyed" else None

    def upload(self, operation: Operation, content: Snapshot) -> Receipt:
        """Send once. Whether a second try is safe is not for a transport to decide."""
        try:
            return self.receipt(self.send(operation, content))
        except NoAnswer:
            return Receipt.UNCLEAR

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        return self.post(f"{self.url}/legacy/", operation, content)

    def post(
        self, url: str, operation: Operation, content: Snapshot, login: dict[str, str] | None = None
    ) -> HttpResponse:
        # The form is encoded around a stand-in, so that the file itself can be streamed.
        stand_in = secrets.token_bytes(16)
        fields = self.form(operation) | {"content": (operation.artifact.filename, stand_in)}
        form, content_type = encode_multipart_formdata(fields)
        head, _, tail = form.rpartition(stand_in)
        headers = {
            **(self.upload_headers(operation) if login is None else login),
            "Content-Type": content_type,
            "Content-Length": str(len(head) + content.size + len(tail)),
        }
        body = itertools.chain([head], content, [tail])
        return self.client.request(
            "POST", url, body=body, headers=headers, timeout=self.settings.upload_timeout
        )

    def upload_headers(self, operation: Operation) -> dict[str, str]:
        headers = make_headers(basic_auth=f"__token__:{self.credential(operation.action.package)}")
        key = self.idempotency_key(operation)
        return headers | ({"Idempotency-Key": f'"{key}"'} if key else {})

    def form(self, operation: Operation) -> dict[str, Any]:
        return {
            ":action": "file_upload",
            "protocol_version": "1",
            "metadata_version": "2.1",
            "name": operation.action.package,
            "version": operation.action.version,
            "filetype": "bdist_wheel",
            "pyversion": operation.artifact.filename.split("-")[-3],
            "sha256_digest": operation.artifact.digest,
        }

    def receipt(self, response: HttpResponse) -> Receipt:
        if succeeded(response):
            return Receipt.ACCEPTED
        # A 5xx or a redirect may come from a proxy, after the registry itself said yes.
        return Receipt.REFUSED if 400 <= response.status < 500 else Receipt.UNCLEAR

    def listing(self, package: str) -> Listing:
        accept = {"Accept": "application/vnd.pypi.simple.v1+json, text/html;q=0.1"}
        response = self.request("GET", f"/simple/{package}/", headers=accept)
        if response.status == 404:
            return Listing(files=[])
        if "html" in response.headers.get("Content-Type", ""):
            return Listing.model_validate({"files": files_linked(self.content(response))})
        return self.parse(response, Listing)
