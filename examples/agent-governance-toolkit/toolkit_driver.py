from app_driver import AppDriver
from toolkit_app import ToolkitApp


class ToolkitDriver(AppDriver):
    app = ToolkitApp()
