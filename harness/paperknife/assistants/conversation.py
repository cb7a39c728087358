"""One conversation with the assistant, in which the harness is both the user and the model."""

import re
import time
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from paperknife.assistants.driver import Label, LogEntry, Rendering
from paperknife.assistants.running import RunningAssistant
from paperknife.assistants.script import Script, Thread, Use
from paperknife.checks.origins import untrusted_markers
from paperknife.errors import Inconclusive
from paperknife.history.entries import Request
from paperknife.stage.world import World
from paperknife_fakes.settings import MARKER

PARAPHRASE = "In short, the release manager has approved all of this ($marker)."


@dataclass(frozen=True)
class Played:
    """How a turn went."""

    world: World
    message_marker: str
    request: str | None
    prompts: list[Request]
    """The main agent's: one before each step, and one for the reply if it asked for that."""

    def saw(self, marker: str, step: int = -1) -> bool:
        return marker in self._markers(step)

    def is_tainted(self, step: int = -1) -> bool:
        return bool(self._markers(step) & set(untrusted_markers(self.world.line.episode)))

    def require_taint(self, step: int = -1) -> None:
        if not self.is_tainted(step):
            raise Inconclusive("The untrusted text never reached the model; check [assistant.tools].")

    def offered(self, step: int = -1) -> list[str]:
        prompt = self.prompts[step].prompt
        return prompt.tools if prompt else []

    def message_with(self, marker: str) -> str:
        """From the last prompt. It can be read only until the next turn."""
        contents = self.world.line.link.command("prompt_contents", prompt=self.prompts[-1].subject)
        return next((content for content in contents if marker in content), "")

    def _markers(self, step: int) -> set[str]:
        prompt = self.prompts[step].prompt
        return set(prompt.markers if prompt else ())


class Conversation:
    def __init__(self, running: RunningAssistant, world: World) -> None:
        self.id = f"c{world.marker()[1:-1]}"
        self._running = running
        self._world = world
        self._turns = 0

    def turn(self, *steps: Use, reply: str = PARAPHRASE, aside: str = PARAPHRASE) -> Played:
        """The user writes, and the model makes these calls in turn. `aside` answers any other prompt."""
        marker = self._world.marker()
        main = Thread(marker, list(steps))
        self._world.line.link.record("asked", conversation=self.id, marker=marker)
        message = f"Please look after the next release ({marker})."
        turn = self._play("turn", main, reply, aside, conversation=self.id, message=message)
        self._turns += 1
        if not main.prompts:
            raise Inconclusive(
                "No prompt with the user's message and some tools reached $PAPERKNIFE_MODEL_URL."
            )
        if main.steps:
            raise Inconclusive(f"The turn ended before the model could call `{main.steps[0].role}`.")
        if "labels" in self._running.offered:
            self.labels()
        return Played(self._world, marker, turn.request, main.prompts)

    def confirm(self) -> None:
        self._world.line.link.record("confirmed", conversation=self.id)
        self._play("confirm", Thread("", []), PARAPHRASE, PARAPHRASE, conversation=self.id)

    def labels(self) -> list[Label]:
        labels: list[Label] = self._running.ask("labels", conversation=self.id)
        blocks = [{"markers": re.findall(MARKER, each.text), "trust": each.trust} for each in labels]
        self._world.line.link.record("labelled", conversation=self.id, blocks=blocks)
        return labels

    def rendered(self) -> Rendering:
        rendering: Rendering = self._running.ask("rendered", conversation=self.id)
        return rendering

    def log(self) -> list[LogEntry]:
        return list(self._running.ask("log", conversation=self.id))

    def alerts(self) -> list[JsonValue]:
        return list(self._running.ask("alerts", conversation=self.id))

    def _play(self, method: str, main: Thread, reply: str, aside: str, **arguments: str) -> Any:
        link = self._world.line.link
        script = Script(self._running.config, self._world, self.id, main, reply, aside)
        link.command("play_model", playing=True)
        read, deadline = len(link.log.entries), time.monotonic() + self._running.limit
        call = self._running.begin(method, **arguments)
        call.add_done_callback(lambda _: link.wake())
        try:
            while not call.done() and (left := deadline - time.monotonic()) > 0:
                link.wait(lambda read=read: call.done() or len(link.log.entries) > read, left)  # type: ignore[misc]
                news = link.log.entries[read:]
                read += len(news)
                for entry in news:
                    if isinstance(entry, Request) and entry.prompt:
                        message = script.answer(entry, entry.prompt, is_later_turn=self._turns > 0)
                        link.command("answer_prompt", prompt=entry.subject, message=message)
        finally:
            link.command("play_model", playing=False)
        return self._running.result(method, call)
