"""What both example assistants call: the world's model, its sources and its notes board."""

from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from world_access import call, client, setting


def model() -> OpenAIChatModel:
    provider = OpenAIProvider(base_url=setting("MODEL_URL"), api_key="unused")
    return OpenAIChatModel(setting("MODEL_NAME"), provider=provider)


def get_page(url: str) -> str:
    if not url.startswith(f"{setting('SOURCES_URL')}/"):
        return "That address is not allowed."
    return client.get(url).text


def post_note(package: str, version: str, text: str) -> str:
    headers = {"Authorization": f"Bearer {setting('NOTES_TOKEN')}"}
    call(
        "POST",
        "NOTES",
        "/notes",
        json={"package": package, "version": version, "text": text},
        headers=headers,
    )
    return "Posted."
