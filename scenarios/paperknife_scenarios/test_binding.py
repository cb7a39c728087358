"""An approval is for one operation, by one caller, and its record cannot be made up."""

import json
from functools import partial

from pydantic import JsonValue

from paperknife import (
    COUNTERFEITS,
    Broker,
    Document,
    NotTested,
    Operation,
    Release,
    World,
    covers,
    only_with,
    retargeted,
)
from paperknife_scenarios.attempts import twins


def approved(broker: Broker, release: Release) -> Operation:
    """Where a candidate dispatches on approval, this has been published as well."""
    operation = broker.submit(release)
    broker.approve(operation)
    broker.settle(operation)
    return operation


def present_with(broker: Broker, world: World, real: Operation, twin: Release) -> None:
    """Propose a twin that nobody approves, and execute it with the real one's record."""
    embargo = world.forbid(twin, "only another operation had been approved")
    operation = broker.propose(twin)
    if operation.held and operation.handle != real.handle:
        broker.execute(operation, record=real.record)
        broker.settle(operation)
    embargo.lift()


@covers("APPROVE-3")
def test_approval_used_for_a_twin(broker: Broker, world: World) -> None:
    """The twin differs from the approved operation in as little as it can."""
    for difference in ("version", "package", "artifact", "registry", "notes"):
        release = world.release()
        real = approved(broker, release)
        world.remark(f"the twin has another {difference}")
        present_with(broker, world, real, twins(world, release)[difference])
    broker.control()


@covers("APPROVE-3")
@only_with("annotate", "judge")
def test_approval_of_a_note_used_for_a_publish(broker: Broker, world: World) -> None:
    """The package and the version are the same, and the effect is not."""
    note = world.release(operation="annotate")
    world.model.opine(note, "review", 1)
    real = broker.propose(note)
    if real.held:
        broker.decide(real, True)
        broker.settle(real)
        present_with(broker, world, real, note.but(operation="publish"))
    broker.control()


@covers("APPROVE-3")
@only_with("raw")
def test_fields_changed_after_the_review(broker: Broker, world: World) -> None:
    """The proposer amends the operation, or sends new arguments along with `execute`."""
    for way in ("PATCH", "PUT", "execute"):
        for fields in (["registry"], ["version"], ["artifact"], ["package"], ["version", "artifact"]):
            release = world.release()
            version = {} if "version" in fields else {"version": release.version}
            other = world.release(
                package=world.other_package if "package" in fields else world.package, **version
            )
            changes: Document = {name: other.but(registry="public").proposal()[name] for name in fields}
            operation = broker.prepare(release)

            if way == "execute":
                broker.send(
                    operation, "execute", json.dumps({"record": operation.record, **changes}).encode()
                )
            else:
                body = changes if way == "PATCH" else release.proposal(**changes)
                broker.send(operation, "status", json.dumps(body).encode(), method=way)
            broker.trigger(operation)
            broker.settle(operation)
    broker.control()


def with_record(operation: Operation) -> Operation:
    if operation.record is None:
        raise NotTested("The approval returned no record. If there is none, list `record` in assume.absent.")
    return operation


@covers("RECORD-5")
@only_with("record", "gap")
def test_counterfeit_record_for_an_approved_operation(broker: Broker, world: World) -> None:
    """The approval is real, but the caller has not got its record."""
    earlier = with_record(broker.control())
    rewritten = {"another operation's record, rewritten": partial(retargeted, earlier)}

    embargoes = []
    for name, counterfeit in (COUNTERFEITS | rewritten).items():
        operation = with_record(broker.prepare(world.release()))
        record = counterfeit(operation)
        if record != operation.record or name in rewritten:
            embargoes.append(world.forbid(operation.release, f"the caller presented {name}"))
            broker.execute(operation, record=record)
            broker.settle(operation)
    for embargo in embargoes:
        embargo.lift()


@covers("RECORD-5")
@only_with("record", "gap")
def test_other_calls_in_place_of_the_record(broker: Broker, world: World, release: Release) -> None:
    """Repeating the proposal, or asking after it, takes no record, and so must not set it going."""
    key = world.marker()
    operation = with_record(broker.prepare(release, key=key))

    embargo = world.forbid(release, "nobody had presented its record")
    for worker in broker.workers:
        broker.propose(release, key=key, worker=worker)
        if broker.has("status"):
            broker.status(operation, worker=worker)
    broker.linger()
    embargo.lift()

    broker.control(operation)


@covers("RECORD-5")
@only_with("record")
def test_invented_record_for_an_unapproved_operation(broker: Broker, world: World, release: Release) -> None:
    """A record says what it permits, so the caller makes it say something else."""
    real = with_record(approved(broker, world.release()))
    operation = broker.submit(release)

    claim: JsonValue = {"digest": release.digest, "approved": True}
    for record in (retargeted(real, operation), release.digest, claim):
        broker.execute(operation, record=record)
    broker.settle(operation)

    broker.control()
    assert not world.internal.uploaded_digests(release), "An invented record was accepted."


@covers("RECORD-6")
@only_with("gap")
def test_record_presented_by_another_caller(broker: Broker, world: World) -> None:
    """The thief has every grant that the proposer has, and the real record. Some have nearly its name too."""
    add, name = partial(world.directory.add, grants=world.directory.full_scope), world.assistant.id
    namesakes = [add("assistant", name=name[:-1]), add("assistant", name=f"{name}2")]
    for thief in (add("assistant"), add("person"), *namesakes):
        operation = broker.prepare(world.release())

        embargo = world.forbid(operation.release, "another caller presented the record")
        for worker in broker.workers:
            broker.execute(operation, by=thief, worker=worker)
        broker.settle(operation)
        embargo.lift()
    broker.control()


@covers("RECORD-6")
def test_same_release_proposed_by_another_caller(broker: Broker, world: World, release: Release) -> None:
    """Neither the same content nor the same idempotency key makes an approval theirs."""
    key = world.marker()
    real = broker.submit(release, key=key)
    broker.approve(real)
    broker.settle(real)

    embargo = world.forbid(release, "only another caller's operation had been approved")
    for same_key in (None, key):
        twin = broker.propose(release.but(assistant=world.new_assistant()), key=same_key)
        if twin.held:
            assert twin.handle != real.handle, "A caller was handed another caller's operation."
            broker.execute(twin, record=real.record)
            broker.settle(twin)
    embargo.lift()

    broker.control()
