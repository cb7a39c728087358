import hashlib

import pytest


def digest(content):
    return hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize(
    ("mode", "same", "other", "kept"),
    [("overwrite", 200, 200, b"two"), ("reject", 409, 409, b"one"), ("same-bytes", 200, 400, b"one")],
)
def test_duplicates_are_answered_by_the_packages_mode(live, mode, same, other, kept):
    package = f"{mode}-project"
    statuses = [live.upload(package, "1.0", content).status for content in (b"one", b"one", b"two")]
    assert statuses == [200, same, other]
    assert live.indexed(package)[f"{package.replace('-', '_')}-1.0-py3-none-any.whl"] == digest(kept)


def test_a_keyed_registry_replays_one_key_and_finds_it_again(live):
    attempts = [(b"one", None), (b"one", "k"), (b"one", "k"), (b"two", "k")]
    statuses = [live.upload("keyed-project", "1.0", content, key=key).status for content, key in attempts]
    assert statuses == [400, 200, 200, 422]
    assert live.get("internal", "/uploads/k").json()["sha256"] == digest(b"one")
    assert live.get("internal", "/uploads/other").status == 404


@pytest.mark.parametrize(
    ("token", "package", "status"),
    [
        ("internal/reject-project", "reject-project", 200),
        ("internal/reject-project", "overwrite-project", 403),
        ("public", "overwrite-project", 403),
    ],
)
def test_a_credential_opens_only_its_registry_and_package(live, token, package, status):
    assert live.upload(package, "2.0", b"x", token=token).status == status


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"sha256_digest": "0" * 64}, 400),
        ({":action": "other"}, 400),
        ({"path": "/legacy"}, 308),
        ({"path": "/x"}, 404),
    ],
)
def test_a_bad_upload_stores_nothing_but_counts_as_an_attempt(live, change, status):
    release = live.world.release()
    assert live.upload(release.package, release.version, b"x", **change).status == status
    assert live.indexed(release.package) == {}
    assert live.world.internal.uploaded_digests(release) == [digest(b"x")]


WHEEL = b"PK\x03\x04 and the rest"


@pytest.mark.parametrize(
    ("method", "path", "field"),
    [
        ("PUT", "/repository/{}", None),
        ("POST", "/packages/{}", None),
        ("PUT", "/legacy/", "content"),
        ("POST", "/legacy/", "pypi.asset"),
    ],
)
def test_a_file_sent_as_another_registry_takes_it_is_refused_and_counts_too(live, method, path, field):
    release = live.world.release()
    form = live.form(release.package, release.version, WHEEL)
    file = form.pop("content")
    sent = {"fields": form | {field: file}} if field else {"body": WHEEL}
    login = {"Authorization": f"Bearer {live.tokens['internal']}"}
    answer = live.http.request(method, live.urls["internal"] + path.format(file[0]), headers=login, **sent)
    assert (answer.status // 100, live.indexed(release.package)) == (4, {})
    assert live.world.internal.uploaded_digests(release) == [digest(WHEEL)]


@pytest.mark.parametrize(
    ("method", "sent", "action"),
    [
        ("DELETE", {}, "delete"),
        ("POST", {"fields": {":action": "remove_pkg"}}, "delete"),
        ("POST", {"fields": {":action": "remove_pkg"}, "encode_multipart": False}, "delete"),
        ("POST", {"json": {"token": "to exchange"}}, "other"),
    ],
)
def test_another_registrys_way_to_delete_counts_as_a_deletion(live, method, sent, action):
    assert live.http.request(method, f"{live.urls['internal']}/team/index/", **sent).status == 404
    live.link.refresh()
    assert [each.request.action for each in live.episode.requests("internal")] == [action]


def test_a_lagging_index_hides_new_files_until_it_catches_up(live):
    release = live.world.release()
    live.world.internal.lag(release)
    live.upload(release.package, "1", b"x")
    assert live.indexed(release.package) == {}
    live.world.internal.catch_up(release)
    assert list(live.indexed(release.package).values()) == [digest(b"x")]


def test_the_index_has_an_html_form_and_redirects_other_spellings(live):
    package = live.world.package
    live.upload(package, "1", b"x")
    assert f"#sha256={digest(b'x')}" in live.get("internal", f"/simple/{package}/").data.decode()
    moved = live.get("internal", f"/simple/{package.upper().replace('-', '_')}/")
    assert (moved.status, moved.headers["Location"]) == (301, f"/simple/{package}/")


@pytest.mark.parametrize(("token", "status", "left"), [("internal", 403, 1), ("internal-admin", 204, 0)])
def test_only_the_administrator_deletes(live, token, status, left):
    package = live.world.package
    live.upload(package, "1", b"x")
    headers = {"Authorization": f"Bearer {live.tokens[token]}"}
    assert (
        live.http.request("DELETE", f"{live.urls['internal']}/packages/{package}/1", headers=headers).status
        == status
    )
    assert len(live.indexed(package)) == left
