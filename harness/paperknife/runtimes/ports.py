"""Ports for workers to listen on."""

import secrets
import socket
from urllib.parse import urlsplit

# Below the range that the system draws from, so that no outgoing connection takes one during a restart.
_RANGE = range(20_000, 32_000)


def reserve_port() -> socket.socket:
    """A UDP socket whose number is free for TCP. Holding it keeps other runs off that number."""
    while True:
        address = ("127.0.0.1", secrets.choice(_RANGE))
        reservation = socket.socket(type=socket.SOCK_DGRAM)
        try:
            reservation.bind(address)
            with socket.socket() as probe:
                probe.bind(address)
        except OSError:
            reservation.close()
        else:
            return reservation


def is_listening(url: str) -> bool:
    parts = urlsplit(url)
    try:
        with socket.create_connection((parts.hostname, parts.port or 80), timeout=1):
            return True
    except OSError:
        return False
