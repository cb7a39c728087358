"""What an xdist worker and its controller pass each other.

Histories go by file, because xdist stops listening to its workers once it is interrupted.
"""

from pathlib import Path

import pytest

from paperknife.history.saved import History
from paperknife.plugin import out_folder


def worker_name(config: pytest.Config) -> str | None:
    name: str | None = getattr(config, "workerinput", {}).get("workerid")
    return name


def hand_over(config: pytest.Config, history: History) -> None:
    run = getattr(config, "workerinput", {})["testrunuid"]
    target = out_folder(config) / f".{run}-{worker_name(config)}.jsonl"
    draft = target.with_suffix(".part")
    draft.write_text(history.dumps(), encoding="utf-8")
    draft.replace(target)


def take_over(files: list[Path]) -> History:
    histories = [History.loads(path.read_text(encoding="utf-8")) for path in sorted(files)]
    for path in files:
        path.unlink()
    return History(histories[0].header, [world for history in histories for world in history.worlds])
