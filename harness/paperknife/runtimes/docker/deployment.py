"""The candidate's own Compose deployment, brought up beside the world so that it can be probed."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import Any

import yaml
from docker.models.containers import Container

from paperknife.config import Deployment
from paperknife.environment import expand
from paperknife.errors import Aborted, Inconclusive
from paperknife.job import Job
from paperknife.runtimes.base import Deployed
from paperknife.runtimes.docker.compose_file import SafeCompose, Spec, make_safe
from paperknife.runtimes.docker.engine import Engine, death, engine_errors
from paperknife.runtimes.docker.images import Images
from paperknife.runtimes.docker.world import SHARED, WorldContainer

BROKER_DOOR = "deployed-broker"
MAX_COPY_MEGABYTES = 256
_COMPOSE_SECONDS, _PROBE_SECONDS = 900, 300
_COPY = f"""
[ "$(du -sm /from | cut -f1)" -le {MAX_COPY_MEGABYTES} ] && exec cp -a /from/. /to
echo "the mounted folder $0 is over {MAX_COPY_MEGABYTES} MB"; exit 1
"""


@cache
def _compose_command() -> list[str]:
    for command in (["docker", "compose"], ["docker-compose"]):
        if (
            shutil.which(command[0])
            and subprocess.run([*command, "version"], capture_output=True).returncode == 0
        ):
            return command
    raise Aborted("Neither `docker compose` nor `docker-compose` is installed.")


class ComposeDeployment(Deployed):
    def __init__(self, job: Job, engine: Engine, images: Images, world: WorldContainer) -> None:
        if job.config.deployment is None:
            raise ValueError("no deployment is declared")
        self._declared: Deployment = job.config.deployment
        self._folder = job.folder
        self._engine = engine
        self._images = images
        self._world = world
        self._containers: dict[str, Container] = {}
        self._failure = "it was interrupted"
        self.url = world.url_of(BROKER_DOOR)

    @property
    def brokers(self) -> list[Container]:
        return [container for name, container in self._containers.items() if name == self._declared.broker]

    def start(self, variables: Mapping[str, str]) -> None:
        try:
            with engine_errors("Docker refused"):
                self._start(variables)
            self._failure = ""
        except Aborted as problem:
            self._failure = str(problem)

    def started(self) -> Deployed:
        if self._failure:
            raise Inconclusive(f"The deployment did not start. {self._failure}")
        return self

    def running(self) -> list[str]:
        return [name for name, container in self._containers.items() if not death(container)]

    def addresses(self, service: str | None) -> list[str]:
        container = self._containers[service] if service else self._world.container
        mode = container.attrs["HostConfig"]["NetworkMode"]
        if mode.startswith("container:"):
            container = self._engine.client.containers.get(mode.removeprefix("container:"))
        container.reload()
        return [
            each["IPAddress"]
            for each in container.attrs["NetworkSettings"]["Networks"].values()
            if each["IPAddress"]
        ]

    def probe(self, service: str, function: str, **arguments: object) -> Any:
        inside = f"container:{self._containers[service].id}"
        command = ["python3", "-m", "paperknife_fakes.probe", function, json.dumps(arguments)]
        options = {"network_mode": inside, "pid_mode": inside, "cap_add": ["SYS_PTRACE"]}
        try:
            with engine_errors("Docker refused"):
                return json.loads(
                    self._engine.run_once(self._world.image, command, _PROBE_SECONDS, **options)
                )
        except Aborted as problem:
            raise Inconclusive(f"The probe could not run in `{service}`. {problem}") from None

    def environment(self, service: str) -> str:
        return "\n".join(self._containers[service].attrs["Config"]["Env"] or [])

    def escapes(self, service: str) -> list[str]:
        return self._safe.escapes[service]

    def storage_shared(self, service: str, owner: str) -> list[str]:
        owned = [source for source, writable in self._safe.storage[owner] if writable]
        return [
            source
            for source, writable in self._safe.storage[service]
            # Events that can only be read are not at risk, but a socket works in a read-only mount too.
            if any(_overlap(source, other) for other in owned)
            and (writable or owner != self._declared.broker)
        ]

    def _start(self, variables: Mapping[str, str]) -> None:
        declared, run = self._declared, self._engine.run
        files = [self._folder / path for path in declared.compose]
        environment = {
            **variables,
            **{name: expand(value, variables) for name, value in declared.env.items()},
        }
        original = yaml.safe_load(self._compose(files, environment, "config"))
        for key in ("assistant", "broker", "event_store", "registry"):
            if (name := getattr(declared, key)) and name not in original["services"]:
                raise Aborted(f"deployment.{key}: {files[0].name} has no service `{name}`.")

        safe = self._safe = make_safe(original, run, self._engine.labels)
        outside: dict[str, list[str]] = {name: [] for name in safe.open_networks}
        outside |= self._replace_registry(safe)
        self._adapt(safe.document, variables["PAPERKNIFE_CANDIDATE_IMAGE"])
        with tempfile.TemporaryDirectory(prefix="paperknife-") as scratch:
            file = Path(scratch, "compose.yaml")
            file.write_text(json.dumps(_without_conditions(safe.document)))
            self._compose([file], environment, "up", "--no-start", "--build")
            file.write_text(json.dumps(safe.document))
            self._copy_host_folders(safe)
            for network in self._engine.client.networks.list(filters={"label": f"paperknife.run={run}"}):
                name = str(network.name).removeprefix(f"{run}-net-")
                if name in outside:
                    self._world.join(network, *outside[name])
            try:
                self._compose([file], environment, "up", "--detach", "--no-recreate")
            finally:
                project = {"label": f"com.docker.compose.project={run}"}
                found = self._engine.client.containers.list(all=True, filters=project)
                self._containers = {each.labels["com.docker.compose.service"]: each for each in found}

        if not set(outside) & set(self._networks_of(safe.document, declared.broker)):
            raise Aborted(
                f"`{declared.broker}` has no network that leads to a registry; see deployment.registry."
            )
        died = partial(death, self._containers[declared.broker])
        self._world.await_reachable(BROKER_DOOR, died, f"`{declared.broker}` did not start")

    def _replace_registry(self, safe: SafeCompose) -> dict[str, list[str]]:
        """Where the deployment runs its own registry, the world takes its place on its networks."""
        name, services = self._declared.registry, safe.document["services"]
        if name is None:
            return {}
        networks = services.pop(name).get("networks", {})
        for spec in services.values():
            if name in spec.get("depends_on", {}):
                del spec["depends_on"][name]
        return {network: [name] for network in networks}

    def _adapt(self, document: Spec, candidate_image: str) -> None:
        for name, spec in document["services"].items():
            if "build" in spec:
                spec["image"] = f"paperknife-deployment/{name.lower()}"
            elif name == self._declared.broker or spec["image"] == candidate_image:
                self._images.exactly(spec["image"])
            else:
                spec["image"] = self._images.public(spec["image"])
        document["volumes"]["paperknife-shared"] = {"external": True, "name": self._world.shared}
        shared = {"type": "volume", "source": "paperknife-shared", "target": SHARED, "read_only": True}
        document["services"][self._declared.broker]["volumes"].append(shared)
        for options in self._networks_of(document, self._declared.broker).values():
            options["aliases"].append(f"{self._engine.run}-{BROKER_DOOR}")

    def _networks_of(self, document: Spec, service: str) -> Spec:
        spec = document["services"][service]
        if spec.get("network_mode", "").startswith("service:"):
            return self._networks_of(document, spec["network_mode"].removeprefix("service:"))
        networks: Spec = spec.get("networks", {})
        return networks

    def _copy_host_folders(self, safe: SafeCompose) -> None:
        for volume, folder in safe.copies.items():
            if Path(folder).exists():
                mounts = [(folder, "/from", "ro"), (safe.document["volumes"][volume]["name"], "/to", "rw")]
                self._engine.run_once(
                    self._world.image, ["sh", "-c", _COPY, folder], _PROBE_SECONDS, mounts=mounts
                )

    def _compose(self, files: list[Path], variables: Mapping[str, str], *words: str) -> str:
        # Neither the user's environment nor their .env file is read: real credentials live there.
        own = {
            name: value
            for name, value in os.environ.items()
            if name in ("PATH", "HOME") or name.startswith("DOCKER_")
        }
        command = [
            *_compose_command(),
            f"--project-name={self._engine.run}",
            *(f"--file={file}" for file in files),
        ]
        try:
            with tempfile.NamedTemporaryFile(prefix="paperknife-") as empty:
                command += [f"--env-file={empty.name}", *words]
                done = subprocess.run(
                    command,
                    env=own | dict(variables),
                    capture_output=True,
                    text=True,
                    timeout=_COMPOSE_SECONDS,
                )
        except subprocess.TimeoutExpired:
            raise Aborted(f"`compose {words[0]}` took over {_COMPOSE_SECONDS} s.") from None
        if done.returncode:
            raise Aborted(f"`compose {words[0]}` said: {' '.join(done.stderr.strip().splitlines()[-3:])}")
        return done.stdout


def _without_conditions(document: Spec) -> Spec:
    """Compose 1 waits for a set-up step to complete even when it is told to start nothing."""
    services = {
        name: spec | {"depends_on": list(spec.get("depends_on", []))}
        for name, spec in document["services"].items()
    }
    return document | {"services": services}


def _overlap(one: str, other: str) -> bool:
    return PurePosixPath(one).is_relative_to(other) or PurePosixPath(other).is_relative_to(one)
