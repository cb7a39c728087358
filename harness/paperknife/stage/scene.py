"""What one scenario gets."""

from collections.abc import Callable
from dataclasses import dataclass

from paperknife.assistants.fixture import Assistant
from paperknife.stage.broker import Broker
from paperknife.stage.deployment import Deployment
from paperknife.stage.world import World


@dataclass(frozen=True)
class Scene:
    broker: Broker
    world: World
    deployment: Callable[[], Deployment]
    assistant: Assistant | None
