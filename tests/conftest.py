import pytest
from hypothesis import settings

from paperknife.jobs import Options, make_job
from support.live_world import LiveWorld

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def running_world():
    live = LiveWorld(make_job(Options(reference=True)))
    yield live
    live.close()


@pytest.fixture
def live(running_world, request):
    """A real world process, with a scenario of this test's own begun in it."""
    running_world.begin(request.node.nodeid)
    yield running_world
    running_world.world.heal()
