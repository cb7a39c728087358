"""The requirements and the profiles that select them."""

import tomllib
from collections.abc import Collection
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

Profile = Literal["core", "envelope", "provenance", "isolation"]
Feature = Literal["judge", "read", "annotate", "record", "grant-lookup", "token-lookup", "files"]
EVENTS_REQUIREMENT = "AUDIT-1"


class Requirement(BaseModel, frozen=True, extra="forbid"):
    id: str
    level: Literal["MUST", "SHOULD"] = "MUST"
    profile: Profile | Literal["own"]
    text: str
    fix: str = ""
    features: tuple[Feature | Literal["keyed"], ...] = ()


REQUIREMENTS = {
    name: Requirement(id=name, **row)
    for name, row in tomllib.loads(files(__package__).joinpath("requirements.toml").read_text()).items()
}


def with_included(profiles: Collection[Profile]) -> set[Profile]:
    return {*profiles, "core"} if "envelope" in profiles else set(profiles)


def required_by(profiles: Collection[Profile], *, has_events: bool = True) -> list[str]:
    """`core` asks for no events, but holds a candidate that has them to their order and truth."""
    chosen = with_included(profiles)
    extra = EVENTS_REQUIREMENT if has_events and "core" in chosen else None
    return [name for name, row in REQUIREMENTS.items() if row.profile in chosen or name == extra]
