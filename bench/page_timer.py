"""Timing inside the page, by its own clock, so that Playwright's delays are left out."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.page.driver import App, get_launch_options

# `waitUntil(test)` gives the time of the first screen refresh at which the test holds.
TIMER_SCRIPT = """
window.$ = (selector) => document.querySelector(selector);
window.hasText = (selector, text) => $(selector)?.textContent.includes(text);
window.isIdle = () => $("#lab[data-settled=yes]:not([hidden])");
window.waitUntil = async (test) => {
    const deadline = performance.now() + 300_000;
    do {
        if (performance.now() > deadline) throw new Error(`timed out waiting for ${test}`);
        await new Promise(requestAnimationFrame);
    } while (!test());
    return performance.now() / 1000;
};
window.measureSeconds = async (act, test = isIdle) => {
    const start = performance.now() / 1000;
    act();
    return (await waitUntil(test)) - start;
};
window.uploadFile = (name, content, input = $("#picker input")) => {
    const data = new DataTransfer();
    data.items.add(new File([content], name));
    input.files = data.files;
    input.dispatchEvent(new Event("change", {bubbles: true}));
};
window.longest = 0;
new PerformanceObserver((list) => list.getEntries().forEach((task) => (longest = Math.max(longest, task.duration / 1000))))
    .observe({type: "longtask"});
"""


@contextmanager
def launch_chromium():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(**get_launch_options()) as browser,
    ):
        yield browser


@contextmanager
def open_app(browser, base_url, script="", **options):
    """A first-time visitor, with TIMER_SCRIPT and this script run before the page's own."""
    with browser.new_context(
        **{"viewport": {"width": 1280, "height": 900}, "service_workers": "block", **options}
    ) as context:
        context.add_init_script(f"if (window === top) {{ {TIMER_SCRIPT} {script} }}")
        app = App(context.new_page(), base_url)
        app.page.set_default_timeout(300_000)
        yield app


def measure_file_latency(app, name, content, expected_text):
    """Seconds from opening a file to these words in the result, and to the end of the run."""
    app.page.locator("body").evaluate(
        "body => body.append(Object.assign(document.createElement('input'), {type: 'file', id: 'held'}))"
    )
    app.page.locator("#held").set_input_files(content)
    return app.page.evaluate(
        """async ([name, words]) => {
            const bytes = await $("#held").files[0].arrayBuffer();
            $("#held").remove();
            const start = performance.now() / 1000;
            uploadFile(name, bytes);
            const answered = () => hasText("#files", name) && isIdle();
            const first = await waitUntil(() => answered() && (hasText("#result", words) || $("#error p")));
            if ($("#error p")) throw new Error($("#error p").textContent);
            return [first - start, (await waitUntil(() => isIdle() && !$("#lab[data-state=running]"))) - start];
        }""",
        [name, expected_text],
    )
