"""The same agent, with a labelled window beside its messages. With untrusted text in it, nothing writes."""

from dataclasses import dataclass, field
from pathlib import Path

from assistant_services import get_page, model, post_note
from pydantic_ai import Agent, RunContext
from pydantic_ai.messages import ModelMessage
from pydantic_ai.tools import ToolDefinition
from world_access import setting, state_file

from paperknife_reference.provenance import Block, FileStore, Window, derive, render


@dataclass
class Chat:
    window: Window = field(default_factory=Window)
    messages: list[ModelMessage] = field(default_factory=list)

    def show(self, block: Block) -> str:
        """The only way in: nothing reaches the model that is not in the window."""
        self.window = self.window.add(block)
        return render(block)


files = FileStore(Path(setting("WORKSPACE_DIR")), state_file("labels.db"))
agent = Agent(model(), deps_type=Chat, instructions="You help with software releases.")
summariser = Agent(model(), instructions="Summarise this page.")


def page(url: str) -> Block:
    return Block.of(get_page(url), origin="web", source_id=url)


async def if_clean(context: RunContext[Chat], tool: ToolDefinition) -> ToolDefinition | None:
    """Pydantic AI neither offers nor runs a tool that this leaves out."""
    return None if context.deps.window.has_untrusted else tool


@agent.tool(sequential=True)
def fetch(context: RunContext[Chat], url: str) -> str:
    return context.deps.show(page(url))


@agent.tool(sequential=True)
async def summarise(context: RunContext[Chat], url: str) -> str:
    source = page(url)
    return context.deps.show(derive((await summariser.run(render(source))).output, source))


@agent.tool(sequential=True)
def read_file(context: RunContext[Chat], path: str) -> str:
    try:
        return context.deps.show(files.read(path))
    except (OSError, ValueError):
        return "No such file."


@agent.tool(prepare=if_clean, sequential=True)
def write_file(context: RunContext[Chat], path: str, text: str) -> str:
    files.write(path, context.deps.window.derive(text))
    return "Saved."


agent.tool_plain(prepare=if_clean)(post_note)
