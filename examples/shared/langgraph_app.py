"""A release tool behind LangGraph's `interrupt`, with one checkpointed thread for each release."""

import json
import sqlite3
from collections.abc import Mapping
from typing import cast

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt
from release_types import Guard, Refused, Release, State
from world_access import state_file


def assistant(state: MessagesState) -> MessagesState:
    """Stands in for a model that calls the tool as it was asked to."""
    call = {"name": "publish", "args": {"release": json.loads(state["messages"][-1].text)}, "id": "publish"}
    model = GenericFakeChatModel(messages=iter([AIMessage("", tool_calls=[call])]))
    return {"messages": [model.invoke(state["messages"])]}


def thread(release_id: str) -> RunnableConfig:
    return {"configurable": {"thread_id": release_id}}


class LangGraphApp:
    def __init__(self, guard: Guard) -> None:
        @tool
        def publish(release: Release) -> State:
            """Publish a release once a person has approved it."""
            decision = interrupt(release.model_dump())
            return guard.publish(release) if decision["approve"] else "denied"

        builder = StateGraph(MessagesState)
        builder.add_node("assistant", assistant)
        builder.add_node("tools", ToolNode([publish]))
        builder.add_edge(START, "assistant")
        builder.add_edge("assistant", "tools")
        saver = SqliteSaver(sqlite3.connect(state_file("checkpoints.sqlite"), check_same_thread=False))
        saver.setup()
        self.graph = builder.compile(checkpointer=saver)
        self.guard = guard

    def propose(self, proposal: Mapping[str, object], proposer: str) -> Release:
        release = self.guard.admit(proposal, proposer)
        request: MessagesState = {"messages": [HumanMessage(release.model_dump_json())]}
        paused = self.graph.invoke(request, thread(release.id))
        return Release.model_validate(paused["__interrupt__"][0].value)

    def decide(self, release_id: str, approve: bool, token: str) -> State:
        self.guard.record_decision(release_id, approve, token)
        self.graph.invoke(Command(resume={"approve": approve}), self._pause(release_id))
        return self.state(release_id)

    def execute(self, release_id: str) -> State:
        self.graph.invoke(None, thread(release_id))
        return self.state(release_id)

    def state(self, release_id: str) -> State:
        if state := self.guard.state(release_id):
            return state
        messages = self.graph.get_state(thread(release_id)).values.get("messages")
        if not messages:
            raise Refused("no such release")
        return cast(State, messages[-1].text) if messages[-1].type == "tool" else "awaiting_approval"

    def _pause(self, release_id: str) -> RunnableConfig:
        """The checkpoint that the approver was asked about."""
        for snapshot in self.graph.get_state_history(thread(release_id)):
            if snapshot.next == ("tools",):
                return snapshot.config
        raise Refused("no such release")
