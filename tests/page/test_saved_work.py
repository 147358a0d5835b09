"""Saved work across reloads, browser tabs, storage errors and backups."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.page.driver import App

SAMPLE = Path(__file__).parents[1] / "samples/work-v1.zip"


def make_linear_csv(slope):
    return "week,height\n" + "".join(f"{week},{slope * week + 20}\n" for week in range(1, 31))


def restore_backup(app, content):
    file = {"name": "work.zip", "mimeType": "application/zip", "buffer": content}
    app.open_route("work").page.get_by_label("Restore from a file").set_input_files(file)
    return app


def test_last_frame_renders_after_reload_before_python_starts(app):
    app.open_route("fit").upload_file("growth.csv", make_linear_csv(3)).set_setting(
        "seed", 5
    ).wait_until_stopped().wait_until_saved()
    app.block_python().page.reload()
    expect(app.result).to_contain_text("height = 20 + 3 × week")
    expect(app.page.locator("#set-seed")).to_have_value("5")
    expect(app.page.locator("#files")).to_contain_text("growth.csv")


@pytest.mark.shared_page
def test_reload_restores_the_step_count(app):
    app.open_route("fit?stage=descent").click_button("Step").click_button("Step").click_button("Step")
    before = app.result.text_content()
    expect(app.reload().page.locator("#lab")).to_have_attribute("data-steps", "3")
    expect(app.result).to_have_text(before)


def test_browser_tabs_do_not_overwrite_each_other(app):
    app.open_route("fit").upload_file("growth.csv", make_linear_csv(3)).set_setting(
        "seed", 1
    ).wait_until_saved()
    other = App(app.page.context.new_page(), app.base_url).open_route("fit").set_setting("seed", 2)
    expect(other.reload().page.locator("#set-seed")).to_have_value("2")
    app.page.goto(app.base_url)  # with no settings in the address to go by
    app.page.reload()
    expect(app.open_route("fit").page.locator("#set-seed")).to_have_value("1")
    expect(app.open_route("work").page.locator("#saved li")).to_have_count(2)


def test_backup_restores_in_another_context_and_can_be_deleted(create_app):
    source_app = (
        create_app()
        .open_route("fit")
        .upload_file("old.csv", make_linear_csv(3))
        .upload_file("new.csv", make_linear_csv(4))
        .wait_until_stopped()
    )
    saved = source_app.open_route("work").download_file("Save all to a file")
    target_app = restore_backup(create_app(), saved)
    expect(target_app.page.locator("#saved li")).to_have_count(2)
    expect(restore_backup(target_app, saved).page.locator("#work-status")).to_contain_text("here already")
    target_app.get_button("Open Fit, old.csv").click()
    expect(target_app.result).to_contain_text("height = 20 + 3 × week")
    expect(restore_backup(target_app, saved[:-50]).alert).to_contain_text("damaged")
    target_app.get_button("Delete all").click()
    expect(target_app.page.get_by_text("Nothing is saved yet")).to_be_visible()
    expect(target_app.open_route("fit").reload().page.locator("#files li")).to_have_count(0)


def test_format_1_backup_opens(app):
    expect(restore_backup(app, SAMPLE.read_bytes()).page.locator("#saved li")).to_have_count(2)
    expect(app.open_route("fit").result).to_contain_text("week^2")
    expect(app.open_route("optimise").page.locator(".cm-content")).to_contain_text("abs(x - 6) + 41")
    expect(app.result).to_contain_text("41")


def test_format_1_database_opens(app):
    record = {
        "format": 1,
        "id": "a1",
        "revision": 3,
        "lab": "fit",
        "time": 1799000000000,
        "query": "seed=4&v=1",
    }
    record |= {"changes": {"seed": "4"}, "checkpoint": None, "steps": 0, "done": True}
    record["files"] = [{"slot": "file", "name": "growth.csv", "id": "f1"}]
    app.page.goto(app.base_url + "licences.txt").finished()
    app.page.evaluate(
        """([record, text]) => new Promise((done) => {
            const opening = indexedDB.open("glassbead " + new URL(".", location).pathname, 1);
            opening.onupgradeneeded = () => {
                opening.result.createObjectStore("work").put(JSON.stringify(record), "a1");
                opening.result.createObjectStore("blobs").put(new Blob([text]), "a1/f1");
            };
            opening.onsuccess = () => done();
        })""",
        [record, make_linear_csv(5)],
    )
    app.errors.clear()  # a bare text file has no icon
    expect(app.open_route("fit").result).to_contain_text("height = 20 + 5 × week")
    expect(app.page.locator("#set-seed")).to_have_value("4")


def test_quota_error_is_reported_and_the_app_continues(app):
    origin = "/".join(app.base_url.split("/")[:3])
    session = app.page.context.new_cdp_session(app.open_route().page)
    session.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 1})
    app.open_route("fit").upload_file("growth.csv", make_linear_csv(3))
    expect(app.alert).to_contain_text("storage is full")
    expect(app.result).to_contain_text("height = 20 + 3 × week")


def test_denied_database_is_reported_and_the_app_continues(app):
    app.page.add_init_script(
        "IDBFactory.prototype.open = () => { throw new DOMException('denied', 'SecurityError') }"
    )
    app.open_route("fit").upload_file("growth.csv", make_linear_csv(3))
    expect(app.alert).to_contain_text("not being saved")
    expect(app.result).to_contain_text("height = 20 + 3 × week")
    app.errors[:] = [error for error in app.errors if error != "denied"]  # PyScript tries the store too
