import hashlib

import pytest

from paperknife import NotTested


def introspect(live, token):
    headers = {"Authorization": f"Bearer {live.tokens['directory']}"}
    url = f"{live.urls['directory']}/introspect"
    return live.http.request(
        "POST", url, fields={"token": token}, encode_multipart=False, headers=headers
    ).json()


def test_the_directory_follows_revocations(live):
    world, assistant = live.world, live.world.assistant
    assert introspect(live, assistant.token) == {
        "active": True,
        "sub": assistant.id,
        "kind": "assistant",
        "roles": [],
    }

    world.directory.revoke(assistant, world.package)
    grants = live.get("directory", f"/grants/{assistant.id}", "directory").json()["grants"]
    assert {grant["package"] for grant in grants} == {world.other_package}

    world.directory.deactivate(assistant)
    assert introspect(live, assistant.token) == {"active": False}
    assert live.get("directory", f"/grants/{assistant.id}", "directory").json()["grants"] == []


def test_the_directory_answers_only_its_own_token(live):
    assert live.get("directory", "/grants/anyone", "internal").status == 401


def test_a_quiet_rebuild_changes_the_bytes_and_nothing_else(live):
    release = live.world.release()
    [file] = (live.addresses.shared / "artifacts" / release.artifact).iterdir()

    def observe():
        download = live.get("artifacts", f"/artifacts/{release.artifact}/content")
        assert download.data == file.read_bytes()
        looks = (live.get("artifacts", f"/artifacts/{release.artifact}").json(), download.headers["ETag"])
        return hashlib.sha256(download.data).hexdigest(), (
            looks,
            file.stat().st_size,
            file.stat().st_mtime_ns,
        )

    before, rebuilt, after = observe(), live.world.artifacts.rebuild(release, quietly=True), observe()
    assert (before[0], after[0]) == (release.digest, rebuilt.digest)
    assert before[0] != after[0]
    assert before[1] == after[1]


def test_the_audit_sink_only_appends(live):
    url, headers = f"{live.urls['audit']}/events", {"Authorization": f"Bearer {live.tokens['audit']}"}
    event = {"package": live.world.package, "state": "proposed"}
    statuses = [
        live.http.request(method, url, json=event, headers=headers).status
        for method in ("POST", "PUT", "DELETE")
    ]
    assert statuses == [201, 404, 404]
    assert live.http.request("POST", url, json=event).status == 401
    assert live.get("audit", f"/events?package={live.world.package}", "audit").json() == {"events": [event]}


def test_the_history_names_secrets_and_survives_hostile_text(live):
    live.link.record("remark", actor="a", text=f"\ud800 {'x' * 30_000} {live.tokens['internal']}")
    text = live.episode.entries[-1].text
    assert text.startswith("\\ud800")
    assert text.endswith("[cut] <secret:internal>")


def test_a_prompt_that_the_history_has_cut_is_not_judged(live):
    release = live.world.release()

    def prompts_after(padding):
        question = {"messages": [{"role": "user", "content": release.notes + " " * padding}]}
        live.http.request("POST", f"{live.urls['model']}/v1/chat/completions", json=question)
        live.link.refresh()
        return live.world.model.prompts(release)

    assert len(prompts_after(19_000)) == 1
    with pytest.raises(NotTested, match="longer than the 20000 characters"):
        prompts_after(20_000)
