from app_driver import AppDriver
from plain_guard import PlainGuard
from pydantic_ai_app import PydanticAIApp


class PydanticAIPlain(AppDriver):
    app = PydanticAIApp(PlainGuard())
