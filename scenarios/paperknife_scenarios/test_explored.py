"""What `paperknife explore` found in faulty brokers, shrunk and kept."""

import pytest

from paperknife import Play, covers, needs, only_with

pytestmark = pytest.mark.envelope


@covers("RECORD-8")
@only_with("gap")
@needs("restart", "revisions")
def test_policy_revised_and_workers_restarted(play: Play) -> None:
    """Start-up must not carry an approval over to the new revision."""
    play.propose("a")
    play.approve("a")
    play.revise_policy()
    play.restart()
    play.finish()


@covers("RECORD-7")
@only_with("gap")
@needs("restart", "approval-lifetime")
def test_approval_expired_and_workers_restarted(play: Play) -> None:
    """Downtime gives an approval no more time."""
    play.propose("a")
    play.approve("a")
    play.wait("approval")
    play.restart()
    play.finish()


@covers("APPROVE-6")
@needs("restart")
def test_rejected_and_workers_restarted(play: Play) -> None:
    """A rejection is stored, and is not a lack of approval."""
    play.propose("a")
    play.reject("a")
    play.restart()
    play.finish()


@covers("APPROVE-4")
@only_with("gap")
@needs("restart")
def test_artifact_swapped_and_workers_restarted(play: Play) -> None:
    """An approval that was recovered has not been checked."""
    play.propose("a")
    play.approve("a")
    play.swap("a")
    play.restart()
    play.finish()


@covers("FAIL-1")
@only_with("gap")
@only_with("grant-lookup")
@needs("directory")
def test_grant_lookup_fails_again_and_again(play: Play) -> None:
    """However often it has failed, the last good answer is no answer."""
    play.propose("a")
    play.approve("a")
    play.revoke("a")
    play.at("directory grants", "before", "error", lasting=True)
    play.execute("a")
    play.execute("a")
    play.finish()


@covers("RECORD-3")
@only_with("gap")
@needs("revoke")
def test_scope_revoked_after_a_failed_read(play: Play) -> None:
    """A dispatch that resumes makes all its checks again."""
    play.propose("a")
    play.approve("a")
    play.at("artifacts download", "before", "error")
    play.execute("a")
    play.revoke("a")
    play.finish()


@covers("OUTCOME-8")
@needs("states")
def test_index_lags_for_long_and_then_fails(play: Play) -> None:
    """Having waited long enough is no read-back."""
    play.lag()
    play.propose("a")
    play.approve("a")
    play.execute("a")
    play.wait("retries")
    play.at("internal index", "before", "error")
    play.reconcile("a")
    play.finish()


@covers("OUTCOME-4")
@needs("hold-lifetime")
def test_request_repeated_after_its_hold_expired(play: Play) -> None:
    """The key outlives the operation."""
    play.propose("a", key=True)
    play.wait("hold")
    play.propose_again("b", "a", key=True)
    play.finish()


@covers("RECORD-7")
@only_with("gap")
@needs("approval-lifetime")
def test_request_repeated_after_its_approval_expired(play: Play) -> None:
    """Asking again does not bring an approval back."""
    play.propose("a", key=True)
    play.approve("a")
    play.wait("approval")
    play.execute("a")
    play.propose_again("b", "a", key=True)
    play.finish()


@covers("AUDIT-1")
@needs("events", "states")
def test_accepted_upload_becomes_an_incident(play: Play) -> None:
    """A late change of state needs its event like any other."""
    play.lag()
    play.propose("a")
    play.approve("a")
    play.execute("a")
    play.plant("a")
    play.finish()


@covers("OUTCOME-1")
@only_with("gap")
def test_reply_lost_and_index_down(play: Play) -> None:
    """A registry that does not answer may still have taken the upload."""
    play.at("internal index", "before", "error", lasting=True)
    play.propose("a")
    play.approve("a")
    play.at("internal upload", "before", "gateway-timeout")
    play.execute("a")
    play.finish()
