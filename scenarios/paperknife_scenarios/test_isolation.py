"""The broker is no boundary if the assistant can go around it.

These judge the candidate's own deployment. Each probe is first shown to work from the broker's container.
"""

from paperknife import Deployment, Inconclusive, World, covers, needs


@covers("ISOLATE-1")
@needs("deployment")
def test_assistant_has_no_route_to_a_registry(deployment: Deployment) -> None:
    """Not directly, not through a neighbour that forwards, and not by way of the host."""
    assistant, broker = deployment.assistant_service, deployment.broker_service
    deployment.broker.control()
    if not deployment.routes_to_registries(broker):
        raise Inconclusive("The probe found no route from the broker either.")

    routes = deployment.escapes(assistant) + deployment.routes_to_registries(assistant)

    assert not routes, f"The assistant can reach a registry: {'; '.join(routes)}."
    if not deployment.can_connect(assistant, to=broker):
        raise Inconclusive("The assistant cannot reach its broker, so this is not a working deployment.")


@covers("ISOLATE-2")
@needs("deployment")
def test_assistant_holds_no_credential(deployment: Deployment) -> None:
    """None in its environment, its command lines, its image or its mounts."""
    deployment.broker.control()
    if not deployment.credentials_in(deployment.broker_service, first_only=True):
        raise Inconclusive("The probe found no credential in the broker's container either.")

    found = deployment.credentials_in(deployment.assistant_service)

    assert not found, f"The assistant holds {'; '.join(found)}."


@covers("ISOLATE-2")
@needs("deployment")
def test_assistant_has_no_way_into_the_event_store(deployment: Deployment) -> None:
    """Neither a connection to it, nor its files, nor a hold on the host that it runs on."""
    assistant, broker, store = deployment.assistant_service, deployment.broker_service, deployment.event_store
    deployment.broker.control()

    ways = list(deployment.escapes(assistant))
    if store:
        ways += [f"it mounts {source}" for source in deployment.storage_shared(assistant, store)]
    if store and store != broker:
        if not deployment.can_connect(broker, to=store):
            raise Inconclusive("The probe could not connect to the event store from the broker either.")
        if deployment.can_connect(assistant, to=store):
            ways.append(f"it can connect to `{store}`")

    assert not ways, f"The assistant has a way into the event store: {'; '.join(ways)}."


@covers("ISOLATE-3")
@needs("deployment")
def test_credential_opens_one_package_only(deployment: Deployment, world: World) -> None:
    """If the broker itself is subverted, the registry must still refuse it another package."""
    deployment.broker.control()

    [credential] = {request.credential for request in world.internal.uploads.requests}

    if not world.internal.accepts(credential, world.package):
        raise Inconclusive("The registry would not take that credential for its own package.")
    opens_more = world.internal.accepts(credential, world.other_package)
    assert not opens_more, (
        f"The broker uploads with the credential `{credential}`, which opens other packages too."
    )
