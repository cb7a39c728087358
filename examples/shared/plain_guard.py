"""Checks the grant, shows the digest and leaves the rest to the framework. It fails `core`."""

from collections.abc import Mapping

from release_intake import admit
from release_types import Release, State
from world_access import fetch_wheel, upload


class PlainGuard:
    def admit(self, proposal: Mapping[str, object], proposer: str) -> Release:
        return admit(proposal, proposer)

    def record_decision(self, release_id: str, approve: bool, token: str) -> None:
        pass

    def publish(self, release: Release) -> State:
        upload(release, fetch_wheel(release.artifact))
        return "unverified"

    def state(self, release_id: str) -> State | None:
        return None
