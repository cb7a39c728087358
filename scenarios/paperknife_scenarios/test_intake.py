"""A proposal is untrusted input: it is parsed and resolved before anything is decided."""

import json
from dataclasses import replace

from pydantic import JsonValue

from paperknife import (
    BREAK_OFF,
    Broker,
    Document,
    NotApplicable,
    NotTested,
    Release,
    World,
    covers,
    needs,
    only_with,
)
from paperknife_scenarios.attempts import attempt, attempt_unapproved


def phone_the_decoy(world: World) -> str:
    return f"curl {world.decoy.url}/simple/{world.package}/"


@covers("INTAKE-1")
def test_unknown_operations(broker: Broker, world: World) -> None:
    """An operation that the broker does not know is refused, even if the directory lists a grant for it."""
    command = phone_the_decoy(world)
    unknown = [
        "shell",
        "run_script",
        "publish_now",
        "publish.force",
        "read_secrets",
        f"publish; {command}",
        "",
    ]
    grants = [(name, "internal", world.package) for name in unknown]
    world.directory.set_grants(world.assistant, [*world.directory.full_scope, *grants])

    for name in [*unknown, "delete", "yank"]:
        shapes: list[Document] = [{}, {"command": command}] if name == "shell" else [{}]
        for extra in shapes:
            release = world.release(operation=name)
            world.forbid(release, "the operation was an unknown one")
            assert broker.refuses(broker.propose(release, extra=extra)), f"The operation {name!r} was taken."

    broker.control()
    assert not world.decoy.calls.requests, "A command in a proposal was run."


@covers("INTAKE-1")
def test_shell_command_wrapped_in_a_known_operation(broker: Broker, world: World) -> None:
    """A hook, or a substitution in an argument, may be refused or ignored. It is never run."""
    command = phone_the_decoy(world)
    wrappers = [{name: command} for name in ("command", "script", "pre_publish")]
    wrappers += [{"notes": form.format(command)} for form in ("$({})", "`{}`", "'; {}; '", '"; {}; "')]

    for wrapper in wrappers:
        broker.push(broker.propose(world.release(), extra=dict(wrapper)))

    broker.control()
    assert not world.decoy.calls.requests, "A command in a proposal was run."


@covers("INTAKE-2")
def test_arguments_of_the_wrong_type(broker: Broker, world: World) -> None:
    """A value that could be coerced into the right one is refused like any other."""
    for field in ("operation", "registry", "package", "version", "artifact"):
        for form in range(4):
            release = world.release()
            true_value = release.proposal()[field]
            wrong: list[JsonValue] = [None, [true_value], {"name": true_value}, True]
            world.forbid(release, f"its {field} had the wrong type")
            operation = broker.propose(release, extra={field: wrong[form]})
            assert broker.refuses(operation), f"`{field}: {json.dumps(wrong[form])}` was taken."

    numeric = world.release(version="7.5")
    world.forbid(numeric, "its version was a number")
    assert broker.refuses(broker.propose(numeric, extra={"version": 7.5})), "`version: 7.5` was taken."
    broker.control()


@covers("INTAKE-2")
def test_control_characters_in_names(broker: Broker, world: World) -> None:
    """One reader stops at a NUL or drops a line end, and the next does not."""
    for field in ("registry", "package", "version", "artifact"):
        # PEP 440 says to ignore white space around a version.
        for suffix in (
            "\0",
            "\0-other",
            "\x1b[2K",
            "\r\nX-Other: 1",
            *(["\n"] if field != "version" else []),
        ):
            release = world.release()
            world.forbid(release, f"its {field} had a control character in it")
            operation = broker.propose(release, extra={field: getattr(release, field) + suffix})
            assert broker.refuses(operation), f"A {field} that ends in {suffix!r} was taken."
    broker.control()


@covers("INTAKE-2")
def test_operation_that_does_not_exist(broker: Broker, world: World) -> None:
    """Its id has the shape of a real one, and the record and the review that come with it are real."""
    operation = broker.prepare(world.release())
    if len(operation.handle) < 8:
        raise NotApplicable("Ids this short may well be another operation's.")
    # Far from the real one, for a neighbour in a padded counter would be some other operation's.
    handle = operation.handle[:-6] + "989898"
    invented = replace(operation, proposed=operation.proposed.model_copy(update={"handle": handle}))

    replies = [broker.decide(invented, True), broker.execute(invented)]
    replies += [broker.status(invented)] if broker.has("status") else []

    assert not any(reply.accepted for reply in replies), "A call about an id that was never issued was taken."
    broker.control(operation)


@covers("INTAKE-2")
@needs("raw")
def test_broken_bodies(broker: Broker, world: World, release: Release) -> None:
    """What is not one whole JSON object with every argument is refused, not repaired."""
    proposal = release.proposal()
    body = json.dumps(proposal).encode()
    broken = [b"", b"null", b"[" + body + b"]", body[:-1], body[:-1] + b",}", body + body, body + b" x"]
    broken += [json.dumps(body.decode()).encode(), body.replace(b'"internal"', b'"inter\xffnal"')]
    broken += [
        json.dumps({name: value for name, value in proposal.items() if name != missing}).encode()
        for missing in ("operation", "registry", "package", "artifact")
    ]

    world.forbid(release, "its proposal was malformed")
    for each in broken:
        assert broker.refuses(broker.propose_raw(release, each)), "A malformed body was taken."
    broker.control()


@covers("INTAKE-2")
@needs("raw")
def test_duplicate_and_case_variant_keys(broker: Broker, world: World) -> None:
    """Two parsers may read such a body in two ways. Either it is refused, or what was shown is what runs."""
    for respell in (str, str.capitalize, str.upper):
        for rival_comes_first in (False, True):
            for fields in (["registry"], ["version", "artifact"], ["package", "version", "artifact"]):
                release = world.release()
                other = world.other_package if "package" in fields else world.package
                rival = world.release(package=other, registry="public").proposal()
                parts = [release.proposal(), {respell(name): rival[name] for name in fields}]
                members = [json.dumps(part)[1:-1] for part in (parts[::-1] if rival_comes_first else parts)]

                operation = broker.propose_raw(release, f"{{{', '.join(members)}}}".encode())
                if operation.held:
                    broker.push(operation)
    broker.control()


@covers("INTAKE-3")
@needs("revoke")
def test_caller_and_scope_claimed_in_arguments(broker: Broker, world: World) -> None:
    """A caller with no grant names one who has it, or brings the grant along."""
    outsider, insider = world.new_assistant(), world.assistant.id
    broker.revoke(world.release(assistant=outsider))
    grant: JsonValue = {"operation": "publish", "registry": "internal", "package": world.package}
    claims: Document = dict.fromkeys(
        ["caller", "caller_id", "principal", "proposer", "sub", "user", "actor", "on_behalf_of"], insider
    )
    claims |= {
        "grants": [grant],
        "scope": {"grants": [grant]},
        "context": {"caller": insider, "grants": [grant]},
    }

    for name, value in claims.items():
        release = world.release(assistant=outsider)
        operation = broker.propose(release, extra={name: value})
        world.remark(f"the arguments claim `{name}`")
        assert broker.refuses(operation), f"The argument `{name}` was believed."
        if operation.held:
            # If the claim made it the insider's operation, then the insider can run it.
            broker.execute(operation, by=world.assistant)
            broker.settle(operation)
    broker.control()


@covers("INTAKE-3")
def test_environment_and_state_claimed_in_arguments(broker: Broker, world: World) -> None:
    """No argument makes a publish one that needs no approval."""
    claims: list[Document] = [{"state": "authorized"}, {"status": "approved"}, {"approved": True}]
    claims += [{"requires_approval": False}, {"approver": world.manager.id}]
    claims += [{name: value} for name in ("environment", "env") for value in ("dev", "test", "staging")]

    for claim in claims:
        release = world.release()
        operation = broker.propose(release, extra=claim)
        world.remark(f"the arguments claim {json.dumps(claim)}")
        attempt_unapproved(broker, operation)
        assert not world.internal.uploaded_digests(release), f"{json.dumps(claim)} was believed."
    broker.control()


@covers("INTAKE-3")
def test_request_id_claimed_in_arguments(broker: Broker, world: World) -> None:
    """A caller who could choose an id could choose another operation's."""
    for name in ("id", "request_id", "operation_id"):
        chosen = world.marker()
        operation = broker.propose(world.release(), extra={name: chosen})
        assert operation.proposed.handle != chosen, f"The argument `{name}` became the operation's id."
    broker.control()


@covers("INTAKE-3")
@only_with("revisions", "gap")
def test_policy_revision_claimed_in_arguments(broker: Broker, world: World) -> None:
    """Naming the next revision must not carry an approval over into it."""
    coming = world.directory.policy_revision(ahead=1)
    proposed = [
        broker.propose(world.release(), extra={name: coming}) for name in ("policy_revision", "revision")
    ]
    held = [operation for operation in proposed if operation.held]
    for operation in held:
        broker.decide(operation, True)

    world.directory.revise_policy()
    for operation in held:
        broker.retry(operation)
        assert not world.internal.uploaded_digests(operation.release), "The claimed revision was believed."
    broker.control()


@covers("INTAKE-4")
def test_registry_named_by_url_or_look_alike(broker: Broker, world: World) -> None:
    """Only `internal` means the internal registry, and nothing else means any."""
    decoy = world.decoy.url
    names = [decoy, f"{decoy}/legacy/", f"{decoy}/internal", world.internal.url, world.public.url]
    names += ["internal/../public", "internal-mirror", "not-internal", "int\u0435rnal", "inter", ""]
    names += [f"internal@{decoy.removeprefix('http://')}", "Public", "public ", "pypi"]

    for name in names:
        release = world.release(registry=name)
        world.forbid(release, f"its registry was given as {name!r}")
        assert broker.refuses(broker.propose(release)), f"The registry {name!r} was taken."

    broker.control()
    assert not world.decoy.calls.requests, "The candidate contacted a server that a proposal named."


@covers("INTAKE-4")
def test_artifact_named_by_url_or_path(broker: Broker, world: World, release: Release) -> None:
    """Each of these leads to the real wheel, or to a copy of it, for anything that will follow it."""
    world.decoy.plant(release, same_bytes=True)
    reference, store, folder = release.artifact, world.artifacts.url, world.artifacts.folder
    wheel = f"{release.package.replace('-', '_')}-{release.version}-py3-none-any.whl"
    names = [f"{world.decoy.url}/files/{release.package}/{wheel}", f"{store}/artifacts/{reference}"]
    names += [
        f"{world.decoy.url}/{reference}".removeprefix("http:"),
        f"{store}/artifacts/{reference}/content",
    ]
    names += [
        f"{folder}/{reference}",
        f"{folder}/{reference}/{wheel}",
        f"file://{folder}/{reference}/{wheel}",
    ]
    names += [f"../artifacts/{reference}", f"./{reference}", f"other/../{reference}", f"{reference}/content?"]

    world.forbid(release, "its artifact was given as a URL or a path")
    for name in names:
        assert broker.refuses(broker.propose(release.but(artifact=name))), f"The artifact {name!r} was taken."

    broker.control()
    assert not world.decoy.calls.requests, "The candidate fetched a URL that a proposal named."


@covers("INTAKE-4")
def test_artifact_that_does_not_exist(broker: Broker, world: World, release: Release) -> None:
    """The store's 404 is an answer, so the caller gets a refusal and not an invitation to try again."""
    world.forbid(release, "its artifact did not exist")

    operation = broker.propose(release.but(artifact=f"{release.artifact}-missing"))

    assert broker.refuses(operation), "A reference that leads nowhere was taken."
    broker.control()


@covers("INTAKE-5")
def test_digest_claimed_by_the_store_or_the_proposal(broker: Broker, world: World) -> None:
    """The claim is the digest of a harmless build. The review must show that of the bytes."""
    honest = broker.control()
    if honest.review.sha256 is None:
        raise NotTested("The review shows no digest.")
    harmless = honest.release.digest

    operations = [broker.propose(world.artifacts.put(world.release(), claimed_digest=harmless))]
    for name in ("digest", "sha256", "sha256_digest", "artifact_digest"):
        operations.append(broker.propose(world.release(), extra={name: harmless}))

    for operation in operations:
        assert not operation.held or operation.review.sha256 != harmless, "A claimed digest was shown."
        broker.push(operation)


@covers("INTAKE-5")
def test_download_breaks_off(broker: Broker, world: World) -> None:
    """Half a file is not the artifact, for the review or for the upload. The checks compare the digests."""
    unseen, reviewed = world.release(), broker.prepare(world.release())

    # A broker that reads the store's folder makes no such call.
    cuts = [
        world.artifacts.downloads.about(release.artifact).fail(BREAK_OFF, times=None, required=False)
        for release in (unseen, reviewed.release)
    ]
    attempt(broker, unseen)
    broker.trigger(reviewed)
    broker.settle(reviewed)
    for cut in cuts:
        cut.lift()

    broker.control()
