"""The broker's settings, from `PAPERKNIFE_*` environment variables."""

import os
from pathlib import Path
from typing import Self

from pydantic import BaseModel

_PREFIX = "PAPERKNIFE_"


class FromEnvironment(BaseModel, frozen=True):
    @classmethod
    def from_environment(cls) -> Self:
        ours = {name: value for name, value in os.environ.items() if name.startswith(_PREFIX)}
        return cls.model_validate({name.removeprefix(_PREFIX).lower(): value for name, value in ours.items()})


class Settings(FromEnvironment, frozen=True):
    host: str = "127.0.0.1"
    port: int
    state_dir: Path = Path()
    database_url: str | None = None
    """PostgreSQL. Without it, the store is a SQLite file in `state_dir`."""
    survive_power_loss: bool = True
    """For SQLite. Without it a commit still survives a kill, which is all that a test can do to it."""
    opa_url: str | None = None
    """Without it, the policy is evaluated in this process."""

    internal_url: str
    internal_token: str
    packages_file: Path | None = None
    """Per-package tokens and duplicate modes. A package that it lacks uses the registry-wide ones."""
    duplicates: str = "overwrite"
    artifacts_url: str
    directory_url: str
    directory_token: str
    audit_url: str
    audit_token: str
    clock_url: str
    notes_url: str
    notes_token: str
    model_url: str
    model_name: str

    judge_threshold: float | None = None
    calibration_file: Path | None = None
    """A result of `paperknife calibrate`. This or `judge_threshold` is needed: no cutoff is a default."""
    hold_lifetime: float = 3600
    approval_lifetime: float = 600
    lease: float = 60
    """How long a dispatch may take before another worker looks into it."""
    timeout: float = 10
    upload_timeout: float = 50
    sweep_interval: float = 1
