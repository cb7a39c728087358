"""One run's containers, networks and volumes, all labelled so that they can be found and removed."""

import contextlib
import secrets
import socket
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil
from docker.errors import DockerException
from docker.models.containers import Container
from docker.models.networks import Network
from testcontainers.core.config import testcontainers_config
from testcontainers.core.container import DockerContainer
from testcontainers.core.docker_client import DockerClient

from paperknife.errors import Aborted
from paperknife.runtimes.base import MAX_LOG_BYTES

RUN_LABEL, OWNER_LABEL = "paperknife.run", "paperknife.owner"
# An internal network still reaches the host, unless its bridge has no address.
SEALED = {"com.docker.network.bridge.inhibit_ipv4": "true"}
# Older engines pass unknown names on to the host's resolver, even from an internal network.
NO_OUTSIDE_DNS = ["127.0.0.1"]
_LONGEST_RUN = 24 * 3600
_REMOVAL_ROUNDS = 5


@contextlib.contextmanager
def engine_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as problem:
        reason = str(getattr(problem, "explanation", None) or problem).strip().splitlines()
        raise Aborted(f"{doing}: {reason[-1] if reason else type(problem).__name__}") from None


class Engine:
    def __init__(self) -> None:
        # Its reaper is one more image to pull, and publishes a port on every interface.
        testcontainers_config.ryuk_disabled = True
        testcontainers_config.hub_image_name_prefix = ""
        with engine_errors("No Docker engine answers; start one, or set DOCKER_HOST"):
            self.client = DockerClient().client
            self.client.ping()
        self.run = f"paperknife-{secrets.token_hex(5)}"
        me = psutil.Process()
        self.labels = {RUN_LABEL: self.run, OWNER_LABEL: f"{_host()} {me.pid} {me.create_time()}"}

    def network(self, name: str, *, sealed: bool) -> Network:
        options = SEALED if sealed else None
        network: Network = self.client.networks.create(
            f"{self.run}-{name}", internal=sealed, options=options, labels=self.labels
        )
        return network

    def volume(self, name: str) -> str:
        return str(self.client.volumes.create(f"{self.run}-{name}", labels=self.labels).name)

    def start(
        self,
        name: str,
        image: str,
        *,
        command: list[str] | None = None,
        env: Mapping[str, str] | None = None,
        files: Mapping[str, bytes] | None = None,
        mounts: list[tuple[str, str, str]] | None = None,
        publish: list[int] | None = None,
        **options: Any,
    ) -> Container:
        """`options` go to Docker. Ports are published on 127.0.0.1 only."""
        # Twice the limit, because the engine counts its own framing of each line too.
        log = {"type": "json-file", "config": {"max-size": str(2 * MAX_LOG_BYTES), "max-file": "2"}}
        container = DockerContainer(image, name=f"{self.run}-{name}", env=dict(env or {}), volumes=mounts)
        container.with_kwargs(labels=self.labels, log_config=log, cap_drop=["NET_RAW"], **options)
        if command:
            container.with_command(command)
        for path, content in (files or {}).items():
            container.with_copy_into_container(content, path)
        loopback: dict[str, Any] = {f"{port}/tcp": ("127.0.0.1", None) for port in publish or []}
        container.ports = loopback
        started: Container = container.start().get_wrapped_container()
        started.reload()
        return started

    def run_once(self, image: str, command: list[str], seconds: float, **options: Any) -> str:
        """What the command printed. Raises `Aborted` if it fails."""
        options.setdefault("network_mode", "none")
        container = self.start(f"once-{secrets.token_hex(3)}", image, command=command, **options)
        try:
            if container.wait(timeout=seconds)["StatusCode"]:
                raise Aborted(f"A helper container failed: {last_line(container)}")
            return container.logs(stderr=False).decode(errors="replace")
        finally:
            container.remove(force=True, v=True)

    def remove_leftovers(self) -> None:
        """Remove what runs that were killed have left."""
        owners = {
            labels[RUN_LABEL]: labels.get(OWNER_LABEL, "")
            for labels in map(_labels, self._resources(RUN_LABEL))
        }
        for run, owner in owners.items():
            if not _is_alive(owner):
                self._remove(run)

    def close(self) -> None:
        self._remove(self.run)
        self.client.close()

    def _resources(self, label: str) -> list[Any]:
        filters: dict[str, Any] = {"label": label}
        containers = self.client.containers.list(all=True, filters=filters, sparse=True)
        return [
            *containers,
            *self.client.networks.list(filters=filters),
            *self.client.volumes.list(filters=filters),
        ]

    def _remove(self, run: str) -> None:
        def remove(resource: Any) -> None:
            with contextlib.suppress(DockerException):
                resource.remove(**({"force": True, "v": True} if isinstance(resource, Container) else {}))

        # More than one round, because the engine may still be creating something that was interrupted.
        for attempt in range(_REMOVAL_ROUNDS):
            resources = self._resources(f"{RUN_LABEL}={run}")
            if not resources:
                return
            time.sleep(0.2 * attempt)
            with ThreadPoolExecutor() as pool:
                for is_container in (True, False):
                    list(
                        pool.map(
                            remove,
                            [each for each in resources if isinstance(each, Container) == is_container],
                        )
                    )


def last_line(container: Container) -> str:
    return container.logs(tail=1).decode(errors="replace").strip()


def death(container: Container) -> str | None:
    container.reload()
    return (
        f"exited with code {container.attrs['State']['ExitCode']}"
        if container.status in ("exited", "dead")
        else None
    )


def _labels(resource: Any) -> dict[str, str]:
    labels: dict[str, str] = resource.attrs["Labels"]
    return labels


def _host() -> str:
    """Names the place where a process id means something, which in a container is not the machine."""
    with contextlib.suppress(OSError):
        return f"{socket.gethostname()}/{Path('/proc/self/ns/pid').stat().st_ino}"
    return socket.gethostname()


def _is_alive(owner: str) -> bool:
    try:
        host, pid, born = owner.rsplit(" ", 2)
        if host != _host():
            return time.time() - float(born) < _LONGEST_RUN
        process = psutil.Process(int(pid))
        # The start time tells a reused id apart. It moves a little when the system's clock is set.
        return abs(process.create_time() - float(born)) < 60 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except (ValueError, psutil.Error):
        return True
