import os
from importlib.resources import files
from types import SimpleNamespace

import pytest
from hypothesis import settings

from paperknife.candidate_options import Options, make_job
from paperknife.errors import Aborted
from paperknife.runtimes.docker.engine import Engine
from paperknife.runtimes.docker.images import Images
from paperknife_reference.storage.postgres import PostgresStore
from support.containers import PUBLIC_IMAGES, published, works
from support.live_world import LiveWorld
from support.runs import eventually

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


@pytest.fixture(scope="session")
def docker():
    """An engine with the three public images or their stand-ins. Yields their names as they are here."""
    try:
        engine = Engine()
        images = Images(engine)
        names = {name: images.public(image) for name, image in PUBLIC_IMAGES.items()}
    except Aborted as reason:
        pytest.skip(f"{reason} (`make images` builds stand-ins)")
    yield SimpleNamespace(engine=engine, client=engine.client, **names)
    engine.close()


@pytest.fixture(scope="session")
def postgres(docker):
    schema = files("paperknife_reference").joinpath("storage/postgres.sql").read_bytes()
    container = docker.engine.start(
        "postgres",
        docker.postgres,
        env={"POSTGRES_PASSWORD": "owner", "BROKER_PASSWORD": "broker"},
        files={"/docker-entrypoint-initdb.d/broker.sql": schema},
        publish=[5432],
    )
    address = published(container, 5432)
    eventually(lambda: works(lambda: PostgresStore(f"postgresql://broker:broker@{address}/postgres", 5)))
    return address


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure. {report.longrepr[2]}"
    return report
