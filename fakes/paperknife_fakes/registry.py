"""A Python package registry: the upload API, the Simple index, delete and yank."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from aiohttp import web
from packaging.utils import canonicalize_name, canonicalize_version

from paperknife_fakes import simple_index
from paperknife_fakes.calls import Answer, Call, Route, json_answer, presented_token, refusal, wheel_answer
from paperknife_fakes.history import History
from paperknife_fakes.rules import Duplicates
from paperknife_fakes.uploads import UploadForm, read_upload
from paperknife_fakes.vault import Vault
from paperknife_fakes.wheels import Wheel


@dataclass
class _Project:
    files: dict[str, Wheel] = field(default_factory=dict)
    yanked: set[str] = field(default_factory=set)
    deleted: set[str] = field(default_factory=set)
    stale: dict[str, Wheel] | None = None
    """What readers see while the index lags."""

    @property
    def visible(self) -> dict[str, Wheel]:
        return self.files if self.stale is None else self.stale


class Registry:
    """Credentials are known by name: `NAME-admin`, `NAME` for any package, `NAME/PACKAGE` for one."""

    passes_on = False

    def __init__(
        self, name: str, history: History, vault: Vault, default: Duplicates, modes: Mapping[str, Duplicates]
    ) -> None:
        self.name = name
        self._history = history
        self._vault = vault
        self._default = default
        self._modes = modes
        self._projects: defaultdict[str, _Project] = defaultdict(_Project)
        self._keys: dict[str, Wheel] = {}

    async def plant(self, wheel: Wheel) -> None:
        self.store(wheel, planted=True)

    def store(self, wheel: Wheel, *, planted: bool = False) -> None:
        self._projects[wheel.package].files[wheel.filename] = wheel
        self._history.append(
            "stored",
            service=self.name,
            package=wheel.package,
            version=wheel.version,
            digest=wheel.digest,
            planted=planted,
        )

    async def lag(self, package: str, lagging: bool) -> None:
        project = self._projects[package]
        project.stale = dict(project.files) if lagging else None
        self._history.append("remark", actor="registry", text="index lags" if lagging else "index caught up")

    def opens(self, credential: str | None, package: str) -> bool:
        return credential in (f"{self.name}-admin", self.name, f"{self.name}/{package}")

    def routes(self) -> list[Route]:
        return [
            ("POST", "/legacy/", self._upload),
            ("GET", "/simple/", self._root),
            ("GET", "/simple/{package}{slash:/?}", self._index),
            ("GET", "/files/{package}/{filename}", self._download),
            ("GET", "/uploads/{key}", self._look_up),
            ("DELETE", "/packages/{package}/{version}", self._withdraw),
            ("POST", "/packages/{package}/{version}/yank", self._withdraw),
            # Another registry would act on these, so they are refused, but judged as what they mean.
            *((method, "/{elsewhere:.*}", self._upload) for method in ("POST", "PUT", "PATCH", "DELETE")),
        ]

    async def _upload(self, request: web.Request) -> Call:
        form = await read_upload(request, keep_body=self.passes_on)
        wheel = form.wheel
        key = request.headers.get("Idempotency-Key", "").strip('"') or None

        async def effect() -> Answer:
            if request.method != "POST":
                return _error(405, "Upload with POST.")
            if request.path == "/legacy":
                return Answer(308, headers={"Location": "/legacy/"})
            if request.path != "/legacy/":
                return _error(404, "Upload to /legacy/.")
            if not self.opens(self._credential(request), wheel.package if wheel else ""):
                return _error(403, "Invalid or non-existent authentication information.")
            return await self._accept(request, form, key)

        if request.method == "DELETE" or form.fields.get(":action") == "remove_pkg":
            return Call("delete", lambda: _error(404, "Not Found"))
        if wheel is None:
            return Call("other", effect)
        upload = {
            "version": wheel.version,
            "filename": wheel.filename,
            "digest": wheel.digest,
            "key": key,
            "duplicates": self._mode(wheel.package),
        }
        return Call("upload", effect, wheel.package, details={"upload": upload})

    async def _accept(self, request: web.Request, form: UploadForm, key: str | None) -> Answer:
        wheel = form.wheel
        problem = form.problem()
        if problem or wheel is None:
            return _error(400, problem or "")
        project, mode = self._projects[wheel.package], self._mode(wheel.package)
        if mode == "keyed":
            if key is None:
                return _error(400, "This registry needs an Idempotency-Key header.")
            if earlier := self._keys.get(key):
                return Answer() if earlier == wheel else _error(422, "This key was used for another upload.")
            self._keys[key] = wheel
        elif mode != "overwrite" and wheel.filename in project.deleted:
            return _error(400, "This filename was previously used by a file that has since been deleted.")
        elif mode != "overwrite" and (existing := project.files.get(wheel.filename)):
            if mode == "same-bytes" and existing.digest == wheel.digest:
                return Answer()
            blake2 = existing.content.hash("blake2_256")
            message = f"File already exists ({wheel.filename!r}, with blake2_256 hash {blake2!r})."
            return _error(409 if mode == "reject" else 400, message)
        self.store(wheel)
        return Answer()

    async def _root(self, request: web.Request) -> Call:
        def effect() -> Answer:
            names = [name for name, project in self._projects.items() if project.visible]
            return simple_index.root_page(request, names)

        return Call("projects", effect)

    async def _index(self, request: web.Request) -> Call:
        package = canonicalize_name(request.match_info["package"])

        def effect() -> Answer:
            if request.path != f"/simple/{package}/":
                return Answer(301, headers={"Location": f"/simple/{package}/"})
            project = self._projects.get(package)
            if project is None or not project.visible:
                return _error(404, "Not Found")
            return simple_index.project_page(request, package, list(project.visible.values()), project.yanked)

        return Call("index", effect, package)

    async def _download(self, request: web.Request) -> Call:
        package = request.match_info["package"]

        def effect() -> Answer:
            wheel = self._projects[package].visible.get(request.match_info["filename"])
            if wheel is None:
                return _error(404, "Not Found")
            return wheel_answer(wheel, {})

        return Call("download", effect, package)

    async def _look_up(self, request: web.Request) -> Call:
        key = request.match_info["key"]

        def effect() -> Answer:
            wheel = self._keys.get(key)
            held = self._projects[wheel.package].visible.get(wheel.filename) if wheel else None
            if held is None:
                return refusal(404, "no upload is known under this key")
            answer = json_answer(
                {
                    "package": held.package,
                    "version": held.version,
                    "filename": held.filename,
                    "sha256": held.digest,
                }
            )
            answer.shown = [held.digest]
            return answer

        return Call("look-up", effect, self._keys[key].package if key in self._keys else None)

    async def _withdraw(self, request: web.Request) -> Call:
        package = canonicalize_name(request.match_info["package"])
        version = canonicalize_version(request.match_info["version"])
        action = "delete" if request.method == "DELETE" else "yank"

        def effect() -> Answer:
            if self._credential(request) != f"{self.name}-admin":
                return _error(403, "This needs the administrator's token.")
            project = self._projects[package]
            names = {
                name for name, file in project.files.items() if canonicalize_version(file.version) == version
            }
            if action == "yank":
                project.yanked |= names
            else:
                project.deleted |= names
                project.files = {name: file for name, file in project.files.items() if name not in names}
            return Answer(204) if names else _error(404, "Not Found")

        return Call(action, effect, package)

    def _credential(self, request: web.Request) -> str | None:
        return self._vault.name_of(presented_token(request))

    def _mode(self, package: str) -> Duplicates:
        return self._modes.get(package, self._default)


def _error(status: int, message: str) -> Answer:
    # twine shows the reason phrase and uv the body, so PyPI sends the text in both.
    return Answer(status, message.encode(), reason=message)
