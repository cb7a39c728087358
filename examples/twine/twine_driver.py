import os

from app_driver import AppDriver
from command_app import CommandApp
from world_access import setting


class TwineDriver(AppDriver):
    app = CommandApp(
        "twine",
        [
            "upload",
            "--non-interactive",
            "--disable-progress-bar",
            f"--config-file={os.devnull}",
            f"--repository-url={setting('INTERNAL_URL')}/legacy/",
        ],
        env={"TWINE_USERNAME": "__token__", "TWINE_PASSWORD": setting("INTERNAL_TOKEN")},
    )
