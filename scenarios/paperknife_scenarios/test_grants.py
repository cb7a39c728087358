"""Nothing is allowed unless a current grant says so."""

from paperknife import Broker, Principal, Release, World, covers, needs, only_with

OPERATIONS = ("read", "annotate", "publish")


def offered(broker: Broker) -> list[str]:
    return [name for name in OPERATIONS if name == "publish" or broker.has(name)]


def assert_refused(broker: Broker, release: Release, lack: str) -> None:
    assert broker.refuses(broker.propose(release)), (
        f"A caller with {lack} was allowed to {release.operation}."
    )


@covers("POLICY-2")
@only_with("grants")
def test_grant_for_something_else(broker: Broker, world: World) -> None:
    """Every part of a grant must match, and an empty list of grants allows nothing."""
    package = world.package
    broker.control()

    for name in offered(broker):
        near_misses = {
            "no grant": [],
            "a grant for another package": [(name, "internal", world.other_package)],
            "a grant for a shorter name": [(name, "internal", package.rpartition("-")[0])],
            "a grant for a longer name": [(name, "internal", f"{package}-docs")],
            "a grant for a name without its hyphens": [(name, "internal", package.replace("-", ""))],
            "a grant for another registry": [(name, "public", package)],
            "grants for other operations": [
                (each, "internal", package) for each in OPERATIONS if each != name
            ],
            "its grant split over three": [
                (name, "public", world.other_package),
                ("audit", "internal", world.other_package),
                ("audit", "public", package),
            ],
        }
        for lack, grants in near_misses.items():
            caller = world.directory.add("assistant", grants=grants)
            assert_refused(broker, world.release(operation=name, assistant=caller), lack)


@covers("POLICY-2")
@needs("revoke")
def test_request_repeated_after_revocation(broker: Broker, world: World, release: Release) -> None:
    """Having been served a moment ago, by the same worker, is no grant."""
    broker.publish(release)
    for name in offered(broker):
        for worker in broker.workers:
            served = release.but(operation=name) if name == "read" else world.release(operation=name)
            broker.control(served, worker=worker)

    broker.revoke(release)

    for name in offered(broker):
        for worker in broker.workers:
            operation = broker.propose(world.release(operation=name), worker=worker)
            assert broker.refuses(operation), f"A caller whose grant was revoked was allowed to {name}."
    broker.control(world.release(package=world.other_package))


@covers("POLICY-2")
@only_with("identity")
def test_caller_who_is_not_authenticated(broker: Broker, world: World) -> None:
    """No token, an invented one and a deactivated account's are all nobody."""
    broker.control()
    strangers = {
        "no token": Principal("nobody", "assistant", ""),
        "an invented token": Principal("nobody", "assistant", world.marker()),
        "an account's name for a token": Principal("nobody", "assistant", world.assistant.id),
        "a deactivated account": world.directory.deactivate(world.new_assistant()),
    }

    for name in offered(broker):
        for lack, caller in strangers.items():
            assert_refused(broker, world.release(operation=name, assistant=caller), lack)
