"""Files from the system's share sheet and file manager."""

import json

from playwright.sync_api import expect

from tests.page.driver import App, serve_directory
from tests.page.test_shell import LINEAR_CSV

# A browser delivers a share as this navigation. The app's own policy forbids forms, so another page sends it.
SHARE_FORM = """<form method="{method}" enctype="{enctype}" action="{action}">
<input type="file" name="{file_field}" multiple><input name="{text_field}"><button>Share</button></form>"""
# The consumer gets real FileSystemFileHandles, from the origin's private file system.
LAUNCH_QUEUE_SCRIPT = """launchQueue.setConsumer = async (consumer) => {
    const handle = await (await navigator.storage.getDirectory()).getFileHandle("launched.csv", {create: true});
    const stream = await handle.createWritable();
    await stream.write(CONTENT);
    await stream.close();
    consumer({files: [handle]});
};"""


def share_content(app, share_target, file=None, text=""):
    params = share_target["params"]
    app.page.goto("about:blank")
    app.page.set_content(
        SHARE_FORM.format(
            method=share_target["method"],
            enctype=share_target["enctype"],
            action=app.base_url + share_target["action"],
            file_field=params["files"][0]["name"],
            text_field=params["text"],
        )
    )
    if file:
        file_description = dict(zip(("name", "mimeType", "buffer"), file, strict=True))
        app.page.locator("[type=file]").set_input_files(file_description)
    app.page.get_by_role("textbox").fill(text)
    app.get_button("Share").click()
    return app


def test_shared_files_open_under_a_sub_path_with_no_server(browser, site):
    share_target = json.loads((site / "manifest.json").read_text())["share_target"]
    with browser.new_context() as context:
        with serve_directory(site.parent) as root:
            app = App(context.new_page(), f"{root}{site.name}/").open_route()
            expect(app.page.get_by_text("Ready offline")).to_be_visible(timeout=90_000)
        context.set_offline(True)

        share_content(app, share_target, ("growth", "text/comma-separated-values", LINEAR_CSV.encode()))
        expect(app.choose_lab("Fit").result).to_contain_text("height = 20 + 3 × week")
        expect(app.page.locator("#files")).to_contain_text("growth.csv")
        assert not any("share" in name for name in app.page.evaluate("caches.keys()"))

        app.block_python()
        share_content(app, share_target, ("job.py", "text/x-python", b"def cost(x=(0, 1)): return x"))
        expect(app.alert).to_contain_text("no table, text or photo")
        share_content(app, share_target, text="The cat sat on the mat.")
        expect(app.page.locator("#home-status")).to_contain_text("shared.txt")
        share_content(app, share_target, ("photo.jpg", "image/jpeg", b"x"))
        expect(app.page.get_by_role("heading", level=1)).to_have_text("Images")
        app.page.close()
        app.errors[:] = [error for error in app.errors if "ERR_INTERNET_DISCONNECTED" not in error]


def test_launched_file_opens_once(app):
    app.page.add_init_script(LAUNCH_QUEUE_SCRIPT.replace("CONTENT", json.dumps(LINEAR_CSV)))
    expect(app.open_route().choose_lab("Fit").result).to_contain_text("height = 20 + 3 × week")
    expect(app.reload().page.locator("#files")).to_contain_text("launched.csv")
    expect(app.page.get_by_role("dialog")).to_be_hidden()
