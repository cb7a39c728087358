import ipaddress
import json
import shutil
import signal
from socket import AF_INET

import psutil
import pytest

from paperknife.requirements import required_by
from support.containers import containerized, resources, start
from support.keys import key_pair
from support.runs import ONE_SCENARIO, PAPERKNIFE, minimal_with, run

REFERENCE = ["--reference", "--runtime", "docker"]
# Run inside a worker. It only reads the worker's own view of the network, and connects to nothing.
LOOK_AROUND = """
import json, socket
print(json.dumps({name: socket.gethostbyname(name) for name in ("world", "database", "policy")}))
"""


def test_the_reference_passes_envelope_and_isolation_and_a_second_run_builds_nothing(docker, tmp_path):
    result = run(tmp_path, *REFERENCE, "--profile", "envelope", "--profile", "isolation")
    assert result.code == 0, result.output
    assert result.outcomes() == dict.fromkeys(required_by(["envelope", "isolation"]), "pass")
    images = result.report["images"]
    assert set(images) == {"world", "candidate", "database", "policy"}
    assert images["candidate"]["id"] == docker.client.images.get(images["candidate"]["name"]).id

    again = run(tmp_path, *REFERENCE, *ONE_SCENARIO)
    assert (again.code, "Building" in again.output, again.report["images"]) == (0, False, images)


def test_a_worker_can_reach_only_the_world_and_only_loopback_is_published(docker, tmp_path):
    harness = start(tmp_path, *REFERENCE, "--profile", "core")
    try:
        containers = [
            docker.client.containers.get(each.id)
            for each in resources(docker, harness.pid)
            if "Image" in each.attrs
        ]
        published = {
            (container.name.split("-", 2)[2], binding["HostIp"])
            for container in containers
            for bindings in container.ports.values()
            for binding in bindings or []
        }
        assert (len(containers), published) == (5, {("world", "127.0.0.1")})

        worker = next(container for container in containers if container.name.endswith("worker-0"))
        seen = json.loads(worker.exec_run(["python3", "-c", LOOK_AROUND]).output)
        assert seen["world"] == seen["database"] == seen["policy"]
        [name] = worker.attrs["NetworkSettings"]["Networks"]
        network = docker.client.networks.get(name)
        assert network.attrs["Internal"]
        assert network.attrs["Options"] == {"com.docker.network.bridge.inhibit_ipv4": "true"}
        assert {each.name.split("-", 2)[2] for each in network.containers} == {
            "world",
            "worker-0",
            "worker-1",
        }
        # The engine may still list a gateway. It leads nowhere, because the host has no such address.
        subnet = ipaddress.ip_network(network.attrs["IPAM"]["Config"][0]["Subnet"])
        own = [each for card in psutil.net_if_addrs().values() for each in card if each.family == AF_INET]
        assert own
        assert not [each for each in own if ipaddress.ip_address(each.address) in subnet]
    finally:
        harness.terminate()
        harness.communicate(timeout=120)
    assert (harness.returncode, resources(docker, harness.pid)) == (3, [])


@pytest.fixture
def minimal(docker, tmp_path):
    containerized(tmp_path, minimal_with(), docker.python, more="[limits]\nbursts = 10\n")
    return tmp_path


def test_ctrl_c_leaves_nothing(docker, minimal):
    harness = start(minimal)
    assert resources(docker, harness.pid)
    harness.send_signal(signal.SIGINT)
    output, _ = harness.communicate(timeout=120)
    assert (harness.returncode, "Traceback" in output, resources(docker, harness.pid)) == (3, False, [])


def test_the_next_run_clears_up_after_a_killed_one_and_spares_a_live_one(docker, minimal):
    live = start(minimal, "--out", "reports/live")
    live.send_signal(signal.SIGSTOP)
    try:
        killed = start(minimal, "--out", "reports/killed")
        killed.kill()
        killed.communicate()
        assert run(minimal, *ONE_SCENARIO).code == 0
        assert resources(docker, killed.pid) == []
        assert sum(each.attrs.get("State") == "running" for each in resources(docker, live.pid)) == 3
    finally:
        live.send_signal(signal.SIGCONT)
        live.terminate()
        live.communicate(timeout=120)
    assert resources(docker, live.pid) == []


def test_two_runs_at_once_both_get_their_verdict(docker, minimal):
    runs = [start(minimal, "--out", f"reports/{number}") for number in range(2)]
    outputs = [harness.communicate(timeout=300)[0] for harness in runs]
    assert [harness.returncode for harness in runs] == [0, 0], outputs
    assert [resources(docker, harness.pid) for harness in runs] == [[], []]


def test_a_container_that_dies_gets_its_log_shown(docker, tmp_path):
    containerized(tmp_path, "raise SystemExit('last words')", docker.python)
    result = run(tmp_path)
    assert result.code == 3
    assert "worker 0 exited with code 1" in result.output
    assert "| last words" in result.output


def test_a_dockerfile_that_fails_gets_one_line(docker, tmp_path):
    containerized(tmp_path, "", docker.python)
    (tmp_path / "Dockerfile").write_text(f"FROM {docker.python}\nRUN echo no luck && false\n")
    result = run(tmp_path)
    [problem] = result.report["problems"]
    assert (result.code, "could not be built" in problem, "no luck" in problem) == (3, True, True)


def test_an_image_that_cannot_be_had_gets_one_line(docker, tmp_path):
    missing = "127.0.0.1:1/postgres:15"
    result = run(tmp_path, *REFERENCE, env={"PAPERKNIFE_IMAGE_POSTGRES": missing})
    [problem] = result.report["problems"]
    assert (result.code, problem.startswith(f"The image {missing} is not here")) == (3, True)


def test_with_no_engine_there_is_no_verdict_and_no_switch_of_runtime(tmp_path):
    result = run(tmp_path, *REFERENCE, env={"DOCKER_HOST": f"unix://{tmp_path}/nothing.sock"})
    [problem] = result.report["problems"]
    assert (result.code, problem.startswith("No Docker engine answers")) == (3, True)


def test_isolation_is_not_tested_without_a_deployment(tmp_path):
    result = run(tmp_path, "--reference", "--profile", "isolation")
    assert (result.code, set(result.outcomes().values())) == (3, {"not-tested"})


def test_a_signed_image_verifies_until_it_is_rebuilt(docker, tmp_path):
    def judged_image(source, *arguments):
        containerized(folder, source, docker.python, more="[limits]\nbursts = 2\nstall = 0.2")
        result = run(tmp_path, "-c", folder / "paperknife.toml", *arguments)
        assert result.code == 0, result.output
        return result

    def verify(result):
        shipping = ["--image", result.report["images"]["candidate"]["name"], "--profile", "core"]
        return run(tmp_path, "signed", "--key", "gate.pub", *shipping, command=[*PAPERKNIFE, "verify"])

    folder = tmp_path / "broker"
    key_pair(tmp_path)
    first = judged_image(minimal_with(), "--sign", "gate.pem")
    shutil.copytree(first.folder, tmp_path / "signed")
    assert verify(first).code == 0
    refused = verify(judged_image(f"{minimal_with()}# rebuilt\n", *ONE_SCENARIO))
    assert (refused.code, "is not what was judged" in refused.output) == (1, True)
