import pytest

from paperknife.runtimes.docker.compose_file import make_safe


def safe(service, **top):
    return make_safe({"services": {"app": service}, **top}, "run", {"label": "x"})


def test_every_network_is_sealed_and_those_that_led_outside_are_remembered():
    networks = {
        "in": {"internal": True},
        "out": {"driver": "macvlan"},
        "theirs": {"external": True, "name": "prod"},
    }
    result = safe({"networks": list(networks)}, networks=networks)
    assert result.open_networks == {"out", "theirs"}
    assert {
        (each["internal"], each["driver"], each["name"][:8]) for each in result.document["networks"].values()
    } == {(True, "bridge", "run-net-")}


@pytest.mark.parametrize("service", [{}, {"network_mode": "host"}, {"network_mode": "container:theirs"}])
def test_the_default_network_and_the_hosts_both_lead_outside(service):
    result = safe(service)
    app = result.document["services"]["app"]
    assert "network_mode" not in app
    assert set(app["networks"]) == result.open_networks != set()


@pytest.mark.parametrize(
    "service",
    [
        {"privileged": True},
        {"cap_add": ["CAP_SYS_ADMIN"]},
        {"pid": "host"},
        {"volumes": ["/var/run/docker.sock:/s:ro"]},
        {"volumes": [{"type": "bind", "source": "/", "target": "/host"}]},
    ],
)
def test_a_hold_on_the_host_is_noted_and_not_given(service):
    result = safe(service)
    [key] = service
    assert len(result.escapes["app"]) == 1
    assert not result.document["services"]["app"].get(key)


def test_nothing_on_the_host_can_be_written_or_published(tmp_path):
    (tmp_path / "file").touch()
    volumes = [f"{tmp_path}:/a:rw", f"{tmp_path}/file:/b:rw", "theirs:/c"]
    result = safe({"volumes": volumes, "ports": ["80:80"]}, volumes={"theirs": {"external": True}})
    app = result.document["services"]["app"]
    assert [(mount["type"], mount["read_only"]) for mount in app["volumes"]] == [
        ("volume", False),
        ("bind", True),
        ("volume", False),
    ]
    assert list(result.copies.values()) == [str(tmp_path)]
    assert result.document["volumes"]["theirs"] == {"labels": {"label": "x"}, "name": "run-vol-theirs"}
    assert "ports" not in app
