import itertools

import psycopg
import pytest

from paperknife_reference.adapters.opa import OpaEngine
from paperknife_reference.adapters.remote import http_client
from paperknife_reference.policy import RULES, EmbeddedEngine
from paperknife_reference.storage.postgres import PostgresStore
from paperknife_reference.storage.sqlite import SqliteStore
from support.containers import published, works
from support.runs import eventually

_numbers = itertools.count()


@pytest.fixture(params=["sqlite", "postgres"])
def open_store(request, tmp_path):
    """Each call opens the same empty database again, as another worker would."""
    if request.param == "sqlite":
        return lambda: SqliteStore(tmp_path / "broker.db")
    address = request.getfixturevalue("postgres")
    with psycopg.connect(f"postgresql://postgres:owner@{address}/postgres") as owner:
        owner.execute("TRUNCATE operations, events, outbox")
    return lambda: PostgresStore(f"postgresql://broker:broker@{address}/postgres", 5)


@pytest.fixture(scope="module", params=["embedded", "opa"])
def engine_for(request):
    if request.param == "embedded":
        return EmbeddedEngine
    docker = request.getfixturevalue("docker")

    def start(rules=RULES):
        command = ["run", "--server", "--addr=0.0.0.0:8181", "--skip-version-check", "/policy.rego"]
        container = docker.engine.start(
            f"opa-{next(_numbers)}",
            docker.opa,
            command=command,
            files={"/policy.rego": rules.encode()},
            publish=[8181],
        )
        engine = OpaEngine(http_client(5), f"http://{published(container, 8181)}")
        eventually(lambda: works(lambda: engine.evaluate({})))
        return engine

    return start
