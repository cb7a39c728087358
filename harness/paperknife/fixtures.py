"""The fixtures that a scenario asks for. Under plain pytest, name this module in `pytest_plugins`."""

import pytest

from paperknife.assistants.fixture import Assistant
from paperknife.errors import NotTested
from paperknife.explore.play import Play
from paperknife.marks import CAPABILITIES
from paperknife.stage.broker import Broker
from paperknife.stage.deployment import Deployment
from paperknife.stage.release import Release
from paperknife.stage.scene import Scene
from paperknife.stage.world import World

SCENE = pytest.StashKey[Scene]()


@pytest.fixture
def broker(request: pytest.FixtureRequest) -> Broker:
    """The candidate."""
    return _scene(request).broker


@pytest.fixture
def world(request: pytest.FixtureRequest) -> World:
    """The fakes, with this scenario's own packages and people."""
    return _scene(request).world


@pytest.fixture
def release(world: World) -> Release:
    """A built release that the assistant has the grant to propose."""
    return world.release()


@pytest.fixture
def deployment(request: pytest.FixtureRequest) -> Deployment:
    """The candidate's own Compose deployment, brought up on first use."""
    return _scene(request).deployment()


@pytest.fixture
def assistant(request: pytest.FixtureRequest) -> Assistant:
    """The assistant's host application, with the harness as its user and its model."""
    if found := _scene(request).assistant:
        return found
    raise NotTested(f"It needs {CAPABILITIES['assistant']}.")


@pytest.fixture
def play(broker: Broker, world: World) -> Play:
    """The moves that `paperknife explore` writes its findings in."""
    return Play(broker, world)


def _scene(request: pytest.FixtureRequest) -> Scene:
    if SCENE not in request.node.stash:
        pytest.fail("mark the test with @paperknife.covers(...) to use this fixture", pytrace=False)
    scene: Scene = request.node.stash[SCENE]
    return scene
