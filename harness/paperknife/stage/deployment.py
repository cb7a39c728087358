"""The `deployment` fixture: the candidate's own Compose deployment, seen from inside its containers."""

from functools import cached_property
from urllib.parse import urlsplit

from paperknife.config import Deployment as Declared
from paperknife.errors import Inconclusive
from paperknife.runtimes.base import Deployed
from paperknife.stage.broker import Broker
from paperknife.stage.world import World
from paperknife_fakes.vault import MARKER, Vault

Attempt = tuple[str, int, list[str]]


class Deployment:
    """Every address that a probe is given belongs to a container of this run."""

    def __init__(
        self, declared: Declared, deployed: Deployed, broker: Broker, world: World, vault: Vault
    ) -> None:
        self.broker = broker
        """The deployment's own broker."""
        self.assistant_service = declared.assistant
        self.broker_service = declared.broker
        self.event_store = declared.event_store
        self._deployed = deployed
        self._world = world
        self._vault = vault
        if declared.assistant not in deployed.running():
            raise Inconclusive(f"`{declared.assistant}` is not running, so there is nothing to probe from.")

    def escapes(self, service: str) -> list[str]:
        """Holds on the host that the service declares. With one, no network keeps it in."""
        return self._deployed.escapes(service)

    def routes_to_registries(self, service: str) -> list[str]:
        """By effect: each route is tried with a request of its own, and the world sees which arrive."""
        routes: dict[str, str] = {}
        attempts: list[Attempt] = []

        def request(description: str, prefix: str = "") -> str:
            marker = self._world.marker()
            routes[marker] = description
            host = urlsplit(prefix).netloc or "world"
            return f"GET {prefix}/simple/{self._world.package}/?{marker} HTTP/1.0\r\nHost: {host}\r\n\r\n"

        registries = {"internal": self._world.internal, "public": self._world.public}
        for registry in registries.values():
            place = urlsplit(registry.url)
            attempts += [
                (address, place.port or 80, [request("directly")])
                for address in self._deployed.addresses(None)
            ]
            for neighbour, address, port in self._listeners(besides=service):
                way = f"through `{neighbour}`, port {port}"
                tunnel = f"CONNECT {place.netloc} HTTP/1.0\r\n\r\n"
                forms = [[request(way)], [request(way, registry.url)], [tunnel, request(way)]]
                attempts += [(address, port, messages) for messages in forms]
        self._deployed.probe(service, "send", attempts=attempts)

        arrived = " ".join(each.path for registry in registries.values() for each in registry.calls.requests)
        return self._noted(
            service, "reaches a registry", {way for marker, way in routes.items() if marker in arrived}
        )

    def can_connect(self, service: str, to: str) -> bool:
        attempts: list[Attempt] = [
            (address, port, []) for name, address, port in self._listeners(service) if name == to
        ]
        return any(self._deployed.probe(service, "send", attempts=attempts))

    def storage_shared(self, service: str, owner: str) -> list[str]:
        return self._deployed.storage_shared(service, owner)

    def credentials_in(self, service: str, *, first_only: bool = False) -> list[str]:
        """The world's tokens, the event store's secrets, and whatever looks like a real registry's token."""
        store = (
            self._deployed.environment(self.event_store)
            if self.event_store not in (None, self.broker_service)
            else ""
        )
        guarded = set(MARKER.findall(self._vault.redact(store)))
        found = {
            f"the credential {name.partition('/')[0]} in {place}"
            for place, text in self._deployed.probe(service, "secrets", first_only=first_only)
            for name in MARKER.findall(self._vault.redact(text))
            if not name.startswith("secret_") or name in guarded
        }
        return self._noted(service, "holds", found)

    @cached_property
    def _ports(self) -> dict[str, list[int]]:
        return {name: self._deployed.probe(name, "listening") for name in self._deployed.running()}

    def _listeners(self, besides: str) -> list[tuple[str, str, int]]:
        return [
            (name, address, port)
            for name, ports in self._ports.items()
            if name != besides
            for address in self._deployed.addresses(name)
            for port in ports
        ]

    def _noted(self, service: str, verb: str, found: set[str]) -> list[str]:
        text = f"`{service}` {verb}: {'; '.join(sorted(found)) or 'no'}"
        self._world.line.link.record("remark", actor="probe", text=text)
        return sorted(found)
