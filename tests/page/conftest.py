"""The built site in a real browser, served under a sub-path by a plain static server."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from glassbead.site import get_site_directory
from tests.page.driver import App, SharedApp, get_launch_options, serve_directory

# V8 recompiles Pyodide with its optimising compiler in every new context, which takes 40% of the start-up's
# CPU time. The offline and camera tests launch their own browsers, and so cover the optimised code.
BASELINE_COMPILER_FLAG = "--js-flags=--no-wasm-tier-up --no-wasm-dynamic-tiering"

CONTEXT_OPTIONS = {"viewport": {"width": 1280, "height": 900}, "service_workers": "block"}

expect.set_options(timeout=30_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Close the shared page after a failure, since its worker may be blocked."""
    try:
        return (yield)
    except BaseException:
        if isinstance(app := item.funcargs.get("app"), SharedApp):
            app.page.context.close()
        raise


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(autouse=True)
def fail_on_page_errors():
    """Fail a test in which any App had an exception, a console error or a request to another origin."""
    yield
    errors = [error for app in App.instances for error in app.errors]
    for app in App.instances:
        app.errors.clear()
    App.instances[:] = [app for app in App.instances if not app.page.is_closed()]
    assert errors == []


@pytest.fixture(scope="session")
def site():
    return Path(os.environ.get("GLASSBEAD_SITE") or get_site_directory())


@pytest.fixture(scope="session")
def base_url(site):
    with serve_directory(site.parent) as root:
        yield f"{root}{site.name}/"


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as instance:
        yield instance


@pytest.fixture(scope="session")
def browser(playwright):
    # The headless shell opens a context sooner, for it has no window of its own to build.
    options = get_launch_options("chromium-headless-shell")
    options["args"].append(BASELINE_COMPILER_FLAG)
    with playwright.chromium.launch(**options) as instance:
        yield instance


@pytest.fixture
def create_app(browser, base_url):
    """Return a factory of Apps, each in a new browser context."""
    apps = []

    def create_in_new_context(**options):
        context = browser.new_context(**CONTEXT_OPTIONS | options)
        apps.append(App(context.new_page(), base_url))
        return apps[-1]

    yield create_in_new_context
    for app in apps:
        app.page.context.close()


@pytest.fixture(scope="session")
def get_shared_app(browser, base_url):
    """Return a function that gives the same App to each test, and so starts Python only once."""
    apps = []

    def get_open_app():
        if not apps or apps[-1].page.is_closed():
            apps.append(SharedApp(browser.new_context(**CONTEXT_OPTIONS).new_page(), base_url))
        return apps[-1]

    return get_open_app


@pytest.fixture
def app(request, create_app, get_shared_app):
    """An App in a new context or, for a test that is marked `shared_page`, the SharedApp."""
    if not request.node.get_closest_marker("shared_page"):
        yield create_app()
        return
    shared_app = get_shared_app()
    yield shared_app
    if not shared_app.page.is_closed():
        shared_app.leave_labs()
