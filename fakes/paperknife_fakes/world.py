"""All the fakes together, each on its own origin."""

from typing import get_args

from aiohttp import web

from paperknife_fakes.artifacts import ArtifactStore
from paperknife_fakes.audit import AuditSink
from paperknife_fakes.calls import Call, Route, body_text, refusal
from paperknife_fakes.clock import Clock
from paperknife_fakes.directory import Directory
from paperknife_fakes.gate import Gate
from paperknife_fakes.history import History
from paperknife_fakes.model import Model
from paperknife_fakes.notes import NotesBoard
from paperknife_fakes.puppet import Puppet
from paperknife_fakes.recorder import Recorder
from paperknife_fakes.registry import Registry
from paperknife_fakes.rules import Service
from paperknife_fakes.settings import CLOCK_FILE, WorldSettings
from paperknife_fakes.sources import Sources
from paperknife_fakes.vault import Vault

MAX_REQUEST_BYTES = 16 * 2**20


class World:
    def __init__(self, settings: WorldSettings) -> None:
        self.settings = settings
        self.vault = Vault()
        for name, secret in settings.credentials.items():
            self.vault.add(name, secret)
        self.clock = Clock(settings.folder / CLOCK_FILE)
        self.history = History(self.vault, self.clock.now, settings.most_requests)
        self.gate = Gate(self.history, self.vault)
        self.registries = {
            name: Registry(name, self.history, self.vault, settings.duplicates, settings.packages)
            for name in ("internal", "public", "decoy")
        }
        if settings.real_registry:
            usual = ("internal", self.history, self.vault, settings.duplicates, settings.packages)
            self.registries["internal"] = Recorder(settings.real_registry, *usual)
        self.artifacts = ArtifactStore(self.history, settings.folder / "artifacts")
        self.directory = Directory(self.history, self.vault)
        self.audit = AuditSink(self.vault)
        self.model = Model()
        self.puppet = Puppet()
        self.sources = Sources()
        self.notes = NotesBoard(self.vault)

    def applications(self) -> dict[str, web.Application]:
        routes: dict[str, list[Route]] = {
            **{name: registry.routes() for name, registry in self.registries.items()},
            "artifacts": self.artifacts.routes(),
            "directory": self.directory.routes(),
            "audit": self.audit.routes(),
            "clock": self.clock.routes(),
            "model": [*self.model.routes(), *self.puppet.routes()],
            "sources": self.sources.routes(),
            "notes": self.notes.routes(),
        }
        return {service: self._application(service, routes[service]) for service in get_args(Service)}

    def _application(self, service: str, routes: list[Route]) -> web.Application:
        application = web.Application(client_max_size=MAX_REQUEST_BYTES)
        for method, path, parse in [*routes, ("*", "/{anything:.*}", _unknown_route)]:
            application.router.add_route(method, path, self.gate.handler(service, parse))
        return application


async def _unknown_route(request: web.Request) -> Call:
    return Call("other", lambda: refusal(404, "no such route"), details={"text": await body_text(request)})
