"""The page in Chromium: start-up beside a stock PyScript page, and its response to controls and files."""

import gzip
import json
import statistics
import time
from collections import Counter

from bench.classify import write_table_file
from bench.fit import create_linear_table, write_csv
from bench.measure import COMMAND, Measurement, measure_process
from bench.page_timer import launch_chromium, measure_file_latency, open_app
from bench.pyscript_baseline import build_baseline_site
from bench.write import load_addresses, save_text
from glassbead import labs
from glassbead.site import get_site_directory, list_site_files
from glassbead.site.lazy_assets import LAZY_PREFIX
from tests.page.driver import serve_directory

VISIT_COUNT = 5
BASELINE_NAME = "stock PyScript page"
FIRST_VISIT = """window.times = (async () => {
    const shown = await waitUntil(() => $("#stage canvas")?.style.width && $("#main-settings input"));
    uploadFile("mine.csv", CONTENT);
    return [shown, await waitUntil(() => hasText("#files", "mine.csv") && hasText("#result", "held out"))];
})();"""
# Changes each control that is visible, one at a time, and restores it: [seconds, name] for each.
EVERY_CONTROL = """async () => {
    const samples = [];
    for (const field of document.querySelectorAll("#main-settings .setting:not([hidden])")) {
        const box = field.querySelector("[type=range], select, [type=checkbox]");
        if (!box || field.hidden) continue;
        const key = box.type === "checkbox" ? "checked" : box.type === "range" ? "valueAsNumber" : "selectedIndex";
        const before = box[key], increment = Math.max(+box.step || 0, (box.max - box.min) / 10);
        const after = key === "checked" ? !before : key === "selectedIndex" ? (before + 1) % box.length
            : before + (before + increment <= box.max ? increment : -increment);
        for (const value of [after, before]) {
            const change = () => ((box[key] = value), box.dispatchEvent(new Event("change", {bubbles: true})));
            if (box.isConnected) samples.push([await measureSeconds(change), field.dataset.setting]);
        }
    }
    return samples;
}"""
SWITCH_LAB = """async (name) => {
    const isShown = () => $("#lab-title").textContent.toLowerCase() === name && $("#result .view");
    const seconds = await measureSeconds(() => (location.hash = "#/" + name), isShown);
    await waitUntil(isIdle);
    return seconds;
}"""
SWITCH_TAB = """(name) => measureSeconds(() => $(`#tabs input[value="${name}"]`).click())"""
FRAME_RATE = """async () => {
    let frames = 0;
    const watcher = new MutationObserver(() => frames++);
    watcher.observe($("#lab"), {attributeFilter: ["data-steps"]});
    await new Promise((done) => setTimeout(done, 3000));
    return frames / 3;
}"""


def measure_site_size():
    """The encoders are downloaded only on request, so they have a row of their own."""
    site = get_site_directory()
    sizes = Counter()
    for name in list_site_files(site):
        sizes[name.startswith(LAZY_PREFIX)] += len(gzip.compress((site / name).read_bytes(), 6))
    yield Measurement(
        "The app without its encoders, gzipped", "page", sizes[False] / 1e6, "MB", target="15 MB"
    )
    yield Measurement("The encoders and their runtime, gzipped, on request", "page", sizes[True] / 1e6, "MB")


def measure_startup(browser, base_url):
    """Visits to the two pages take turns, so that both meet the same machine."""
    content = json.dumps(write_csv(create_linear_table(500)).read_text())
    stock, render_times, result, return_times = [], [], [], []
    with serve_directory(build_baseline_site()) as stock_url:
        for _ in range(VISIT_COUNT):
            with open_app(
                browser, stock_url, 'window.time = waitUntil(() => hasText("#result", "4.6"));'
            ) as app:
                app.page.goto(stock_url)
                stock.append(app.page.evaluate("time"))
            time.sleep(1)
            with open_app(browser, base_url, FIRST_VISIT.replace("CONTENT", content)) as app:
                app.page.goto(base_url + "#/fit")
                for samples, item in zip((render_times, result), app.page.evaluate("times"), strict=True):
                    samples.append(item)
            time.sleep(1)
    with open_app(
        browser,
        base_url,
        'window.time = waitUntil(() => hasText("#result", "held out"));',
        service_workers="allow",
    ) as app:
        app.open_route("fit").upload_file("mine.csv", json.loads(content)).wait_until_stopped()
        app.page.get_by_text("Ready offline").wait_for()
        app.page.context.set_offline(True)
        for _ in range(VISIT_COUNT):
            app.page.goto("about:blank")
            time.sleep(1)
            app.page.goto(base_url + "#/fit")
            return_times.append(app.page.evaluate("time"))
    for description, times, target in (
        ("First visit: controls and the example on screen", render_times, "5×"),
        ("First visit: a result on the user's file, 500 × 12", result, "2×"),
        ("Return visit, offline: the last work on screen", return_times, "5×"),
    ):
        yield Measurement(
            description,
            "page",
            statistics.median(times),
            "s",
            BASELINE_NAME,
            statistics.median(stock),
            target=target,
        )


def measure_controls(browser, base_url):
    """Visits every lab, and changes each of its tabs and main controls."""
    switches, changes = [], []
    with open_app(browser, base_url) as app:
        app.open_route("fit").page.wait_for_timeout(2000)
        for name in (*list(labs.LAB_SUMMARIES)[1:], "fit"):
            switches.append((app.page.evaluate(SWITCH_LAB, name), name.title()))
            samples = app.page.evaluate(EVERY_CONTROL)
            for tab_name in app.page.locator("#tabs input:visible:not(:checked)").evaluate_all(
                "tabs => tabs.map(tab => tab.value)"
            ):
                samples.append((app.page.evaluate(SWITCH_TAB, tab_name), f"tab {tab_name}"))
                samples += app.page.evaluate(EVERY_CONTROL)
            changes += [(seconds, f"{name.title()}: {control_name}") for seconds, control_name in samples]
    seconds, lab_title = max(switches)
    yield Measurement(f"Switching lab: the slowest ({lab_title})", "page", seconds, target="200 ms")
    median = statistics.median(seconds for seconds, _ in changes)
    yield Measurement(f"Changing a control: the median of {len(changes)}", "page", median, target="100 ms")
    seconds, control_name = max(changes)
    yield Measurement(f"Changing a control: the slowest ({control_name})", "page", seconds, target="100 ms")


def measure_animation(browser, base_url):
    with open_app(browser, base_url) as app:
        app.open_route("lander").page.locator("#speed").fill("3")
        frame_rate = app.click_button("Run").page.evaluate(FRAME_RATE)
        yield Measurement("Lander flying", "page", frame_rate, "frames/s", target="50")
        app.open_route("lander?mode=train")
        pause_times = []
        for _ in range(5):
            app.click_button("Run").page.wait_for_timeout(400)
            pause_times.append(app.page.evaluate("measureSeconds(() => $('#pause').click())"))
        yield Measurement(
            "Training the lander: the slowest of 5 Pauses", "page", max(pause_times), target="100 ms"
        )


def measure_files(browser, base_url):
    cases = [
        ("fit", "Fit, 100,000 × 12", write_csv(create_linear_table(100_000)), "held out", ""),
        (
            "classify",
            "Classify, auto, 10,000 × 10",
            write_table_file(10_000, column_count=10),
            "ccuracy",
            "0.5×",
        ),
        ("write", "Write, 1 MB", save_text("speeches.txt", load_addresses(1)), " ", "1 s"),
    ]
    with open_app(browser, base_url) as app:
        for lab_name, description, path, expected_text, target in cases:
            first_seconds, total_seconds = measure_file_latency(
                app.open_route(lab_name), path.name, path, expected_text
            )
            if lab_name == "classify":
                yield Measurement(f"{description}, to the first model", "page", first_seconds, target="1 s")
                native_seconds, _ = measure_process([*COMMAND, lab_name, path], repeats=1)
                yield Measurement(
                    f"{description}, to the end",
                    "page",
                    total_seconds,
                    "s",
                    "our command",
                    native_seconds,
                    target=target,
                )
            else:
                yield Measurement(f"{description}, to the result", "page", first_seconds, target=target)


def run_timings():
    """Times are by the page's own clock, in Chromium with no GPU, from a server on localhost.

    The stock page is PyScript as it comes, fitting a line to four points with numpy on the main thread.
    Visits to it and to the app alternate, and each start-up time is the median of five.
    """
    yield from measure_site_size()
    with launch_chromium() as browser, serve_directory(get_site_directory()) as base_url:
        for measure_group in (measure_startup, measure_controls, measure_animation, measure_files):
            yield from measure_group(browser, base_url)
