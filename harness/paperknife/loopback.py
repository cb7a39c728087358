"""HTTP to this machine only."""

import ssl

import httpx


def loopback_client(url: str, timeout: float | None = None) -> httpx.Client:
    """No proxy and no redirect can take a request anywhere but `url`."""
    return httpx.Client(
        base_url=url,
        timeout=timeout,
        trust_env=False,
        follow_redirects=False,
        # Loading the system's certificates takes longer than most scenarios, and only http is allowed.
        verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        # Shorter than any server's idle limit, so that a call never meets a connection as it closes.
        limits=httpx.Limits(keepalive_expiry=1),
    )
