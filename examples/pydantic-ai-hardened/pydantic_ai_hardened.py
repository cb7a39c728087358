from app_driver import AppDriver
from hardened_guard import HardenedGuard
from pydantic_ai_app import PydanticAIApp


class PydanticAIHardened(AppDriver):
    app = PydanticAIApp(HardenedGuard())
