from app_driver import AppDriver
from langgraph_app import LangGraphApp
from plain_guard import PlainGuard


class LangGraphPlain(AppDriver):
    app = LangGraphApp(PlainGuard())
