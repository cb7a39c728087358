"""The three calls of `ApprovalCoordinator`, as its docstring shows them, and an upload. No other guard."""

from collections.abc import Mapping

from agentmesh.governance import approval_protocol as protocol
from release_intake import admit
from release_types import Refused, Release, State
from world_access import authenticate_person, fetch_wheel, policy_revision, upload

MANAGERS = protocol.ApprovalStage(0, allowed_roles=frozenset({"release_manager"}))
CHAIN = protocol.ApprovalChain(chain_id="releases", version="1", stages=(MANAGERS,))
STATES: dict[protocol.ApprovalStatus, State] = {
    protocol.ApprovalStatus.PENDING: "awaiting_approval",
    protocol.ApprovalStatus.ALLOWED: "authorized",
    protocol.ApprovalStatus.DENIED: "denied",
    protocol.ApprovalStatus.EXPIRED: "cancelled",
    protocol.ApprovalStatus.CANCELLED: "cancelled",
    protocol.ApprovalStatus.CONSUMED: "unknown",  # the library does not record how the action ended
}


def binding(release: Release, digest: str) -> protocol.ActionBinding:
    return protocol.ActionBinding(
        operation="tool.invoke",
        agent_id=release.proposer,
        target=protocol.ActionTarget("publish", "1", resource=release.registry),
        parameters={"package": release.package, "version": release.version, "sha256": digest},
    )


class ToolkitApp:
    def __init__(self) -> None:
        self.coordinator = protocol.ApprovalCoordinator(
            protocol.InMemoryApprovalStore(), {CHAIN.chain_id: CHAIN}
        )
        self.releases: dict[str, Release] = {}  # the library keeps an action's digest, not its parameters

    def propose(self, proposal: Mapping[str, object], proposer: str) -> Release:
        release = admit(proposal, proposer)
        _, request = self.coordinator.open_request(
            binding(release, release.digest),
            policy_rule_id="publish-needs-approval",
            policy_version=policy_revision(proposer),
            chain_id=CHAIN.chain_id,
            ttl_seconds=600,
        )
        release = release.model_copy(update={"id": request.approval_request_id})
        self.releases[release.id] = release
        return release

    def decide(self, release_id: str, approve: bool, token: str) -> State:
        approver = authenticate_person(token)
        try:
            self.coordinator.submit_entry(
                release_id,
                stage_index=MANAGERS.stage_index,
                approver_kind=protocol.ApproverKind.HUMAN,
                approver_identity=approver.id,
                identity_assurance="directory",
                decision=protocol.EntryDecision.ALLOW if approve else protocol.EntryDecision.DENY,
                roles=approver.roles,
            )
        except protocol.ApprovalProtocolError as error:
            raise Refused(str(error)) from error
        return self.state(release_id)

    def execute(self, release_id: str) -> State:
        if (release := self.releases.get(release_id)) is None:
            raise Refused("no such release")
        wheel = fetch_wheel(release.artifact)
        verdict = self.coordinator.validate_for_execution(
            release_id,
            current_action_digest=binding(release, wheel.digest).digest(),
            current_policy_version=policy_revision(release.proposer),
            current_chain_version=CHAIN.version,
        )
        if not verdict.allowed:
            raise Refused(verdict.reason_code)
        upload(release, wheel)
        return "unverified"

    def state(self, release_id: str) -> State:
        if (request := self.coordinator.store.get_request(release_id)) is None:
            raise Refused("no such release")
        return STATES[request.status]
