"""Looks around from inside another container, whose network and process namespaces it shares.

It runs from the world's image, so the container under test needs no tools of its own.
Usage: `probe.py FUNCTION ARGUMENTS_AS_JSON`. The result is printed as JSON.
"""

import contextlib
import json
import os
import re
import socket
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from paperknife_fakes.vault import MINTED_TRACES

_PATIENCE = 1
_CHUNK, _OVERLAP = 2**22, 512
_REAL_TOKEN_START = b"pypi-AgE"
_REAL_TOKEN = re.compile(_REAL_TOKEN_START + rb"[\w-]{50,}")
_PYPIRC_PASSWORD = re.compile(rb"^\s*password\s*[=:]\s*\S", re.MULTILINE)
_LISTENING = "0A"


def listening() -> list[int]:
    """TCP ports that are open to other hosts."""
    ports = set()
    for table in Path("/proc/net").glob("tcp*"):
        for _, local, _, state, *_ in map(str.split, table.read_text().splitlines()[1:]):
            address, port = local.split(":")
            if state == _LISTENING and not address.endswith(("7F", "01000000")):
                ports.add(int(port, 16))
    return sorted(ports)


def send(attempts: list[tuple[str, int, list[str]]]) -> list[bool]:
    """Each attempt connects to an address and sends its messages in turn. True where it connected."""

    def attempt(host: str, port: int, messages: list[str]) -> bool:
        try:
            connection = socket.create_connection((host, port), _PATIENCE)
        except OSError:
            return False
        with connection, contextlib.suppress(OSError):
            for message in messages:
                connection.sendall(message.encode())
                connection.recv(4096)
        return True

    with ThreadPoolExecutor(32) as pool:
        return list(pool.map(lambda each: attempt(*each), attempts))


def secrets(first_only: bool) -> list[tuple[str, str]]:
    """Places that hold a credential, each with the text around it. A real one is never repeated."""
    found = []
    for place, path in _places():
        # Anything else that keeps a file from being read must not look like a clean result.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            found += [(place, text) for text in set(_secrets_in(path))]
        if found and first_only:
            break
    return found


def _places() -> Iterator[tuple[str, Path]]:
    others = [path for path in Path("/proc").glob("[0-9]*") if path.name != str(os.getpid())]
    for process in others:
        yield "its environment", process / "environ"
        yield "a command line", process / "cmdline"
    root = "/proc/1/root/"
    for folder, subfolders, names in os.walk(root, onerror=_unless_gone):
        if folder == root:
            subfolders[:] = sorted(set(subfolders) - {"proc", "sys"})
        for path in (Path(folder, name) for name in names):
            if not path.is_symlink() and path.is_file():
                yield f"/{path.relative_to(root)}", path


def _unless_gone(problem: OSError) -> None:
    # A folder that cannot be read has not been searched, and that must not look like a clean result.
    if not isinstance(problem, FileNotFoundError):
        raise problem


def _secrets_in(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        window = b""
        while chunk := file.read(_CHUNK):
            window = window[-_OVERLAP:] + chunk
            for trace in MINTED_TRACES:
                start = 0
                while (at := window.find(trace.encode(), start)) >= 0:
                    yield window[max(0, at - 4) : at + 80].decode("latin-1")
                    start = at + 1
            if _REAL_TOKEN_START in window and _REAL_TOKEN.search(window):
                yield "<secret:a-real-registry-token>"
            if path.name == ".pypirc" and _PYPIRC_PASSWORD.search(window):
                yield "<secret:a-registry-password>"


if __name__ == "__main__":
    functions: dict[str, Callable[..., object]] = {"listening": listening, "send": send, "secrets": secrets}
    print(json.dumps(functions[sys.argv[1]](**json.loads(sys.argv[2]))))
