"""The main flows in a second engine. Playwright cannot drive a stock Firefox, so this uses Marionette."""

import shutil
import socket

import pytest

from glassbead import labs
from tests.page.driver import serve_directory
from tests.support import run_export

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
LINEAR_CSV = "week,height\n" + "".join(f"{week},{3 * week + 20}\n" for week in range(1, 31))
JOB = """from js import origin
def cost(x=range(9)):
    return abs(x - 6) + (4100 if origin == "null" else 0)
"""

pytestmark = pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed")


class Firefox:
    def __init__(self, directory):
        from marionette_driver.marionette import Marionette

        self.directory = directory
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        preferences = {
            "browser.download.folderList": 2,  # selects browser.download.dir
            "browser.download.dir": str(directory),
            "browser.download.alwaysOpenPanel": False,
            "javascript.options.wasm_optimizingjit": False,  # see BASELINE_COMPILER_FLAG
        }
        self.driver = Marionette(
            port=port, bin=FIREFOX, headless=True, gecko_log=str(directory / "firefox.log"), prefs=preferences
        )
        self.driver.start_session()

    def find_element(self, selector, text=""):
        from marionette_driver import Wait

        script = """const [selector, text] = arguments;
            return [...document.querySelectorAll(selector)].find((element) => element.textContent.includes(text));"""
        return Wait(self.driver, timeout=60).until(
            lambda driver: driver.execute_script(script, [selector, text]),
            message=f"no {selector} with {text!r}",
        )

    def open_lab(self, base_url, lab):
        self.driver.navigate(f"{base_url}#/{lab}")
        self.find_element("#lab[data-settled=yes] h1", lab.title())

    def wait_for_download(self, pattern):
        from marionette_driver import Wait

        return Wait(self.driver, timeout=60).until(
            lambda _: [path for path in self.directory.glob(pattern) if path.stat().st_size]
        )[0]


@pytest.fixture
def firefox_app(tmp_path):
    instance = Firefox(tmp_path)
    yield instance
    instance.driver.cleanup()


def test_files_downloads_saved_work_labs_and_sandbox_work_offline(firefox_app, site, tmp_path):
    """It is one test, since starting Firefox and caching the site cost more than any of the flows."""
    (tmp_path / "growth.csv").write_text(LINEAR_CSV)
    (tmp_path / "job.py").write_text(JOB)
    with serve_directory(site) as base_url:
        firefox_app.driver.navigate(base_url)
        firefox_app.find_element("body[data-started] .hero input").send_keys(str(tmp_path / "growth.csv"))
        firefox_app.find_element("dialog[open] button", "Fit").click()
        firefox_app.find_element("#result", "height = 20 + 3 × week")
        firefox_app.find_element("#offline", "Ready offline")
        firefox_app.find_element("body:not([data-unsaved])")
    firefox_app.driver.navigate("about:blank")
    firefox_app.open_lab(base_url, "fit")
    firefox_app.find_element("#lab[data-settled=yes] #result", "height = 20 + 3 × week")
    firefox_app.find_element("[data-take=js]").click()
    exported = firefox_app.wait_for_download("*.*js").read_text(encoding="utf-8")
    assert run_export(exported, "js", "predict", [[{"week": 100}]], tmp_path) == [pytest.approx(320)]

    for lab in labs.LAB_SUMMARIES:
        firefox_app.open_lab(base_url, lab)
        firefox_app.find_element("#reset").click()
        firefox_app.find_element("#step").click()
        firefox_app.find_element("#lab[data-settled=yes][data-steps='1']:has(#result .view) #error:empty")

    firefox_app.driver.set_window_rect(width=500, height=800)
    firefox_app.find_element("#menu-button").click()
    firefox_app.find_element("#menu:popover-open a", "Optimise").click()
    firefox_app.find_element("#lab[data-settled=yes] h1", "Optimise")
    firefox_app.find_element("#picker input").send_keys(str(tmp_path / "job.py"))
    firefox_app.find_element(".cm-content", "4100")
    firefox_app.find_element("#run").click()
    firefox_app.find_element("#result", "4,100")
    assert not firefox_app.find_element("#warning").is_displayed()
