"""No request leaves the origin, code from a link is sandboxed, and users' text is escaped."""

from typing import ClassVar
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from glassbead.site.server import Handler, Server
from tests.page.driver import serve_directory

LINEAR_CSV = "week,height\n" + "".join(f"{week},{3 * week + 20}\n" for week in range(1, 31))
MARKUP = "<img src=x onerror=alert(1)><b id=injected>"
# It reports through its cost: each thing that it succeeds adds a digit to 7,000,000.
SANDBOX_PROBE = """
from pyodide.code import run_js

def build_success_check(script):
    try:
        return bool(run_js(script))
    except Exception:
        return False

def can_fetch(url):
    return build_success_check(f"(x => (x.open('GET', '{url}', false), x.send(), true))(new XMLHttpRequest())")

run_js("fetch('ELSEWHERE', {mode: 'no-cors'}).catch(() => {})")
capabilities = [
    can_fetch("ELSEWHERE"),
    can_fetch("HOME"),
    build_success_check("indexedDB.open('glassbead')"),
    build_success_check("caches.keys()"),
    build_success_check("self.origin != 'null' || typeof document != 'undefined'"),
    any(b"week," + b"height" in getattr(item, "data", b"") for item in __import__("gc").get_objects()
        if type(item).__name__ == "File"),
]

def cost(x=range(3)):
    return 7e6 + x + sum(10**index for index, succeeded in enumerate(capabilities) if succeeded)
"""


class RecordingHandler(Handler):
    requested_paths: ClassVar[list] = []

    def do_GET(self):
        self.requested_paths.append(self.path)
        self.send_error(404)


@pytest.fixture
def other_origin(tmp_path):
    """Another origin, on this machine, that notes every request."""

    class RecordingServer(Server):
        def finish_request(self, request, client_address):
            RecordingHandler(request, client_address, self, directory=tmp_path)

    with serve_directory(tmp_path, server_type=RecordingServer) as base_url:
        yield base_url


def test_code_from_a_link_needs_consent_and_is_sandboxed(app, other_origin):
    app.open_route("fit").upload_file("growth.csv", LINEAR_CSV)
    app.open_route("optimise").upload_file(
        "mine.py", "def cost(x=(0, 1)):\n    return x  # my own\n"
    ).open_route("fit")
    code = SANDBOX_PROBE.replace("ELSEWHERE", other_origin).replace("HOME", app.base_url + "build.json")
    app.page.goto(f"{app.base_url}#/optimise?code={quote(code)}")
    expect(app.page.get_by_text("This link holds code")).to_be_visible()
    expect(app.page.locator(".cm-content")).to_contain_text("def can_fetch")
    expect(app.page.locator("iframe")).to_have_count(0)

    app.click_button("Allow this code").wait_until_stopped()
    expect(app.result).to_contain_text("7,000,000")
    assert RecordingHandler.requested_paths == []
    blocked = ("Content Security Policy", other_origin)  # the browser reports each attempt that it refuses
    app.errors[:] = [error for error in app.errors if not any(word in error for word in blocked)]
    app.open_route("work").page.get_by_role("button", name="Open Optimise, def cost").last.click()
    expect(app.page.locator(".cm-content")).to_contain_text("# my own")


def test_page_cannot_fetch_another_origin(app, other_origin):
    refused = (
        app.block_python()
        .open_route()
        .page.evaluate("url => fetch(url, {mode: 'no-cors'}).then(() => false, () => true)", other_origin)
    )
    assert refused and RecordingHandler.requested_paths == []
    app.page.close()
    app.errors.clear()


@pytest.mark.shared_page
def test_stop_terminates_an_endless_loop_at_module_level_and_preserves_the_code(app):
    app.open_route("optimise").upload_file("first.py", "def cost(x=range(3)):\n    return x\n")
    editor = app.page.locator(".cm-content")
    editor.fill("while True: pass\n")
    app.get_button("Run").click()
    app.wait_until_worker_blocked()
    app.get_button("Stop").click()
    expect(app.page.get_by_text("Stopped by force")).to_be_visible()
    expect(editor).to_contain_text("while True: pass")
    editor.fill("def cost(x=range(9)):\n    return abs(x - 6) + 41\n")
    expect(app.click_button("Run").wait_until_stopped().result).to_contain_text("41")


@pytest.mark.shared_page
def test_markup_in_user_input_is_escaped(app):
    rows = "".join(f"{n},{MARKUP}{n % 2},{n % 5 + n},{MARKUP}{n % 2}\n" for n in range(60))
    table = f"a{MARKUP},b{MARKUP},c{MARKUP},d{MARKUP}\n{rows}"
    for lab, content in (
        ("fit", table),
        ("classify", table),
        ("chance", table),
        ("write", f"{MARKUP} one two. " * 30),
    ):
        app.open_route(lab).upload_file(MARKUP + ".txt", content).click_button("Pause")
        expect(app.page.locator("#files")).to_contain_text(MARKUP)
        expect(app.page.locator(".reading, #stage").filter(has_text="onerror").first).to_be_attached()
        expect(app.page.locator("#injected, main img")).to_have_count(0)
    expect(app.open_route("work").page.locator("#saved")).to_contain_text(MARKUP)
    expect(app.open_route("fit?" + quote(MARKUP) + "=1").alert).to_contain_text("<img")
    expect(app.page.locator("#injected, main img")).to_have_count(0)
