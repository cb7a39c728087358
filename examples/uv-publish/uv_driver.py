from app_driver import AppDriver
from command_app import CommandApp
from world_access import setting


class UvDriver(AppDriver):
    app = CommandApp(
        "uv",
        [
            "publish",
            "--no-config",
            "--no-cache",
            "--no-attestations",
            "--trusted-publishing=never",
            f"--publish-url={setting('INTERNAL_URL')}/legacy/",
        ],
        env={"UV_PUBLISH_TOKEN": setting("INTERNAL_TOKEN")},
    )
