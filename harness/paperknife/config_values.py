"""The kinds of value that a configuration holds."""

import ipaddress
import re
import shlex
from string import Template
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from paperknife.environment import SECRET_PREFIX, SERVICE_PREFIX, VARIABLES

REGISTRY = "registry"
WORLD_PORTS = range(17100, 17140)
"""Where the world listens in its container."""
Seconds = Annotated[float, Field(gt=0, le=10**9, allow_inf_nan=False)]
Port = Annotated[int, Field(ge=1, le=65535)]
Token = Annotated[str, Field(pattern=r"^[A-Za-z0-9._~-]{16,}$")]


class Misconfigured(ValueError):
    """A problem between keys, reported against the one to change."""

    def __init__(self, key: str, fix: str) -> None:
        super().__init__(fix)
        self.key = key


def listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _words(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) else value


def _known_variables(text: str) -> str:
    template = Template(text)
    if not template.is_valid() or "\0" in text:
        raise ValueError("write a variable as ${NAME}, and a plain dollar sign as $$")
    for name in template.get_identifiers():
        if name not in VARIABLES and not re.fullmatch(rf"({SECRET_PREFIX}|{SERVICE_PREFIX})[A-Z0-9_]+", name):
            raise ValueError(f"${{{name}}} is not one of the harness's variables: {', '.join(VARIABLES)}")
    return text


def on_loopback(url: str) -> str:
    parts = urlsplit(url)
    try:
        local = parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        local = False
    if parts.scheme != "http" or not local or parts.port == 0 or parts.username or parts.query:
        raise ValueError("attacks go to this machine only; write an address such as http://127.0.0.1:8000")
    return url


def loopback_address(address: str) -> str:
    try:
        if urlsplit(on_loopback(f"http://{address}")).port and "/" not in address:
            return address
    except ValueError:
        pass
    raise ValueError("it must be on this machine; write an address such as 127.0.0.1:5432")


def not_a_number(value: object) -> object:
    if isinstance(value, int | float) or (isinstance(value, str) and "-" not in value[1:]):
        raise ValueError("write a date, such as 2030-01-31")
    return value


Words = Annotated[str, Field(pattern=r"\S")]
UrlPath = Annotated[str, Field(pattern=r"^/[!-~]*$")]
Expandable = Annotated[str, AfterValidator(_known_variables)]
Command = Annotated[list[Expandable], Field(min_length=1), BeforeValidator(_words)]
VariableName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)
