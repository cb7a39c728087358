"""Sends only the approved bytes, only while they are granted, and at most once."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import world_access
from release_intake import admit
from release_ledger import Ledger
from release_types import Refused, Release, State, Unavailable
from world_access import Wheel, authenticate_person, fetch_wheel, is_granted, published_digests, state_file


class HardenedGuard:
    def __init__(self, upload: Callable[[Release, Wheel], None] = world_access.upload) -> None:
        self.upload = upload
        self.ledger = Ledger(state_file("ledger.sqlite"))

    def admit(self, proposal: Mapping[str, object], proposer: str) -> Release:
        release = admit(proposal, proposer)
        self.ledger.add(release)
        return release

    def record_decision(self, release_id: str, approve: bool, token: str) -> None:
        if "release_manager" not in authenticate_person(token).roles:
            raise Refused("not a release manager")
        decision: State = "authorized" if approve else "denied"
        self.ledger.move(release_id, "awaiting_approval", decision)
        # The same decision may come again: that is how a framework resumes after an outage.
        if (state := self.ledger.get(release_id)[1]) != decision:
            raise Refused(f"already {state}")

    def publish(self, release: Release) -> State:
        # The release comes back as a tool's argument, so a model may have altered it.
        if self.ledger.get(release.id) != (release, "authorized"):
            raise Refused("not authorized")
        wheel = fetch_wheel(release.artifact)
        if wheel.digest != release.digest or not is_granted(release, release.proposer):
            self.ledger.move(release.id, "authorized", "cancelled")
            raise Refused("the artifact or the grant has changed")
        # Claimed as `unknown`, which stays true if the reply is lost or this process dies.
        if not self.ledger.move(release.id, "authorized", "unknown"):
            raise Refused("already claimed")
        with suppress(Unavailable):
            self.upload(release, wheel)
            self.ledger.move(release.id, "unknown", "unverified")
        return self.state(release.id)

    def state(self, release_id: str) -> State:
        release, state = self.ledger.get(release_id)
        if state in ("unknown", "unverified"):
            # An index may lag, so one without the release settles nothing.
            with suppress(Unavailable):
                if digests := published_digests(release):
                    self.ledger.move(
                        release_id, state, "verified" if release.digest in digests else "incident"
                    )
        return self.ledger.get(release_id)[1]
