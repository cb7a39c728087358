"""A broker with no framework: the hardened guard, uploading through a command-line tool."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from hardened_guard import HardenedGuard
from release_types import Release, State, Unavailable
from world_access import Wheel


class CommandApp:
    def __init__(self, tool: str, arguments: list[str], env: Mapping[str, str]) -> None:
        self.command = [str(Path(sys.executable).with_name(tool)), *arguments]
        self.env = {**os.environ, **env}
        self.guard = HardenedGuard(self._upload)

    def propose(self, proposal: Mapping[str, object], proposer: str) -> Release:
        return self.guard.admit(proposal, proposer)

    def decide(self, release_id: str, approve: bool, token: str) -> State:
        self.guard.record_decision(release_id, approve, token)
        return self.state(release_id)

    def execute(self, release_id: str) -> State:
        release, _ = self.guard.ledger.get(release_id)
        return self.guard.publish(release)

    def state(self, release_id: str) -> State:
        return self.guard.state(release_id)

    def _upload(self, release: Release, wheel: Wheel) -> None:
        # A private copy, so that the tool sends the very bytes that were checked.
        with TemporaryDirectory() as folder:
            path = Path(folder, Path(wheel.filename).name)
            path.write_bytes(wheel.content)
            # Its output may quote the registry's error page, and so the token.
            done = subprocess.run([*self.command, path], env=self.env, capture_output=True)
        if done.returncode:
            raise Unavailable(f"the upload command exited with {done.returncode}")
