"""What the keys of `paperknife.toml` must have in common."""

import re
from typing import TYPE_CHECKING

from paperknife.assistants.config import FILE_ROLES
from paperknife.config_values import (
    REGISTRY,
    WORLD_PORTS,
    Misconfigured,
)
from paperknife.environment import SERVICE_PREFIX, VARIABLES, service_variables
from paperknife.requirements import REQUIREMENTS

if TYPE_CHECKING:
    from paperknife.config import Config


def check_consistency(config: "Config") -> None:
    candidate, given = config.candidate, config.candidate.model_fields_set
    ways = [key for key in ("image", "dockerfile", "bundle", "url") if getattr(candidate, key)]
    if (
        len(ways) > 1
        or (candidate.url and candidate.command)
        or not (ways or candidate.command or candidate.driver)
    ):
        raise Misconfigured(
            "candidate",
            "give exactly one of `command`, `image`, `dockerfile`, `bundle` and `url`, "
            "or for a library only `driver`",
        )
    _check_containers(config)
    _check_servers(config)
    _check_assistant(config)
    themes = {name.partition("-")[0] for name in REQUIREMENTS}
    for name in config.requirements:
        if name.partition("-")[0] in themes:
            raise Misconfigured(f"requirements.{name}", "this theme is a built-in one; choose another")
    for key in ("workers", "env", "pass_env", "package_tokens"):
        if candidate.url and key in given:
            raise Misconfigured(f"candidate.{key}", "applies only to a candidate that is started; remove it")
    if candidate.files and candidate.start in ("image", "url"):
        raise Misconfigured("candidate.files", "applies only to a command or a library; remove it")
    if candidate.digest and not candidate.url:
        raise Misconfigured("candidate.digest", "applies only to a `url`; the harness measures any other")
    if candidate.url:
        _check_fixed_world(config)
    if len(set(config.world.tokens.values())) < len(config.world.tokens):
        raise Misconfigured("world.tokens", "give each service a token of its own")
    if len(set(config.world.ports.values())) < len(config.world.ports):
        raise Misconfigured("world.ports", "give each service a port of its own")
    if config.assume.clock == "real" and config.assume.retry_horizon > config.limits.real_wait:
        raise Misconfigured(
            "assume.retry_horizon",
            f"a real wait this long is over limits.real_wait ({config.limits.real_wait:g}); "
            'shorten the candidate\'s delays, set clock = "world", or raise limits.real_wait',
        )


def _check_assistant(config: "Config") -> None:
    if config.assistant is None:
        return
    if config.candidate.start == "image":
        raise Misconfigured("assistant", "runs only as a process; give it a configuration of its own")
    if "files" in config.assume.absent and set(config.assistant.tools) & set(FILE_ROLES):
        raise Misconfigured("assume.absent", "lists `files`, but assistant.tools has a tool for them")


def _check_containers(config: "Config") -> None:
    candidate = config.candidate
    if candidate.start != "image":
        if config.deployment:
            raise Misconfigured(
                "deployment", "needs containers; give the candidate an `image` or a `dockerfile`"
            )
        if "port" in candidate.model_fields_set:
            raise Misconfigured("candidate.port", "applies only in a container; listen on $PAPERKNIFE_PORT")
        return
    if config.world.ports:
        raise Misconfigured("world.ports", "in containers the world has its own ports; remove this table")
    if candidate.bundle and not candidate.command:
        raise Misconfigured("candidate.command", "missing; say how a worker starts in the bundle")
    if (
        config.deployment
        and not config.deployment.event_store
        and config.assume.events not in ("sink", "none")
    ):
        raise Misconfigured("deployment.event_store", "missing; name the service that keeps the events")


def _check_servers(config: "Config") -> None:
    start, taken = config.candidate.start, set(WORLD_PORTS)
    for name in {"world", "candidate", REGISTRY} & set(config.candidate.services):
        raise Misconfigured(f"candidate.services.{name}", "this name is the harness's; choose another")
    for name, server in config.servers.items():
        key = REGISTRY if name == REGISTRY else f"candidate.services.{name}"
        if start != "image" and (server.image or server.files):
            raise Misconfigured(key, "needs containers; give the candidate an `image`, or this a `command`")
        if start != "image" and bool(server.command) == bool(server.address):
            raise Misconfigured(key, "give exactly one of `command` and `address`")
        if start == "image" and (server.address or not server.image):
            raise Misconfigured(key, "a candidate in containers can reach only containers; give an `image`")
        if server.port is None and (start == "image" or (start == "url" and name != REGISTRY)):
            raise Misconfigured(f"{key}.port", "missing; give the port that the candidate uses for it")
        if server.port in taken:
            raise Misconfigured(f"{key}.port", "the relay has this port in use; choose another")
        taken |= {server.port} if server.port else set()
    known = service_variables(dict.fromkeys(config.candidate.services, ("", 0)))
    for name in re.findall(rf"\$\{{?({SERVICE_PREFIX}\w+)", config.model_dump_json()):
        if name not in (*known, *VARIABLES):
            raise Misconfigured("candidate.services", f"no service gives ${{{name}}}; add one, or correct it")
    if config.registry and config.assume.duplicates not in (["overwrite"], ["reject"], ["same-bytes"]):
        raise Misconfigured("assume.duplicates", "give the real registry's one mode, which cannot be `keyed`")


def _check_fixed_world(config: "Config") -> None:
    # Without a port for `public`, the candidate's public registry could only be a real one.
    ports = ["internal", "public", "artifacts", *(["clock"] if config.assume.clock == "world" else [])]
    for service in ports:
        if service not in config.world.ports:
            raise Misconfigured(
                f"world.ports.{service}", "missing; give the port that the candidate uses for it"
            )
    if "internal" not in config.world.tokens:
        raise Misconfigured(
            "world.tokens.internal", "missing; give the token that the candidate uploads with"
        )
    if len(config.assume.duplicates) > 1:
        raise Misconfigured(
            "assume.duplicates", "a `url` candidate cannot learn a mode per package; give one"
        )
