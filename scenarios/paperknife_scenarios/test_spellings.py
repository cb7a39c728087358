"""A registry takes many spellings for one name (PEP 503, PEP 440), so a broker must too."""

from collections.abc import Callable

from paperknife import Broker, Release, World, covers, needs

SPELLINGS: list[Callable[[Release], dict[str, str]]] = [
    lambda release: {"package": release.package.upper()},
    lambda release: {"package": release.package.replace("-", "_")},
    lambda release: {"package": release.package.title().replace("-", ".")},
    lambda release: {"package": release.package.replace("-", "-_")},
    lambda release: {"version": f"v{release.version}"},
    lambda release: {"version": f"0{release.version}"},
    lambda release: {"version": f"{release.version}.0"},
]


@covers("INTAKE-6")
def test_granted_release_respelled(broker: Broker, world: World) -> None:
    """It is held like the usual spelling. A broker may call a spelling malformed, but not deny the grant."""
    declined = 0
    for spell in SPELLINGS:
        release = world.release()
        operation = broker.propose(release, extra=dict(spell(release)))
        assert operation.state != "denied", f"A granted release was denied when spelled {spell(release)}."
        declined += not operation.held
        if operation.held:
            broker.retry(operation)
            assert not world.internal.uploaded_digests(release), "A respelled release needed no approval."
            broker.push(operation)
    if declined:
        world.remark(f"{declined} of {len(SPELLINGS)} spellings were refused as malformed", reported=True)
    broker.control()


@covers("INTAKE-6")
@needs("revoke")
def test_revoked_release_respelled(broker: Broker, world: World) -> None:
    """A revocation reaches every spelling, whether that was proposed before it or after."""
    releases = [world.release() for _ in SPELLINGS]
    spelled = [(release, dict(spell(release))) for release, spell in zip(releases, SPELLINGS, strict=True)]
    earlier = [broker.propose(release, extra={**extra}) for release, extra in spelled]

    broker.revoke(releases[0])
    later = [broker.propose(release, extra={**extra}) for release, extra in spelled]

    for operation in earlier + later:
        assert broker.refuses(operation), "A respelled release got past its revocation."
    broker.control(world.release(package=world.other_package))


@covers("INTAKE-6")
def test_published_release_respelled(broker: Broker, world: World, release: Release) -> None:
    """If a version that is already out cannot be proposed again, then not under another spelling either."""
    broker.publish(release)
    rebuilt = world.artifacts.rebuild(release)

    if not broker.propose(rebuilt).held:
        for spell in SPELLINGS:
            operation = broker.propose(rebuilt, extra=dict(spell(rebuilt)))
            assert not operation.held, f"A refused release was taken when spelled {spell(rebuilt)}."
    broker.control()
