"""A real registry in the place of `internal`. Each request is recorded as usual, and then passed on."""

import hashlib
import re
from typing import Any

import aiohttp
from aiohttp import web
from packaging.utils import canonicalize_name

from paperknife_fakes.calls import Answer, Call, Route, refusal
from paperknife_fakes.registry import Registry
from paperknife_fakes.rules import Duplicates
from paperknife_fakes.settings import RealRegistry
from paperknife_fakes.uploads import UploadForm
from paperknife_fakes.wheels import Wheel, build_wheel

_SHA256 = re.compile(rb"(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])")
_HTML, _JSON = "text/html", "application/vnd.pypi.simple.v1+json"
_PATIENCE = aiohttp.ClientTimeout(total=20)


class Recorder(Registry):
    """The world still checks the credential. Deleting and yanking are recorded and go no further."""

    passes_on = True

    def __init__(self, real: RealRegistry, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._real = real
        self._origin = f"http://{real.address[0]}:{real.address[1]}"
        self._stale: dict[str, dict[str, Answer]] = {}

    def routes(self) -> list[Route]:
        own = [route for route in super().routes() if route[0] != "GET" or route[2] == self._index]
        return [*own, ("GET", "/{path:.*}", self._fetch)]

    async def duplicate_mode(self, package: str) -> Duplicates:
        """Found by trying. Raises ValueError if it does not take and list even a first upload."""
        first, other = (build_wheel(package, "0.0.1", build) for build in ("first", "other"))
        answer = await self._put(first)
        if not await self._lists(first):
            raise ValueError(
                f"it answered {answer.status} to an upload at {self._real.upload_path}, "
                f"and {self._real.index_path}{package}/ does not show the file's SHA-256"
            )
        repeated = await self._put(first)
        await self._put(other)
        return (
            "overwrite" if await self._lists(other) else "same-bytes" if repeated.status < 300 else "reject"
        )

    async def plant(self, wheel: Wheel) -> None:
        await self._put(wheel)
        if not await self._lists(wheel):
            raise ValueError("the real registry does not let anyone replace a file")
        self.store(wheel, planted=True)

    async def lag(self, package: str, lagging: bool) -> None:
        self._stale.pop(package, None)
        if lagging:
            self._stale[package] = {form: await self._page(package, form) for form in (_HTML, _JSON)}
        await super().lag(package, lagging)

    async def _accept(self, request: web.Request, form: UploadForm, key: str | None) -> Answer:
        passed = {
            name: request.headers[name] for name in ("Content-Type", "User-Agent") if name in request.headers
        }
        answer = await self._pass_on(
            "POST",
            self._real.upload_path,
            passed | {"Content-Length": str(len(form.body))},
            form.body.stream(),
        )
        if answer.status < 300 and form.wheel and await self._lists(form.wheel):
            self.store(form.wheel)
        return answer

    async def _index(self, request: web.Request) -> Call:
        package = canonicalize_name(request.match_info["package"])
        accept = request.headers.get("Accept", _HTML)

        async def effect() -> Answer:
            if stale := self._stale.get(package):
                return stale[_JSON if _JSON in accept else _HTML]
            return await self._page(package, accept)

        return Call("index", effect, package)

    async def _fetch(self, request: web.Request) -> Call:
        """Files stand wherever the real registry's links say."""

        async def effect() -> Answer:
            answer = await self._pass_on("GET", request.raw_path, {})
            answer.shown = [hashlib.sha256(answer.body).hexdigest()]
            return answer

        name = request.path.rpartition("/")[2].partition("-")[0]
        return Call("download", effect, canonicalize_name(name))

    async def _page(self, package: str, accept: str) -> Answer:
        answer = await self._pass_on("GET", f"{self._real.index_path}{package}/", {"Accept": accept})
        answer.shown = [found.decode() for found in _SHA256.findall(answer.body)]
        return answer

    async def _lists(self, wheel: Wheel) -> bool:
        return wheel.digest in (await self._page(wheel.package, _HTML)).shown

    async def _put(self, wheel: Wheel) -> Answer:
        fields = {
            ":action": "file_upload",
            "protocol_version": "1",
            "metadata_version": "2.1",
            "pyversion": "py3",
        }
        fields |= {"name": wheel.package, "version": wheel.version, "filetype": "bdist_wheel"}
        form = aiohttp.FormData(fields | {"sha256_digest": wheel.digest}, quote_fields=False)
        form.add_field("content", b"".join(wheel.content), filename=wheel.filename)
        return await self._pass_on("POST", self._real.upload_path, {}, form)

    async def _pass_on(self, method: str, path: str, headers: dict[str, str], body: object = None) -> Answer:
        user, _, password = (self._real.login or "").partition(":")
        if user:
            headers = headers | {"Authorization": aiohttp.BasicAuth(user, password).encode()}
        try:
            async with aiohttp.request(
                method,
                self._origin + path,
                headers=headers,
                data=body,
                allow_redirects=False,
                timeout=_PATIENCE,
            ) as response:
                content = await response.read()
        except (aiohttp.ClientError, TimeoutError):
            return refusal(502, "the real registry gave no answer")
        # Some registries send a reader on to a public index for what they lack. Nothing may go there.
        if 300 <= response.status < 400:
            return refusal(404, "the real registry redirected")
        # Its own address in a link would lead around the recorder.
        links = (
            content
            if response.content_type.endswith("octet-stream")
            else content.replace(self._origin.encode(), b"")
        )
        return Answer(response.status, links, response.content_type)
