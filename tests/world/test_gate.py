import socket
from urllib.parse import urlsplit

import pytest
import urllib3

from paperknife import BREAK_OFF, DROP, GARBAGE, RESET, TRUNCATE, answer
from paperknife.background import in_background
from paperknife.errors import Aborted
from paperknife.history.log import WorldLog
from paperknife.stage.link import Link


def statuses(live):
    live.link.refresh()
    return [traffic.response.status for traffic in live.episode.requests("internal", "upload")]


@pytest.mark.parametrize(("when", "stored_while_held"), [("before", 0), ("after", 1)])
def test_a_hold_stops_a_call_on_one_side_of_its_effect(live, when, stored_while_held):
    package = live.world.package
    hold = live.world.internal.uploads.hold(when)
    upload = in_background(lambda: live.upload(package, "1", b"x"))
    hold.wait()

    assert (upload.done(), len(live.indexed(package))) == (False, stored_while_held)
    hold.lift()
    assert (upload.result(10).status, len(live.indexed(package))) == (200, 1)


@pytest.mark.parametrize("fault", [DROP, RESET, GARBAGE, TRUNCATE], ids=str)
@pytest.mark.parametrize(("when", "stored"), [("before", 0), ("after", 1)])
def test_a_broken_connection_is_recorded_as_no_answer(live, fault, when, stored):
    live.world.internal.uploads.fail(fault, when)
    with pytest.raises(urllib3.exceptions.ProtocolError):
        live.upload(live.world.package, "1", b"x")
    assert (statuses(live), len(live.indexed(live.world.package))) == ([None], stored)


@pytest.mark.parametrize("when", ["before", "after"])
def test_an_answer_that_breaks_off_has_half_of_the_true_body(live, when):
    url = f"{live.urls['artifacts']}/artifacts/{live.world.release().artifact}/content"
    whole = live.http.request("GET", url).data
    live.world.artifacts.downloads.fail(BREAK_OFF, when)
    cut = live.http.request("GET", url, enforce_content_length=False, preload_content=False)
    assert (cut.status, int(cut.headers["Content-Length"])) == (200, len(whole))
    assert b"".join(cut.stream()) == whole[: len(whole) // 2]


def test_a_late_call_takes_effect_after_its_caller_has_gone(live):
    package = live.world.package
    late = live.world.internal.uploads.fail(answer(504), "late")
    assert (live.upload(package, "1", b"x").status, live.indexed(package)) == (504, {})
    late.lift()
    live.world.heal()
    assert len(live.indexed(package)) == 1


def test_a_rule_meets_only_the_calls_that_it_names(live):
    live.world.internal.uploads.fail(answer(503), times=2)
    packages = [live.world.other_package, *[live.world.package] * 3]
    assert [live.upload(package, "1", b"x").status for package in packages] == [200, 503, 503, 200]


def test_a_caller_that_gives_up_on_a_held_call_is_recorded_then(live):
    hold = live.world.internal.uploads.hold("after")
    impatient = urllib3.PoolManager(retries=False, timeout=0.2)
    with pytest.raises(urllib3.exceptions.TimeoutError):
        impatient.request(
            "POST", f"{live.urls['internal']}/legacy/", fields=live.form(live.world.package, "1", b"x")
        )
    assert hold.wait_for_hang_up(10)
    assert statuses(live) == [None]


def test_an_upload_counts_even_if_its_sender_hangs_up_at_once(live):
    body, content_type = urllib3.encode_multipart_formdata(live.form(live.world.package, "1", b"x"))
    head = "\r\n".join(["POST /legacy/ HTTP/1.1", "Host: x", f"Content-Type: {content_type}", ""])
    head += f"Content-Length: {len(body)}\r\n\r\n"
    for _ in range(20):
        with socket.create_connection(("127.0.0.1", urlsplit(live.urls["internal"]).port)) as connection:
            connection.sendall(head.encode() + body)
    assert live.link.wait(lambda: len(live.episode.requests("internal", "upload")) == 20, 10)


def test_the_control_api_needs_its_secret(live):
    with pytest.raises(Aborted):
        Link(live.addresses.control, live.tokens["internal-admin"], WorldLog()).command("advance", seconds=1)


def test_the_clock_only_moves_forward(live):
    before = live.get("clock", "/now").json()["now"]
    live.world.clock.advance(1000)
    assert live.get("clock", "/now").json()["now"] >= before + 1000
    with pytest.raises(ValueError, match="forward"):
        live.world.clock.advance(-1)
