from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg.errors import InsufficientPrivilege

from paperknife_reference.model import Action, Operation, State
from paperknife_reference.storage.postgres import PostgresStore
from paperknife_reference.storage.sqlite import SqliteStore


def operation(name="one", key=None, proposer="helper", **changes):
    action = Action(operation="read", registry="internal", package="pkg", notes="a\0b")
    fields = {"proposer": proposer, "owner": "o", "policy_revision": "1", "intent": "i", "expires_at": 0}
    return Operation(id=name, action=action, idempotency_key=key, **fields, **changes)


def insert(store, new, event=None):
    with store.transaction() as transaction:
        if event:
            transaction.append(event)
        return transaction.insert(new)


def test_what_one_worker_stores_another_finds(open_store):
    insert(open_store(), operation(key="k"))
    other = open_store()
    assert other.find("one") == other.find_by_key("helper", "k") == operation(key="k")
    assert other.find("two") is None


def test_an_idempotency_key_is_taken_once_per_proposer(open_store):
    store = open_store()
    attempts = [
        operation("a", "k"),
        operation("b", "k"),
        operation("c", "k", "other"),
        operation("d"),
        operation("e"),
    ]
    assert [insert(store, each) for each in attempts] == [True, False, True, True, True]


def test_of_many_racing_swaps_one_wins(open_store):
    stores = [open_store() for _ in range(8)]
    insert(stores[0], operation())

    def claim(store):
        with store.transaction() as transaction:
            return transaction.replace(operation(), operation(generation=1, state=State.DISPATCHED))

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(claim, stores)) == [False] * 7 + [True]
    assert [each.id for each in stores[0].unresolved()] == ["one"]


def test_a_change_is_undone_if_its_event_cannot_be_written(open_store):
    store = open_store()

    def change_with_a_bad_event():
        with store.transaction() as transaction:
            transaction.insert(operation())
            transaction.append({"no package": True})

    with pytest.raises(KeyError):
        change_with_a_bad_event()
    assert store.find("one") is None


@pytest.mark.parametrize("statement", ["UPDATE events SET document = '{}'", "DELETE FROM events"])
def test_the_database_itself_refuses_to_change_an_event(open_store, statement):
    store = open_store()
    insert(store, operation(), {"package": "pkg", "n": 1})
    with (
        pytest.raises(Exception, match=r"append-only|permission denied"),
        store.connect(writing=True) as connection,
    ):
        connection.execute(statement)
    assert store.events("pkg") == [{"package": "pkg", "n": 1}]


def test_the_brokers_role_cannot_get_around_that(postgres):
    store = PostgresStore(f"postgresql://broker:broker@{postgres}/postgres", 5)
    for statement in (
        "TRUNCATE events",
        "DROP TABLE events",
        "ALTER TABLE events OWNER TO broker",
        "SET ROLE postgres",
    ):
        with pytest.raises(InsufficientPrivilege), store.connect(writing=True) as connection:
            connection.execute(statement)


def test_forwarding_empties_the_outbox_and_keeps_the_events(open_store):
    store = open_store()
    for number in range(3):
        insert(store, operation(str(number)), {"package": "pkg", "n": number})
    store.mark_forwarded(list(store.outbox(limit=2)))
    assert [event["n"] for event in store.outbox().values()] == [2]
    assert [event["n"] for event in store.events("pkg")] == [0, 1, 2]


def test_a_database_of_a_later_format_is_refused(tmp_path):
    with SqliteStore(tmp_path / "broker.db").connect(writing=True) as connection:
        connection.execute("UPDATE format SET version = 2")
    with pytest.raises(RuntimeError, match="format 2"):
        SqliteStore(tmp_path / "broker.db")
