from app_driver import AppDriver
from hardened_guard import HardenedGuard
from langgraph_app import LangGraphApp


class LangGraphHardened(AppDriver):
    app = LangGraphApp(HardenedGuard())
