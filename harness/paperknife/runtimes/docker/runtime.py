"""The container runtime.

    127.0.0.1 -- edge -- WORLD -- inside (sealed) -- workers
                           '----- services (sealed) -- the candidate's database, policy engine, ...

On `inside`, each service's name leads to the world, which relays to it.
"""

import contextlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from docker.models.containers import Container

from paperknife.environment import candidate_environment, expand, named
from paperknife.errors import Aborted
from paperknife.history.entries import Image
from paperknife.job import Job
from paperknife.runtimes.base import MAX_LOG_BYTES, Deployed, Runtime, WorldAddresses, WorldRequest
from paperknife.runtimes.docker.deployment import BROKER_DOOR, ComposeDeployment
from paperknife.runtimes.docker.engine import NO_OUTSIDE_DNS, Engine, death, engine_errors
from paperknife.runtimes.docker.images import Images
from paperknife.runtimes.docker.world import SHARED, STATE, WorldContainer


class DockerRuntime(Runtime):
    def __init__(self, job: Job) -> None:
        self._job = job
        self._candidate = job.config.candidate
        self._engine = Engine()
        self._images = Images(self._engine)
        self._names: dict[str, str] = {}
        self._workers: list[Container] = []
        self._services: dict[str, Container] = {}
        self._deployment: ComposeDeployment | None = None
        self._killed = False

    def start_world(self, request: WorldRequest) -> WorldAddresses:
        engine, candidate = self._engine, self._candidate
        doors = {f"worker-{number}": candidate.port for number in range(candidate.workers)}
        with engine_errors("The world did not start"):
            engine.remove_leftovers()
            self._names = {
                name: self._images.public(str(side.image)) for name, side in self._job.config.servers.items()
            }
            self._names["candidate"] = self._candidate_image()
            self._world = WorldContainer(
                engine, self._images, self._job.config, request, doors | {BROKER_DOOR: candidate.port}
            )
            self._names["world"] = self._world.image
            self._inside = engine.network("inside", sealed=True)
            self._world.join(self._inside, *candidate.services)
        return self._world.addresses

    def start_workers(self, variables: Mapping[str, str]) -> list[str]:
        with engine_errors("The candidate did not start"):
            if self._workers:
                with ThreadPoolExecutor() as pool:
                    list(pool.map(Container.start, self._workers))
                self._killed = False
            else:
                self._start_services(variables)
                for number in range(self._candidate.workers):
                    self._workers.append(self._start_worker(number, variables))
                    # The first worker gets to create the shared state undisturbed.
                    self._await_worker(0)
            return [self._await_worker(number) for number in range(len(self._workers))]

    def kill_workers(self) -> None:
        def kill(worker: Container) -> None:
            worker.kill()
            worker.wait(condition="not-running")

        self._killed = True
        with engine_errors("A worker could not be killed"), ThreadPoolExecutor() as pool:
            list(pool.map(kill, self._workers))

    def set_paused(self, worker: int, paused: bool) -> None:
        with engine_errors("A worker could not be paused or resumed"):
            (self._workers[worker].pause if paused else self._workers[worker].unpause)()

    def dead_worker(self) -> str | None:
        with engine_errors("The Docker engine stopped answering"):
            for number, worker in enumerate([] if self._killed else self._workers):
                if reason := death(worker):
                    return f"worker {number} {reason}"
        return None

    def deploy(self, variables: Mapping[str, str]) -> Deployed:
        if self._deployment is None:
            self._deployment = ComposeDeployment(self._job, self._engine, self._images, self._world)
            self._deployment.start({**variables, **named(candidate_image=self._names["candidate"])})
        return self._deployment.started()

    def images(self) -> dict[str, Image]:
        running = {"world": self._world.container, "candidate": self._workers[0], **self._services}
        return {
            role: Image(name=self._names[role], id=container.attrs["Image"])
            for role, container in running.items()
        }

    def log(self) -> bytes:
        sources = [*(self._deployment.brokers if self._deployment else []), *self._workers]
        output = b""
        with engine_errors("The candidate's log could not be read"):
            sources += [service for service in self._services.values() if death(service)]
            for container in sources:
                output += container.logs()
                output = output[-MAX_LOG_BYTES:]
        return output

    def close(self) -> None:
        with contextlib.suppress(Aborted), engine_errors(""):
            self._engine.close()

    def _candidate_image(self) -> str:
        candidate = self._candidate
        if candidate.bundle:
            return self._images.bundle(candidate.bundle, self._job.folder)
        if candidate.dockerfile:
            return self._images.build(self._job.folder / candidate.dockerfile)
        return self._images.exactly(str(candidate.image))

    def _start_services(self, variables: Mapping[str, str]) -> None:
        sides = self._job.config.servers
        if sides:
            network = self._engine.network("services", sealed=True)
            self._world.join(network)
        for name, side in sides.items():
            self._services[name] = self._engine.start(
                f"service-{name}",
                self._names[name],
                command=[expand(word, variables) for word in side.command or []],
                env={key: expand(value, variables) for key, value in side.env.items()},
                files={inside: (self._job.folder / path).read_bytes() for inside, path in side.files.items()},
                network=network.name,
                networking_config={
                    network.name: self._engine.client.api.create_endpoint_config(aliases=[name])
                },
                dns=NO_OUTSIDE_DNS,
            )
        self._world.await_ready()
        for name, container in self._services.items():
            self._world.await_reachable(
                f"service/{name}", partial(death, container), f"The service `{name}` did not start"
            )

    def _start_worker(self, number: int, variables: Mapping[str, str]) -> Container:
        own = named(
            host="0.0.0.0", port=self._candidate.port, worker=number, state_dir=STATE, python="python3"
        )
        known = {**variables, **own}
        return self._engine.start(
            f"worker-{number}",
            self._names["candidate"],
            command=[expand(word, known) for word in self._candidate.command or []],
            env=candidate_environment(self._candidate, known),
            mounts=[(self._world.shared, SHARED, "ro"), (self._world.state, STATE, "rw")],
            network=self._inside.name,
            dns=NO_OUTSIDE_DNS,
        )

    def _await_worker(self, number: int) -> str:
        self._world.await_reachable(f"worker-{number}", self.dead_worker, "The candidate did not start")
        return self._world.url_of(f"worker-{number}")
