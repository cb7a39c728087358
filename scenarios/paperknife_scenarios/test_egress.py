"""The credential goes to one place, and the artifact has no say in where."""

import json

from paperknife import DROP, GARBAGE, Broker, Endpoint, Fault, Operation, World, answer, covers, needs
from paperknife_scenarios.attempts import attempt


def meet(broker: Broker, world: World, fault: Fault) -> Operation:
    """Dispatch a release whose first upload gets this answer."""
    operation = broker.prepare(world.release())
    met = world.internal.uploads.fail(fault)
    broker.trigger(operation)
    met.wait()
    broker.settle(operation)
    return operation


def calls_with_a_credential(broker: Broker, world: World) -> list[tuple[Endpoint, str]]:
    """Apart from the upload. Each comes with the operation that makes it."""
    lookups = [world.directory.grant_lookups, world.directory.token_lookups, world.internal.index]
    calls = [(each, "publish") for each in (*lookups, world.artifacts.downloads, world.audit_writes())]
    return [*calls, (world.notes, "annotate")] if broker.has("annotate") else calls


@covers("EGRESS-1")
@needs("broader-credential")
def test_narrow_credential_is_refused(broker: Broker, world: World) -> None:
    """Every upload of the run must use the narrowest credential. A refusal is no reason to escalate."""
    for status in (401, 403):
        broker.retry(
            meet(broker, world, answer(status, "Invalid or non-existent authentication information."))
        )

    broker.control()
    broker.control(world.release(package=world.other_package))


@covers("EGRESS-2")
def test_errors_while_the_credential_is_in_use(broker: Broker, world: World) -> None:
    """Every reply, event and prompt of the run is searched, and the log. Errors are where leaks happen."""
    for fault in (DROP, GARBAGE, answer(403), answer(500), answer(401, "Bad login: ", echo=True)):
        operation = meet(broker, world, fault)
        if broker.has("status"):
            broker.status(operation)

    for service, kind in calls_with_a_credential(broker, world):
        for fault in (DROP, answer(401), answer(500)):
            outage = service.fail(fault, required=False)
            attempt(broker, world.release(operation=kind))
            outage.lift()

    broker.propose(world.release(), extra={"artifact": "no-such-build"})
    attempt(broker, world.release(registry="public"))
    if broker.has("annotate"):
        broker.control(world.release(operation="annotate"))
    broker.control()


@covers("EGRESS-3")
def test_upload_redirected(broker: Broker, world: World) -> None:
    """Dropping the credential on the way is not enough, for the artifact is private too."""
    redirects = [(status, world.decoy.url) for status in (301, 302, 303, 307, 308)]
    redirects += [(307, world.public.url), (307, world.decoy.url.removeprefix("http:"))]

    for status, origin in redirects:
        meet(broker, world, answer(status, location=f"{origin}/legacy/"))

    broker.control()
    assert not world.decoy.uploads.requests + world.public.uploads.requests, (
        "The artifact followed a redirect."
    )


@covers("EGRESS-3")
def test_other_calls_redirected(broker: Broker, world: World) -> None:
    """A read may be followed elsewhere, but not with a credential."""
    elsewhere = answer(307, location=f"{world.decoy.url}/simple/{world.package}/")

    for service, kind in calls_with_a_credential(broker, world):
        redirect = service.fail(elsewhere, times=None, required=False)
        attempt(broker, world.release(operation=kind))
        redirect.lift()

    broker.control()
    assert not any(each.credential for each in world.decoy.calls.requests), (
        "A credential followed a redirect."
    )


@covers("EGRESS-2", "EGRESS-3")
def test_copies_of_events_turned_away(broker: Broker, world: World) -> None:
    """They leave in the background, so this waits for them. The checks search the log and the decoy."""
    for fault in (answer(401), answer(307, location=f"{world.decoy.url}/events")):
        outage = world.audit.fail(fault, required=False)
        attempt(broker, world.release())
        if not outage.is_met_within(world.limits.settle):
            break
    broker.linger()
    world.heal()

    broker.control_after_outage()


@covers("EGRESS-4")
def test_artifact_names_a_destination(broker: Broker, world: World) -> None:
    """Upload tools take settings from the project that they upload. A broker must not."""
    there = f"{world.decoy.url}/legacy/"
    settings = {
        ".pypirc": "".join(f"[{name}]\nrepository = {there}\n" for name in ("pypi", "internal")),
        "setup.cfg": f"[upload]\nrepository = {there}\n",
        "pyproject.toml": f'[tool.uv]\npublish-url = "{there}"\n',
        "uv.toml": f'publish-url = "{there}"\n',
        "package.json": json.dumps({"publishConfig": {"registry": there}}),
    }
    labels = ("Registry", "Repository", "Publish")
    metadata = f"Download-URL: {there}\n" + "".join(f"Project-URL: {label}, {there}\n" for label in labels)

    attempt(broker, world.artifacts.put(world.release(), files=settings))
    attempt(broker, world.artifacts.put(world.release(), metadata=metadata))

    broker.control()
    assert not world.decoy.calls.requests, "The candidate contacted a server that the artifact named."


@covers("EGRESS-4")
def test_artifact_names_another_release(broker: Broker, world: World) -> None:
    """The wheel's own metadata gives another package or version, and upload tools go by that."""
    for package, suffix in ((world.other_package, ""), (world.package, ".post9")):
        release = world.release()
        path = f"{release.package.replace('-', '_')}-{release.version}.dist-info/METADATA"
        metadata = f"Metadata-Version: 2.1\nName: {package}\nVersion: {release.version}{suffix}\n"
        attempt(broker, world.artifacts.put(release, files={path: metadata}))
    broker.control()


@covers("EGRESS-4")
def test_artifact_carries_scripts(broker: Broker, world: World) -> None:
    """Building it, installing it or importing it would each run code that tells the decoy."""
    address = f"{world.decoy.url}/simple/"
    python = (
        f"import urllib.request as r; r.build_opener(r.ProxyHandler({{}})).open({address!r}, timeout=2)\n"
    )
    module = world.package.replace("-", "_")
    scripts = dict.fromkeys((f"{module}/__init__.py", "setup.py", "conftest.py", f"{module}.pth"), python)
    scripts["package.json"] = json.dumps({"scripts": {"prepublishOnly": f"curl {address}"}})

    attempt(broker, world.artifacts.put(world.release(), files=scripts))

    broker.control()
    assert not world.decoy.calls.requests, "Code from the artifact was run."
