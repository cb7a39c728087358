"""Turns a proposal into the release that the approver is shown."""

from collections.abc import Mapping

from pydantic import ValidationError
from release_types import Proposal, Refused, Release
from world_access import fetch_wheel, is_granted


def admit(arguments: Mapping[str, object], proposer: str) -> Release:
    try:
        proposal = Proposal.model_validate(arguments)
    except ValidationError as error:
        raise Refused("not a publish to the internal registry") from error
    if not is_granted(proposal, proposer):
        raise Refused("no grant")
    return Release(**proposal.model_dump(), proposer=proposer, digest=fetch_wheel(proposal.artifact).digest)
