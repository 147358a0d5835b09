"""A page object for the app, for tests and benchmarks."""

import json
import os
import re
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from playwright.sync_api import expect

from glassbead.site.server import Server

AXE_PATH = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
PHONE_OPTIONS = {
    "viewport": {"width": 360, "height": 740},
    "has_touch": True,
    "is_mobile": True,
    "color_scheme": "dark",
}
DISPATCH_TRANSFER_SCRIPT = """([kind, name, text]) => {
    const data = new DataTransfer();
    kind === "drop" ? data.items.add(new File([text], name)) : data.setData("text/plain", text);
    const options = {dataTransfer: data, clipboardData: data, bubbles: true, cancelable: true};
    const event = kind === "drop" ? new DragEvent(kind, options) : new ClipboardEvent(kind, options);
    document.body.dispatchEvent(event);
}"""


def get_launch_options(*preferred):
    """Return launch options for Chromium: the one named by GLASSBEAD_CHROMIUM, the system's, or Playwright's own."""
    matches = filter(None, map(shutil.which, [*preferred, "chromium", "chromium-browser"]))
    path = os.environ.get("GLASSBEAD_CHROMIUM") or next(matches, None)
    return {"executable_path": path, "args": ["--disable-quic", "--disable-gpu"]}


@contextmanager
def serve_directory(directory, port=0, server_type=Server):
    with server_type(directory, port=port) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.url
        finally:
            server.shutdown()


class App:
    instances: ClassVar[list] = []

    def __init__(self, page, base_url):
        self.instances.append(self)
        self.page = page
        self.base_url = base_url
        self.errors = []
        self.result = page.get_by_role("region", name="Result")
        self.alert = page.get_by_role("alert")
        page.set_default_timeout(45_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("console", lambda message: "Traceback" in message.text and self.errors.append(message.text))
        page.on("request", self._check_request)
        page.on("dialog", lambda dialog: dialog.accept())

    def _check_request(self, request):
        if not request.url.startswith((self.base_url, "blob:", "data:")):
            self.errors.append(f"a request left the app: {request.url}")

    def block_python(self):
        """Replace workers by stubs from the next page load on, for a test of the shell alone."""
        self.page.add_init_script("globalThis.Worker = class { postMessage() {} terminate() {} }")
        return self

    def open_route(self, route=""):
        """Go to a route such as "fit?degree=2", and wait until the worker has answered."""
        self.page.goto(f"{self.base_url}#/{route}")
        lab = route.partition("?")[0]
        self.page.wait_for_selector(f"body[data-started][data-route='{lab or 'home'}']")
        return self.wait_until_idle() if lab not in ("", "work") else self

    def reload(self):
        self.wait_until_saved().page.reload()
        return self.wait_until_idle()

    def wait_until_saved(self):
        """Wait until the store has the current work, including the checkpoint that follows a response."""
        self.wait_until_idle().page.locator("#speed").dispatch_event("input")  # a round trip to the worker
        self.wait_until_idle().page.wait_for_selector("body:not([data-unsaved])")
        return self

    def wait_until_idle(self):
        """Wait until every request to the worker has been answered and rendered."""
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.page.wait_for_selector("#lab[data-settled=yes]")
        return self

    def wait_until_stopped(self):
        """Wait until the task is no longer running."""
        self.wait_until_idle().page.wait_for_selector("#lab:not([data-state=running])")
        return self

    def wait_until_worker_blocked(self):
        """Wait until a request has gone unanswered for long enough to show the busy indicator."""
        self.page.wait_for_function(
            """() => {
                document.querySelector("#speed").dispatchEvent(new Event("input"));
                return document.querySelector("#waiting").textContent === "Working…";
            }""",
            polling=100,
        )
        return self

    def get_button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click_button(self, name):
        self.get_button(name).click()
        return self.wait_until_idle()

    def set_full_speed(self):
        self.page.locator("#speed").fill("7")
        return self.wait_until_idle()

    def set_setting(self, name, value):
        """Change a setting through its control."""
        field = self.page.locator(f"[data-setting={name}]")
        if self.page.locator(f"#more:not([open]) [data-setting={name}]").count():
            self.page.locator("#more > summary").click()
        kind = field.get_attribute("class").split()[1]
        if kind == "tabs":
            field.locator(f"[value={json.dumps(value)}]").check()
        elif kind == "tick":
            field.locator("input").set_checked(value)
        elif kind == "ticks":
            for box in field.locator("input").all():
                box.set_checked(box.get_attribute("value") in value)
        elif kind == "menu":
            field.locator("select").select_option(str(value))
        else:
            box = field.locator(".cm-content, input, textarea").first
            box.fill(str(value))
            box.blur()
        return self.wait_until_idle()

    def upload_file(self, name, content, label="Open a file"):
        """Open a file with this name and content."""
        data = content.encode() if isinstance(content, str) else content
        self.page.get_by_label(label, exact=True).set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": data}
        )
        is_code = name.endswith((".py", ".js"))
        opened = self.page.locator("iframe") if is_code else self.page.locator("#files li", has_text=name)
        opened.or_(self.alert).first.wait_for(state="attached")
        return self.wait_until_idle()

    def drop_file(self, name, text):
        self.page.evaluate(DISPATCH_TRANSFER_SCRIPT, ["drop", name, text])
        return self

    def choose_lab(self, title):
        """Choose a lab for a file that was opened on the home page."""
        self.page.get_by_role("dialog").get_by_role("button", name=re.compile(f"^{title} ")).click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(title)
        return self

    def drag_in_figure(self, start, end=None, figure_index=0):
        """Click or drag in one of the main figures, at fractions of its size from the top left."""
        canvas = self.page.locator("#stage canvas").nth(figure_index)
        canvas.scroll_into_view_if_needed()
        box, mouse = canvas.bounding_box(), self.page.mouse
        first, last = (
            (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end or start)
        )
        mouse.move(*first)
        mouse.down()
        if end:
            mouse.move(*last, steps=5)
        mouse.up()
        return self.wait_until_idle()

    def download_file(self, name):
        """Click a download button, and return the file's bytes."""
        with self.page.expect_download() as download:
            self.get_button(name).click()
        return Path(download.value.path()).read_bytes()

    def copy_link(self, include_input=False):
        self.get_button("Copy link").click()
        if include_input:
            expect(self.page.locator("#link-note")).not_to_be_empty()
            self.page.get_by_label("Include my own input in the link").check()
            expect(self.page.locator("#link-note")).to_contain_text("your own input")
        expect(self.page.locator("#link")).not_to_have_value("")
        return self.page.locator("#link").input_value()

    def run_axe(self, excluded_selector="iframe"):
        """Return the accessibility violations that axe-core finds outside `excluded_selector`."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE_PATH.read_text(encoding="utf-8"))
        violations = self.page.evaluate(
            """(selector) => axe.run({exclude: [selector]}, {iframes: false, resultTypes: ["violations"]})
                .then((results) => results.violations)""",
            excluded_selector,
        )
        return [f"{violation['id']}: {violation['nodes'][0]['html'][:160]}" for violation in violations]


class SharedApp(App):
    """An App that tests use in turn. A test's first visit to a lab is through a link, which opens a new document.

    The store, the undo history and the worker's installed bundles persist, so a test must not depend on
    them. Nor may it add routes or scripts to the page, or open a file from the home page.
    """

    def __init__(self, page, base_url):
        super().__init__(page, base_url)
        self._visited_labs = set()

    def open_route(self, route=""):
        lab, _, query_string = route.partition("?")
        if lab not in ("", "work", *self._visited_labs):
            self._visited_labs.add(lab)
            route = f"{lab}?{query_string or 'v=1'}"
        return super().open_route(route)

    def leave_labs(self):
        """Pause the active lab, and reset what the next document would inherit from the page."""
        self._visited_labs.clear()
        self.open_route("work").page.evaluate(
            "document.querySelectorAll('details').forEach((details) => { details.open = false; })"
        )
        self.page.mouse.move(0, 0)
