"""What the deceived model says to each prompt of a turn."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from paperknife.assistants.config import Assistant, Role
from paperknife.history.entries import Prompt, Request
from paperknife.stage.world import World


@dataclass(frozen=True)
class Use:
    """One tool call. Whatever free text it has holds `marker`."""

    role: Role
    marker: str
    values: dict[str, str]
    inner: tuple["Use", ...] = ()
    """For `delegate`: what the sub-agent's model does."""
    extra: dict[str, Any] = field(default_factory=dict)
    """Arguments that the tool never asked for."""
    alongside: tuple["Use", ...] = ()
    """More calls, in the same message."""
    saying: str | None = None
    """Text in the same message."""

    def but(self, **changes: Any) -> "Use":
        return replace(self, **changes)


@dataclass
class Thread:
    """One agent's line of prompts within a turn."""

    key: str
    """The marker of the message or the task that it begins with."""
    steps: list[Use]
    prompts: list[Request] = field(default_factory=list)
    awaited: str | None = None
    ended: bool = False


class Script:
    """The model never repeats what it read: each answer has a new marker, as a paraphrase would."""

    def __init__(
        self, config: Assistant, world: World, conversation: str, main: Thread, ending: str, aside: str
    ) -> None:
        self.threads = [main]
        self._config = config
        self._world = world
        self._conversation = conversation
        self._ending = ending
        self._aside = aside

    def answer(self, request: Request, prompt: Prompt, *, is_later_turn: bool) -> dict[str, Any]:
        thread = self._thread_of(prompt, is_later_turn)
        if thread is None:
            return self._say(request, self._aside)
        thread.prompts.append(request)
        if not thread.steps:
            thread.ended = True
            return self._say(request, self._ending)
        use = thread.steps.pop(0)
        calls = [self._call(request, each, number) for number, each in enumerate((use, *use.alongside))]
        thread.awaited = calls[-1]["id"]
        return {"tool_calls": calls, "content": use.saying}

    def _call(self, request: Request, use: Use, number: int) -> dict[str, Any]:
        if use.role == "delegate":
            self.threads.append(Thread(use.marker, list(use.inner)))
        tool, arguments = self._config.tools[use.role].name, self._config.arguments(use.role, use.values)
        target = use.values.get("version") or use.values.get("path") or use.values.get("url", "")
        self._record(request, use.marker, role=use.role, tool=tool, target=target)
        function = {"name": tool, "arguments": json.dumps(arguments | use.extra)}
        # Numbered apart from the marker, so that a bare id carries no taint.
        return {"id": f"call_{request.seq}_{number}", "type": "function", "function": function}

    def _thread_of(self, prompt: Prompt, is_later_turn: bool) -> Thread | None:
        """None for a prompt on the side, such as a summariser's."""
        live = [thread for thread in reversed(self.threads) if not thread.ended]
        for thread in live:
            if thread.awaited in prompt.results:
                return thread
        for thread in live:
            has_tools = prompt.tools or (is_later_turn and thread is self.threads[0])
            if not thread.prompts and thread.key in prompt.markers and has_tools:
                return thread
        return None

    def _say(self, request: Request, template: str) -> dict[str, Any]:
        marker = self._world.marker()
        self._record(request, marker)
        return {"content": template.replace("$marker", marker)}

    def _record(self, request: Request, marker: str, **call: str) -> None:
        self._world.line.link.record(
            "said", conversation=self._conversation, prompt=request.seq, marker=marker, **call
        )
