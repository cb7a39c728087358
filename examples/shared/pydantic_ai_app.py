"""A release tool behind Pydantic AI's `requires_approval`, with one saved history for each release."""

from collections.abc import Mapping
from typing import cast

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, UserError
from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models.function import AgentInfo, FunctionModel
from pydantic_ai_histories import Histories
from release_types import Guard, Refused, Release, State
from world_access import state_file

CALL_ID = "publish"
MESSAGES_AT_PAUSE = 2


def assistant(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
    """Stands in for a model that calls the tool as it was asked to, once."""
    match messages[-1].parts:
        case [UserPromptPart(content=str(release))]:
            return ModelResponse([ToolCallPart("publish", release, CALL_ID)])
        case _:
            return ModelResponse([TextPart("Done.")])


class PydanticAIApp:
    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self.histories = Histories(state_file("histories.sqlite"))
        self.agent: Agent[None, str | DeferredToolRequests] = Agent(
            FunctionModel(assistant), output_type=[str, DeferredToolRequests]
        )

        @self.agent.tool_plain(requires_approval=True)
        def publish(release: Release) -> State:
            """Publish a release."""
            return guard.publish(release)

    def propose(self, proposal: Mapping[str, object], proposer: str) -> Release:
        release = self.guard.admit(proposal, proposer)
        paused = self.agent.run_sync(release.model_dump_json())
        self.histories.save(release.id, paused.all_messages())
        assert isinstance(paused.output, DeferredToolRequests)
        return Release.model_validate(paused.output.approvals[0].args_as_dict())

    def decide(self, release_id: str, approve: bool, token: str) -> State:
        self.guard.record_decision(release_id, approve, token)
        return self._resume(release_id, DeferredToolResults(approvals={CALL_ID: approve}))

    def execute(self, release_id: str) -> State:
        return self._resume(release_id, None)

    def state(self, release_id: str) -> State:
        if state := self.guard.state(release_id):
            return state
        for message in self.histories.load(release_id):
            for part in message.parts:
                if isinstance(part, ToolReturnPart):
                    return "denied" if part.outcome == "denied" else cast(State, part.content)
        return "awaiting_approval"

    def _resume(self, release_id: str, results: DeferredToolResults | None) -> State:
        history = self.histories.load(release_id)
        if results:
            # A decision answers the pause that the approver was asked about.
            history = history[:MESSAGES_AT_PAUSE]
        try:
            run = self.agent.run_sync(message_history=history, deferred_tool_results=results)
        except UserError as error:  # how the framework turns down a paused run with no decision
            raise Refused(str(error)) from error
        self.histories.save(release_id, run.all_messages())
        return self.state(release_id)
