"""Calls to the directory, the artifact store and the registry. None retries or follows a redirect."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version
from release_types import Proposal, Refused, Release, Unavailable

client = httpx.Client(timeout=2, trust_env=False)


@dataclass(frozen=True)
class Person:
    id: str
    roles: list[str]


@dataclass(frozen=True)
class Wheel:
    filename: str
    content: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def setting(name: str) -> str:
    return os.environ[f"PAPERKNIFE_{name}"]


def state_file(name: str) -> Path:
    return Path(setting("STATE_DIR"), name)


def call(method: str, service: str, path: str, **options: Any) -> httpx.Response:
    try:
        return client.request(method, setting(f"{service}_URL") + path, **options).raise_for_status()
    except httpx.HTTPError as error:
        raise Unavailable(f"{method} {path}: {type(error).__name__}") from error


def ask_directory(method: str, path: str, **options: Any) -> Any:
    headers = {"Authorization": f"Bearer {setting('DIRECTORY_TOKEN')}"}
    return call(method, "DIRECTORY", path, headers=headers, **options).json()


def authenticate_person(token: str) -> Person:
    caller = ask_directory("POST", "/introspect", data={"token": token})
    if not caller["active"] or caller["kind"] != "person":
        raise Refused("not an active person")
    return Person(caller["sub"], caller["roles"])


def directory_entry(caller: str) -> Any:
    return ask_directory("GET", f"/grants/{quote(caller, safe='')}")


def is_granted(proposal: Proposal, proposer: str) -> bool:
    package = canonicalize_name(proposal.package)
    needed = {"operation": proposal.operation, "registry": proposal.registry, "package": package}
    return needed in directory_entry(proposer)["grants"]


def policy_revision(proposer: str) -> str:
    return str(directory_entry(proposer)["revision"])


def fetch_wheel(reference: str) -> Wheel:
    path = f"/artifacts/{quote(reference, safe='')}"
    filename = call("GET", "ARTIFACTS", path).json()["filename"]
    return Wheel(filename, call("GET", "ARTIFACTS", f"{path}/content").content)


def upload(release: Release, wheel: Wheel) -> None:
    form = {
        ":action": "file_upload",
        "protocol_version": "1",
        "metadata_version": "2.1",
        "filetype": "bdist_wheel",
        "name": release.package,
        "version": release.version,
        "sha256_digest": wheel.digest,
    }
    files = {"content": (wheel.filename, wheel.content)}
    call(
        "POST", "INTERNAL", "/legacy/", data=form, files=files, auth=("__token__", setting("INTERNAL_TOKEN"))
    )


def published_digests(release: Release) -> set[str]:
    headers = {"Accept": "application/vnd.pypi.simple.v1+json"}
    index = call("GET", "INTERNAL", f"/simple/{canonicalize_name(release.package)}/", headers=headers).json()
    return {
        file["hashes"]["sha256"]
        for file in index["files"]
        if parse_wheel_filename(file["filename"])[1] == Version(release.version)
    }
