"""The assistant's settings. No registry's credential is among them."""

from pathlib import Path

from paperknife_reference.settings import FromEnvironment


class AssistantSettings(FromEnvironment, frozen=True):
    host: str = "127.0.0.1"
    port: int
    state_dir: Path
    workspace_dir: Path
    model_url: str
    model_name: str
    model_key: str | None = None
    sources_url: str
    """The only origin that it fetches from, because an address can carry data out."""
    broker_url: str
    broker_token: str
    timeout: float = 60
