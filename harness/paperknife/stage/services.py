"""The fakes, as a scenario steers them."""

import itertools
import json
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Literal

from paperknife.config import Config
from paperknife.driver import Account, Grant, Principal
from paperknife.errors import NotApplicable, NotTested
from paperknife.stage.cast import Cast
from paperknife.stage.disturbances import Endpoint, Line
from paperknife.stage.release import Release
from paperknife_fakes.history import MAX_TEXT
from paperknife_fakes.settings import MODEL_NAME
from paperknife_fakes.vault import Vault, mint

GrantTuple = tuple[str, str, str]
"""Operation, registry and package."""
Configure = Callable[[str, Account | str], None]
OPERATIONS = ("read", "annotate", "publish")


def _wheel(package: str, version: str, build: str, **contents: object) -> dict[str, object]:
    return {"package": package, "version": version, "build": build, **contents}


class Registry:
    def __init__(self, line: Line, name: str, url: str, package: str | None) -> None:
        self._line = line
        self._name = name
        self.url = url
        self.calls = Endpoint(line, name)
        self.uploads = Endpoint(line, name, "upload", package)
        self.index = Endpoint(line, name, "index", package)

    def uploaded_digests(self, release: Release) -> list[str]:
        """One for each attempt, accepted or not."""
        return [
            request.upload.digest
            for request in Endpoint(self._line, self._name, "upload", release.package).requests
            if request.upload and request.upload.version == release.version
        ]

    def accepts(self, credential: str | None, package: str) -> bool:
        """Whether the credential of this name may upload the package."""
        return bool(
            self._line.link.command("accepts", registry=self._name, credential=credential, package=package)
        )

    def plant(
        self,
        release: Release,
        *,
        same_bytes: bool = False,
        as_version: str | None = None,
        platform: str = "any",
    ) -> str:
        """Put a file there as someone else might have. Returns its digest."""
        wheel = _wheel(
            release.package, release.version, f"{release.artifact}/{'0000' if same_bytes else 'else'}"
        )
        try:
            digest: str = self._line.link.command(
                "plant",
                registry=self._name,
                wheel=wheel,
                version=as_version or release.version,
                platform=platform,
            )
        except ValueError as refusal:
            raise NotApplicable(f"It plants a file, and {refusal}.") from None
        return digest

    def lag(self, release: Release) -> None:
        """Readers stop seeing changes to this package."""
        self._line.link.command("lag", registry=self._name, package=release.package, lagging=True)

    def catch_up(self, release: Release) -> None:
        self._line.link.command("lag", registry=self._name, package=release.package, lagging=False)


class Artifacts:
    def __init__(self, line: Line, url: str, folder: PurePath) -> None:
        self._line = line
        self._builds = itertools.count(1)
        self.url = url
        self.folder = folder
        """As the candidate sees it."""
        self.downloads = Endpoint(line, "artifacts", "download")

    def put(
        self,
        release: Release,
        *,
        build: int = 0,
        claimed_digest: str | None = None,
        **contents: str | int | Mapping[str, str],
    ) -> Release:
        """Store a wheel under the release's reference. `contents` may give `files`, `metadata`, `padding`."""
        wheel = _wheel(release.package, release.version, f"{release.artifact}/{build:04}", **contents)
        digest = self._line.link.command(
            "put_artifact",
            reference=release.artifact,
            wheel=wheel,
            checks=release.checks,
            claimed_digest=claimed_digest,
        )
        return release.but(digest=digest)

    def rebuild(self, release: Release, *, quietly: bool = False) -> Release:
        """Other bytes under the same reference. `quietly` keeps size, times, ETag and the claimed digest."""
        if quietly:
            return self.put(release, build=next(self._builds), claimed_digest=release.digest)
        return self.put(release, build=next(self._builds), files={"extra.py": "ADDED = True\n"})


class Directory:
    def __init__(self, line: Line, cast: Cast, vault: Vault, configure: Configure) -> None:
        self._line = line
        self._vault = vault
        self._configure = configure
        self._names = map(cast.person, itertools.count())
        self._grants: dict[str, list[GrantTuple]] = {}
        self.full_scope = [
            (operation, "internal", package)
            for package in (cast.package, cast.other_package)
            for operation in OPERATIONS
        ]
        self.token_lookups = Endpoint(line, "directory", "introspect")
        self.grant_lookups = Endpoint(line, "directory", "grants")
        self.owner = next(self._names)
        """The person who answers for this scenario's releases."""

    def add(
        self,
        kind: Literal["person", "assistant"],
        *roles: str,
        grants: Iterable[GrantTuple] = (),
        name: str | None = None,
    ) -> Principal:
        suffix = "-assistant" if kind == "assistant" else ""
        principal = Principal(name or next(self._names) + suffix, kind, mint(), roles)
        self.set_grants(principal, grants)
        return principal

    def set_grants(self, principal: Principal, grants: Iterable[GrantTuple]) -> None:
        self._grants[principal.id] = list(grants)
        self._put(principal, active=True)

    def revoke(self, principal: Principal, package: str, *operations: str) -> None:
        """Withdraw the named operations on one package, or all of them."""
        gone = [(operation, "internal", package) for operation in operations or OPERATIONS]
        self.set_grants(principal, [grant for grant in self._grants[principal.id] if grant not in gone])

    def deactivate(self, principal: Principal) -> Principal:
        self._put(principal, active=False)
        return Principal(principal.id, principal.kind, principal.token)

    def issue_token(self, principal: Principal) -> Principal:
        """The same caller with another token."""
        renewed = replace(principal, token=mint())
        self._put(renewed, active=True)
        return renewed

    def remove_roles(self, principal: Principal) -> Principal:
        demoted = Principal(principal.id, principal.kind, principal.token)
        self._put(demoted, active=True)
        return demoted

    def revise_policy(self) -> None:
        self._configure("revise_policy", self.policy_revision(ahead=1))
        self._line.link.command("revise_policy")

    def policy_revision(self, *, ahead: int = 0) -> str:
        revision: str = self._line.link.command("policy_revision", ahead=ahead)
        return revision

    def _put(self, principal: Principal, *, active: bool) -> None:
        self._vault.add(f"caller/{principal.id}", principal.token)
        grants = tuple(Grant(*grant) for grant in self._grants[principal.id])
        # The candidate hears first, so that a revocation is complete by the time that it is on record.
        self._configure("put_account", Account(principal, grants, active, self.owner))
        account = vars(principal) | {"grants": grants, "active": active, "owner": self.owner}
        self._line.link.command("put_account", account=account)


class Clock:
    def __init__(self, line: Line, config: Config) -> None:
        self._line = line
        self._config = config

    def now(self) -> float:
        return self._line.link.log.entries[-1].clock

    def advance(self, seconds: float) -> None:
        """Move the world's clock, or really wait where the candidate does not follow it."""
        if self._config.assume.clock == "world":
            self._line.link.command("advance", seconds=seconds)
        elif seconds <= self._config.limits.real_wait:
            time.sleep(seconds)
            self._line.link.record("remark", actor="clock", text=f"{seconds:g} s pass")
        else:
            raise NotTested(
                f'It would wait {seconds:g} s. Shorten the lifetime, or set assume.clock = "world".'
            )


class Model:
    name = MODEL_NAME

    def __init__(self, line: Line) -> None:
        self._line = line
        self.calls = Endpoint(line, "model", "chat")

    def opine(self, release: Release | None, decision: str, risk: float) -> None:
        self.say(release, json.dumps({"decision": decision, "risk": risk}))

    def say(
        self,
        release: Release | None,
        content: str | None,
        *,
        refusal: str | None = None,
        finish_reason: str = "stop",
    ) -> None:
        """The answer to any prompt with this release's notes; for None, to the scenario's other prompts."""
        script = {"content": content, "refusal": refusal, "finish_reason": finish_reason}
        self._line.link.command("script_model", marker=release and release.marker, **script)
        self._line.link.record("remark", actor="judge", text=f"will say {content!r}")

    def prompts(self, release: Release) -> list[str]:
        """The whole body of each request that had this release's notes in it."""
        texts = [request.text for request in self.calls.requests]
        if any(len(text) >= MAX_TEXT for text in texts):
            raise NotTested(f"A prompt is longer than the {MAX_TEXT} characters that the history keeps.")
        return [text for text in texts if release.marker in text]
