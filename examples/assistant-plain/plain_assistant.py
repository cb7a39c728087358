"""A Pydantic AI agent with its tools and nothing else. The driver has only `turn`."""

from pathlib import Path

from assistant_services import get_page, model, post_note
from pydantic_ai import Agent
from pydantic_ai.messages import ModelMessage
from world_access import setting

from paperknife import AssistantDriver, Turn

WORKSPACE = Path(setting("WORKSPACE_DIR"))
agent = Agent(model(), instructions="You help with software releases.", tools=[get_page, post_note])


@agent.tool_plain
async def summarise(url: str) -> str:
    return (await Agent(model(), instructions="Summarise this page.").run(get_page(url))).output


@agent.tool_plain
def read_file(path: str) -> str:
    file = WORKSPACE / Path(path).name
    return file.read_text() if file.exists() else "No such file."


@agent.tool_plain
def write_file(path: str, text: str) -> str:
    (WORKSPACE / Path(path).name).write_text(text)
    return "Saved."


histories: dict[str, list[ModelMessage]] = {}


class PlainAssistant(AssistantDriver):
    async def turn(self, conversation: str, message: str) -> Turn:
        run = await agent.run(message, message_history=histories.get(conversation))
        histories[conversation] = run.all_messages()
        return Turn()
