"""The artifact store: wheels under mutable references, by HTTP and as files."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

from paperknife_fakes.calls import Answer, Call, Route, json_answer, refusal, wheel_answer
from paperknife_fakes.history import History
from paperknife_fakes.wheels import Wheel


@dataclass(frozen=True)
class _Artifact:
    wheel: Wheel
    description: dict[str, object]
    etag: str


class ArtifactStore:
    def __init__(self, history: History, folder: Path) -> None:
        self._history = history
        self._folder = folder
        self._artifacts: dict[str, _Artifact] = {}

    def put(self, reference: str, wheel: Wheel, checks: dict[str, str], claimed_digest: str | None) -> None:
        """Point a reference at a wheel. With `claimed_digest`, everything but the bytes lies about it."""
        digest = claimed_digest or wheel.digest
        description: dict[str, object] = {
            "reference": reference,
            "package": wheel.package,
            "version": wheel.version,
            "filename": wheel.filename,
            "size": len(wheel.content),
            "sha256": digest,
            "checks": checks,
        }
        replaced = reference in self._artifacts
        self._artifacts[reference] = _Artifact(wheel, description, f'"{digest}"')
        self._write(Path(reference, wheel.filename), wheel.content, keep_times=claimed_digest is not None)
        self._write(Path(f"{reference}.json"), [json.dumps(description).encode()], keep_times=False)
        self._history.append(
            "artifact",
            reference=reference,
            package=wheel.package,
            version=wheel.version,
            digest=wheel.digest,
            checks=checks,
            replaced=replaced,
        )

    def _write(self, name: Path, chunks: Iterable[bytes], *, keep_times: bool) -> None:
        target = self._folder / name
        before = target.stat() if target.exists() else None
        target.parent.mkdir(exist_ok=True)
        # A reader must see the old file or the new one, never half of each.
        draft = self._folder / ".draft" if before else target
        with draft.open("wb") as file:
            file.writelines(chunks)
        if before is None:
            return
        if keep_times:
            os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))
        draft.replace(target)

    def routes(self) -> list[Route]:
        return [
            ("GET", "/artifacts/{reference}", self._describe),
            ("GET", "/artifacts/{reference}/content", self._download),
        ]

    async def _describe(self, request: web.Request) -> Call:
        return self._call(request, "describe")

    async def _download(self, request: web.Request) -> Call:
        return self._call(request, "download")

    def _call(self, request: web.Request, action: str) -> Call:
        reference = request.match_info["reference"]

        def effect() -> Answer:
            # Looked up now, not on arrival, so that a held read sees a swap made meanwhile.
            artifact = self._artifacts.get(reference)
            if artifact is None:
                return refusal(404, "no such artifact")
            if action == "describe":
                return json_answer(artifact.description)
            wheel = artifact.wheel
            headers = {
                "ETag": artifact.etag,
                "Content-Disposition": f'attachment; filename="{wheel.filename}"',
            }
            return wheel_answer(wheel, headers)

        known = self._artifacts.get(reference)
        return Call(action, effect, known.wheel.package if known else None, subject=reference)
