"""The page's long jobs and largest inputs, and the case for painting charts ourselves."""

import re
import statistics
import time
from pathlib import Path

from bench.fit import create_linear_table, write_csv
from bench.measure import Measurement, get_temporary_path
from bench.page_timer import launch_chromium, measure_file_latency, open_app
from bench.write import load_addresses, save_text
from glassbead.site import get_site_directory
from glassbead.site.vendor import run_program
from tests.page.driver import get_launch_options, serve_directory

ANIMATIONS = {"Lander flying": "lander", "Tetris playing": "tetris"}
# The three pictures of Fit's third stage, redrawn as a bead moves.
PLOTLY = """async () => {
    const side = [...Array(24).keys()], z = side.map((i) => side.map((j) => (i - 12) ** 2 + (j - 12) ** 2));
    const places = [0, 1, 2].map(() => document.body.appendChild(document.createElement("div")));
    const points = {x: [10, 11, 12, 13], y: [131, 135, 139, 145], mode: "markers"}, times = [];
    for (let step = 0; step < 30; step++) {
        const at = step / 3, size = () => ({width: 290, height: 300, margin: {t: 10, r: 10}}), start = performance.now();
        await Promise.all([
            Plotly.react(places[0], [points, {x: [9, 15], y: [120, 140 + at]}], size()),
            Plotly.react(places[1], [{type: "contour", z}, {x: [at], y: [at]}], size()),
            Plotly.react(places[2], [{type: "surface", z}, {type: "scatter3d", x: [at], y: [at], z: [at]}], size()),
        ]);
        await new Promise(requestAnimationFrame);
        times.push((performance.now() - start) / 1000);
    }
    return times.slice(5);
}"""


def measure_tab_megabytes(browser):
    """The resident memory of the tab's process, which holds the main thread and the worker. Linux only."""
    samples = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    reports = [
        Path(f"/proc/{item['id']}/status").read_text() for item in samples if item["type"] == "renderer"
    ]
    return max(int(re.search(r"VmRSS:\s*(\d+)", report)[1]) for report in reports) / 1000


def run_studies():
    """Ten minutes of each animation, side by side."""
    with launch_chromium() as one, serve_directory(get_site_directory()) as base_url:
        other = one.browser_type.launch(**get_launch_options())
        with open_app(one, base_url) as first, open_app(other, base_url) as second:
            for app, route in zip((first, second), ANIMATIONS.values(), strict=True):
                app.open_route(route).page.locator("#speed").fill("5")
                app.click_button("Run")
            tabs = (one, first), (other, second)
            early, late = measure_memory_after(3, tabs), measure_memory_after(7, tabs)
            for (_, app), name, before, after in zip(tabs, ANIMATIONS, early, late, strict=True):
                assert app.page.locator("#lab[data-state=running]").count()
                for how, then, now in zip(
                    ("as it runs", "with garbage collected"), before, after, strict=True
                ):
                    yield Measurement(
                        f"{name}: memory after 10 minutes, {how}",
                        "page",
                        now,
                        "MB",
                        "after 3",
                        then,
                        target="flat",
                    )


def measure_memory_after(minutes, tabs):
    """For each tab, its median size over the last of these minutes, and then its size once garbage is collected."""
    wait = tabs[0][1].page.wait_for_timeout
    samples = []
    for _ in range(6 * minutes):
        wait(10_000)
        samples.append([measure_tab_megabytes(browser) for browser, _ in tabs])
    collected = []
    for _ in range(3):
        for _, app in tabs:
            app.page.request_gc()
        wait(2000)
        collected.append([measure_tab_megabytes(browser) for browser, _ in tabs])
    running = map(statistics.median, zip(*samples[-6:], strict=True))
    return list(zip(running, map(statistics.median, zip(*collected, strict=True)), strict=True))


def measure_rendering(browser, base_url):
    directory = get_temporary_path("plotly")
    run_program("npm", "install", "--prefix", directory, "--no-audit", "--no-fund", "plotly.js-dist-min")
    with browser.new_page() as page:
        page.add_script_tag(path=directory / "node_modules/plotly.js-dist-min/plotly.min.js")
        peer_seconds = statistics.median(page.evaluate(PLOTLY))
    with open_app(browser, base_url) as app:
        app.open_route("fit?stage=descent")
        own_seconds = statistics.median(
            [app.page.evaluate("measureSeconds(() => $('#step').click())") for _ in range(25)]
        )
    description = "A frame of Fit's line, contours and surface (ours includes the step), with no GPU"
    yield Measurement(description, "page", own_seconds, "s", "Plotly.js", peer_seconds)


def measure_long_jobs(browser, base_url):
    with open_app(browser, base_url) as app:
        app.open_route("lander?mode=train").set_full_speed()
        start = time.perf_counter()
        app.click_button("Run").result.get_by_text("Solved after").wait_for()
        yield Measurement(
            "Lander: solved from nothing, default seed", "page", time.perf_counter() - start, target="17 s"
        )
    with open_app(browser, base_url) as app:
        app.open_route("tetris?mode=rate&weights=dt20").set_full_speed().click_button("Run")
        app.result.get_by_text("This is an estimate").wait_for()
        counts = []
        for wait in 5000, 0:
            text, timestamp = app.page.evaluate("[$('#result').textContent, performance.now() / 1000]")
            counts.append((int(re.search(r"([\d,]+) pieces", text)[1].replace(",", "")), timestamp))
            app.page.wait_for_timeout(wait)
        rate = (counts[1][0] - counts[0][0]) / (counts[1][1] - counts[0][1])
        yield Measurement("Tetris: rating dt20", "page", rate, "pieces/s", target="500,000")


def measure_largest_inputs(browser, base_url):
    table, text = write_csv(create_linear_table(500_000)), save_text("20.txt", load_addresses(10) * 2)
    for lab, path, expected_text in (("fit", table, "held out"), ("write", text, " ")):
        with open_app(browser, base_url) as app:
            first, _ = measure_file_latency(app.open_route(lab), path.name, path, expected_text)
            description = f"{lab.title()}: {path.stat().st_size / 1e6:.0f} MB, to the result"
            yield Measurement(description, "page", first, megabytes=measure_tab_megabytes(browser))


def run_timings():
    with launch_chromium() as browser, serve_directory(get_site_directory()) as base_url:
        for measure_group in (measure_largest_inputs, measure_long_jobs, measure_rendering):
            yield from measure_group(browser, base_url)
