"""Installing, working offline, and updating."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from glassbead.site import list_site_files
from glassbead.site.build import publish_site
from glassbead.site.lazy_assets import describe_lazy_assets
from tests.page.driver import App, get_launch_options, serve_directory
from tests.support import run_export

LINEAR_CSV = "week,height\n" + "".join(f"{week},{3 * week + 20}\n" for week in range(1, 31))
LIST_CACHED_URLS_SCRIPT = """async () => {
    const names = await caches.keys();
    const keys = await Promise.all(names.map(async (name) => (await caches.open(name)).keys()));
    return keys.flat().map((request) => request.url);
}"""


def wait_until_cached(app):
    expect(app.page.get_by_text("Ready offline")).to_be_visible(timeout=90_000)
    return app


def test_app_works_offline_after_one_visit_and_a_browser_restart(playwright, site, tmp_path):
    def launch_context():
        return playwright.chromium.launch_persistent_context(tmp_path / "profile", **get_launch_options())

    with serve_directory(site.parent) as root, launch_context() as context:
        base_url = f"{root}{site.name}/"
        app = wait_until_cached(
            App(context.new_page(), base_url).open_route("fit").upload_file("first.csv", LINEAR_CSV)
        )
        session = context.new_cdp_session(app.page)
        assert session.send("Page.getAppManifest")["errors"] == []
        assert session.send("Page.getInstallabilityErrors")["installabilityErrors"] == []
    with launch_context() as context:
        app = App(context.new_page(), base_url).open_route("fit")
        expect(app.result).to_contain_text("height = 20 + 3 × week")
        app.upload_file("second.csv", "speed;stop\n1;2,5\n2;4,5\n3;6,5\n4;8,5\n5;10,5\n").wait_until_stopped()
        app.page.locator("[data-entry]").get_by_label("speed").fill("60")
        expect(app.page.locator("#details")).to_contain_text("120.5")
        exported = app.download_file("JavaScript").decode()
        assert run_export(exported, "js", "predict", [[{"speed": 60}]], tmp_path) == [pytest.approx(120.5)]
        app.open_route("optimise").upload_file(
            "job.py", "import fractions\ndef cost(x=range(9)):\n    return abs(x - 6) + 41\n"
        )
        expect(app.click_button("Run").wait_until_stopped().result).to_contain_text("41")
        assert app.errors == []


def publish_update(directory):
    """Replace the build in a folder by one whose page and worker differ; the old and new workers' names."""
    files = {name: (directory / name).read_bytes() for name in list_site_files(directory)}
    version = json.loads(files.pop("build.json"))["version"]
    del files["service-worker.js"], files[".nojekyll"]
    old, new = next(name for name in files if name.startswith("app/worker.")), "app/worker.b.js"
    files[new] = files.pop(old) + b"// B"
    files["index.html"] = (
        files["index.html"].replace(old.encode(), new.encode()).replace(version.encode(), b"B")
    )
    for name, asset in describe_lazy_assets(files).items():
        pattern = re.escape(f'"{name}": ') + r"\{.*?\}"
        files["index.html"] = re.sub(
            pattern.encode(), f'"{name}": {json.dumps(asset)}'.encode(), files["index.html"]
        )
    publish_site(directory, files, "B")
    return old, new


def test_encoders_download_on_request_and_stay_cached_across_an_update(browser, site, tmp_path):
    directory = shutil.copytree(site, tmp_path / "site")
    changed_name = "encoders/onnxruntime-web/ort.mjs"
    with browser.new_context() as context:
        with serve_directory(directory) as base_url:
            app = wait_until_cached(App(context.new_page(), base_url).open_route("work"))
            assert not any("/encoders/" in url for url in app.page.evaluate(LIST_CACHED_URLS_SCRIPT))
            encoder_list = app.page.get_by_role("list", name="Encoders")
            expect(encoder_list).to_contain_text("not on this device")
            app.get_button("Download all encoders").click()
            expect(app.get_button("Download all encoders")).to_be_disabled()
            assert app.page.locator("#encoder-progress-bar").get_attribute("value") == "1"
            (directory / changed_name).write_text("// B")
            publish_update(directory)
            app.block_python().page.reload()
            app.get_button("Update").click()
            expect(app.page.locator("#version")).to_have_text("B")
        app.page.reload()
        expect(encoder_list).to_contain_text("Image encoder")
        expect(encoder_list).not_to_contain_text("not on this device")
        cached_urls = app.page.evaluate(LIST_CACHED_URLS_SCRIPT)
        assert sum(changed_name in url for url in cached_urls) == 1


def test_update_is_atomic_preserves_work_and_works_offline(browser, site, tmp_path):
    directory = shutil.copytree(site, tmp_path / "site")
    with browser.new_context() as context:
        with serve_directory(directory) as base_url:
            app = wait_until_cached(
                App(context.new_page(), base_url).open_route("fit").upload_file("growth.csv", LINEAR_CSV)
            )
            other_tab = App(context.new_page(), base_url).block_python().open_route()
            version = app.page.locator("#version").inner_text()
            app.page.evaluate("caches.open('a neighbour')")
            old, new = publish_update(directory)

            original = (directory / new).read_bytes()
            (directory / new).write_bytes(original[:1000])  # the download is cut short
            app.page.evaluate("""async () => {
                const registration = await navigator.serviceWorker.ready;
                await registration.update();
                while (registration.installing) await new Promise((done) => setTimeout(done, 50));
            }""")
            expect(app.get_button("Update")).to_be_hidden()
            expect(app.reload().page.locator("#version")).to_have_text(version)
            expect(app.result).to_contain_text("height = 20 + 3 × week")

            (directory / new).write_bytes(original)
            expect(app.reload().get_button("Update")).to_be_visible()
            expect(app.page.locator("#version")).to_have_text(version)
            app.get_button("Update").click()
            expect(app.page.locator("#version")).to_have_text("B")
            expect(other_tab.page.locator("#version")).to_have_text("B")
        expect(app.reload().result).to_contain_text("height = 20 + 3 × week")
        cached = "\n".join(app.page.evaluate(LIST_CACHED_URLS_SCRIPT))
        assert new in cached and old not in cached
        assert app.page.evaluate("caches.has('a neighbour')")
