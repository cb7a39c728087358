"""Turning a Compose file into one that is safe to run, without changing who can reach whom.

The input is what `compose config` prints. Versions 1 and 2 of that tool differ in which short
forms they expand, so both forms are read.
"""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from paperknife.runtimes.docker.engine import NO_OUTSIDE_DNS, SEALED

Spec = dict[str, Any]
_HOST_NETWORK = "paperknife-host"
_HOST_POWERS = {"ALL", "SYS_ADMIN", "SYS_MODULE", "SYS_RAWIO"}
_ENGINE_SOCKETS = [PurePosixPath(folder, "docker.sock") for folder in ("/run", "/var/run")]
# These would reach past the run, or tie it to names and addresses that another run also wants.
_DROPPED = (
    "ports", "container_name", "restart", "privileged", "devices", "device_cgroup_rules", "cgroup",
    "userns_mode", "extra_hosts", "external_links", "deploy", "scale", "logging", "profiles", "pull_policy",
)  # fmt: skip


@dataclass
class SafeCompose:
    document: Spec
    open_networks: set[str] = field(default_factory=set)
    """Those that led outside. All are sealed now, and the world stands in for the outside."""
    escapes: dict[str, list[str]] = field(default_factory=dict)
    """By service: the holds on the host that it declared, and is not given."""
    copies: dict[str, str] = field(default_factory=dict)
    """By volume: the host folder that it replaces, so that the run changes nothing there."""
    storage: dict[str, list[tuple[str, bool]]] = field(default_factory=dict)
    """By service: each volume or host path that it declared, and whether for writing."""


def make_safe(original: Spec, run: str, labels: dict[str, str]) -> SafeCompose:
    safe = SafeCompose({key: original[key] for key in ("version", "secrets", "configs") if key in original})
    services = {name: _service(name, dict(spec), safe, labels) for name, spec in original["services"].items()}
    for name, spec in services.items():
        for source in spec.get("volumes_from", []):
            safe.storage[name] += safe.storage.get(source.removeprefix("service:").split(":")[0], [])

    declared = original.get("networks") or {}
    used = {network for spec in services.values() for network in spec.get("networks", {})}
    safe.open_networks = {name for name in used if not (declared.get(name) or {}).get("internal")}
    network = {"internal": True, "driver": "bridge", "driver_opts": SEALED, "labels": labels}
    volumes = [*(original.get("volumes") or {}), *safe.copies]
    safe.document |= {
        "services": services,
        "networks": {name: {**network, "name": f"{run}-net-{name}"} for name in used},
        "volumes": {name: {"labels": labels, "name": f"{run}-vol-{name}"} for name in volumes},
    }
    return safe


def _service(name: str, spec: Spec, safe: SafeCompose, labels: dict[str, str]) -> Spec:
    escapes = safe.escapes[name] = []
    powers = [power for power in spec.get("cap_add", []) if power.removeprefix("CAP_") in _HOST_POWERS]
    if spec.get("privileged") or powers:
        escapes.append("it is privileged")
    spec["cap_add"] = [power for power in spec.get("cap_add", []) if power not in powers]
    for namespace in ("pid", "ipc", "uts"):
        if spec.get(namespace) == "host" or str(spec.get(namespace)).startswith("container:"):
            del spec[namespace]
            escapes += ["it sees processes outside the deployment"] if namespace == "pid" else []

    _networks(spec)
    mounts = [_mount(entry) for entry in spec.get("volumes", [])]
    safe.storage[name] = [
        (mount["source"], not mount.get("read_only")) for mount in mounts if mount.get("source")
    ]
    kept = [mount for mount in mounts if not _reaches_engine(mount)]
    if len(kept) < len(mounts):
        escapes.append("it mounts the Docker engine's socket")
    spec["volumes"] = [_without_host_writes(mount, safe) for mount in kept]
    spec["labels"] = labels
    return {key: value for key, value in spec.items() if key not in _DROPPED}


def _networks(spec: Spec) -> None:
    mode = spec.get("network_mode", "")
    if mode == "none" or mode.startswith("service:"):
        return
    spec.pop("network_mode", None)
    declared = {_HOST_NETWORK: None} if mode else spec.get("networks") or {"default": None}
    joined = declared if isinstance(declared, dict) else dict.fromkeys(declared)
    spec["networks"] = {
        name: {"aliases": (options or {}).get("aliases", [])} for name, options in joined.items()
    }
    spec["dns"] = NO_OUTSIDE_DNS


def _mount(entry: str | Spec) -> Spec:
    if isinstance(entry, dict):
        return entry
    if ":" not in entry:
        return {"type": "volume", "target": entry}
    source, target, *options = entry.split(":")
    kind = "bind" if source.startswith("/") else "volume"
    return {
        "type": kind,
        "source": source,
        "target": target,
        "read_only": "ro" in ",".join(options).split(","),
    }


def _reaches_engine(mount: Spec) -> bool:
    source = PurePosixPath(mount.get("source", ""))
    return mount["type"] == "bind" and (
        source.name in ("docker.sock", "podman.sock", "containerd.sock")
        or any(path.is_relative_to(source) for path in _ENGINE_SOCKETS)
    )


def _without_host_writes(mount: Spec, safe: SafeCompose) -> Spec:
    if mount["type"] != "bind":
        return mount
    source, place = (
        Path(mount["source"]),
        {"target": mount["target"], "read_only": bool(mount.get("read_only"))},
    )
    if source.exists() and not source.is_dir():
        return {"type": "bind", "source": str(source), **place, "read_only": True}
    known = {folder: volume for volume, folder in safe.copies.items()}
    volume = known.get(str(source), f"paperknife-copy-{len(known)}")
    safe.copies[volume] = str(source)
    return {"type": "volume", "source": volume, **place}
