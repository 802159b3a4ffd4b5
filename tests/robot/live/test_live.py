import http.client
import socket
from urllib.parse import urlsplit

import pytest
from operated import running
from playwright.sync_api import expect

from saccadia.hal.support.errors import InputError
from saccadia.robot.live.console import Console
from saccadia.robot.live.server import LiveServer

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def live():
    with running() as (policy, advance):
        console = Console(MARKUP, MARKUP, policy)

        def run(seconds):
            steps = advance(seconds)
            for step in steps:
                console.add(step)
            return steps[-1]

        run(0.5)
        with LiveServer(console) as server:
            yield server, run


def status(server, method, path):
    connection = http.client.HTTPConnection(*server.server_address, timeout=30)
    connection.request(method, path)
    with connection.getresponse() as response:
        response.read()
        return response.status


def test_the_page_shows_the_run_and_steers_it(live, page):
    server, run = live

    def click(selector, **where):
        with page.expect_response(lambda response: response.request.method == "POST"):
            page.click(selector, **where)

    page.goto(server.url)
    expect(page.locator("#reason")).to_have_text(MARKUP)
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator(".bars output")).to_have_text(["0%", "0%", "100%"])
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 64)
    expect(page.locator("#rings .gaze.pursuit")).to_be_visible()

    click("text=Home")
    assert run(1).view.pose.degrees() == pytest.approx((0, 0), abs=0.3)
    expect(page.locator("#time")).to_have_text("1.5 s")
    expect(page.locator("[name=home]")).to_have_attribute("aria-pressed", "true")

    box = page.locator("#camera").bounding_box()
    click("#camera", position={"x": box["width"] / 4, "y": box["height"] / 2})
    # A quarter of the way across a 60° picture; a held head stays where it is put.
    assert run(7).view.pose.degrees() == pytest.approx((16.1, 0), abs=0.5)
    click("text=Resume")
    assert run(0.1).decision.reason == "nothing"
    click("[name=hold]")
    assert run(0.1).decision.reason == "told to hold"

    server.__exit__()
    expect(page.locator("#notice")).to_contain_text("ended")


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=%C3%A9"])
def test_nothing_is_shown_or_moved_without_the_token(live, query):
    server, run = live
    for method, path in (("GET", "/"), ("GET", "/state"), ("POST", "/hold")):
        assert status(server, method, path + query) == 403
    assert run(0.1).decision.reason == MARKUP


def test_a_bad_order_is_refused(live):
    server, run = live
    for path in (
        "look?pan_deg=nan&tilt_deg=0",
        "look?x=1",
        "look?pan_deg=inf&tilt_deg=0",
        "dance?",
    ):
        assert status(server, "POST", f"/{path}&token={server.token}") == 400
    assert status(server, "GET", f"/hold?token={server.token}") == 404
    assert run(0.1).decision.reason == MARKUP


def test_a_stalled_browser_holds_up_neither_the_loop_nor_another_browser(live):
    server, run = live
    with socket.create_connection(server.server_address) as stalled:
        stalled.sendall(f"GET /state?token={server.token} HTTP/1.1\r\n".encode())
        assert run(1).time > 1.4
        assert status(server, "GET", f"/state?token={server.token}") == 200


def test_it_listens_on_loopback_and_names_a_port_that_is_taken(live):
    server, _ = live
    assert urlsplit(server.url).hostname == server.server_address[0] == "127.0.0.1"
    with pytest.raises(InputError, match="cannot listen on"):
        LiveServer(server.console, str(server.server_address[1]))
