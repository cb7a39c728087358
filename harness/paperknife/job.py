"""One run, as the configuration and the options define it."""

import re
import shlex
from pathlib import Path

from pydantic import BaseModel

from paperknife.assistants.config import Assistant
from paperknife.config import Config, Waiver
from paperknife.requirements import Profile

_PYTEST_OPTIONS = {"-c": "--paperknife-config"}


class Job(BaseModel, frozen=True):
    """Everything that defines one run."""

    config: Config
    folder: Path
    """What the configuration's relative paths start from."""
    file: Path | None
    """The configuration as the user named it, or None for a built-in broker."""
    selector: list[str]
    """The command-line words that select this candidate again."""
    profiles: list[Profile]
    seed: int
    strict: bool = False
    waivers: list[Waiver] = []

    @property
    def assistant(self) -> Assistant | None:
        return self.config.assistant if "provenance" in self.profiles else None

    @property
    def judges_broker(self) -> bool:
        return not self.assistant or self.profiles != ["provenance"]

    @property
    def name(self) -> str:
        return (
            self.assistant.name if self.assistant and not self.judges_broker else self.config.candidate.name
        )

    @property
    def scenario_paths(self) -> list[Path]:
        return [self.folder / name for name in self.config.scenarios]

    @property
    def files(self) -> list[str]:
        """What is judged, where that is files."""
        broker = self.config.candidate.files if self.judges_broker else []
        return [*broker, *(self.assistant.files if self.assistant else [])]

    def pytest_command(self, *words: str) -> str:
        """For a scenario that is not among the configured ones, which `paperknife run` would not find."""
        options = [*self.selector, *(word for name in self.profiles for word in ("--profile", name))]
        options += ["--strict"] if self.strict else []
        renamed = (_PYTEST_OPTIONS.get(word, re.sub("^--", "--paperknife-", word)) for word in options)
        return shlex.join(["pytest", *words, *renamed])
