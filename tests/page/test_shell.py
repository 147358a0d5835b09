"""Opening files, controls, and start-up."""

import pytest
from playwright.sync_api import expect

from tests.page.driver import DISPATCH_TRANSFER_SCRIPT

LINEAR_CSV = "week,height\n" + "".join(f"{week},{3 * week + 20}\n" for week in range(1, 31))
PETS_CSV = "legs,weight,pet\n" + "".join(
    f"{2 + 2 * (n % 2)},{n % 7 + 1},{['hen', 'cat'][n % 2]}\n" for n in range(40)
)


def test_file_that_suits_several_labs_offers_a_choice(app):
    page = app.open_route().drop_file("<i>pets.csv", PETS_CSV).page
    dialog = page.get_by_role("dialog", name="Open <i>pets.csv in which lab?")
    expect(dialog.get_by_role("button", name="Classify")).to_be_focused()
    assert app.run_axe() == []
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    expect(page.locator("#home")).to_be_visible()

    app.drop_file("superseded.csv", PETS_CSV).drop_file("growth.csv", LINEAR_CSV)
    expect(page.get_by_role("dialog").locator("b")).to_have_text(
        ["Fit", "Optimise", "Classify", "Forecast", "Chance"]
    )
    page.keyboard.press("Enter")
    expect(app.result).to_contain_text("height = 20 + 3 × week")
    app.open_route().drop_file("tries.csv", "heat,taste\n10,1\n20,5\n30,2\n").choose_lab("Optimise")
    expect(app.result).to_contain_text("The best so far: heat = 20")


@pytest.mark.shared_page
def test_link_in_a_result_opens_the_file_in_another_lab(app):
    content = "year,sold\n" + "".join(f"{2000 + index},{3 * index + index % 2}\n" for index in range(20))
    app.open_route("fit?model=linear").upload_file("sales.csv", content).wait_until_stopped()
    app.result.get_by_role("link", name="open this file in Forecast").click()
    expect(app.result).to_contain_text("fitted to 20 years")
    expect(app.page.locator("#files")).to_contain_text("sales.csv")


def test_file_that_suits_one_lab_opens_it(app):
    for name, text, lab in [
        ("job.py", "def cost(x=(0, 9)):\n    return abs(x - 2)\n", "Optimise"),
        ("story.txt", "The cat sat on the mat. The dog sat on the cat. " * 9, "Write"),
        ("map.txt", "S..#\n.#..\n..OG\n", "Maze"),
    ]:
        app.open_route().drop_file(name, text)
        expect(app.page.get_by_role("heading", level=1)).to_have_text(lab)
        expect(
            app.page.locator("#files, .cm-content").filter(has_text=text[:8] if lab == "Optimise" else name)
        ).to_be_visible()
    app.open_route().drop_file("song.mp3", "x")
    expect(app.alert).to_contain_text("No lab reads a file like song.mp3")
    app.open_route().drop_file("photo.jpg", "x")
    expect(app.page.get_by_role("heading", level=1)).to_have_text("Images")
    expect(app.page.get_by_role("heading", name="Skipped 1 file")).to_be_visible()


@pytest.mark.shared_page
def test_pasted_cells_are_read(app):
    app.open_route("fit").page.evaluate(
        DISPATCH_TRANSFER_SCRIPT, ["paste", "", LINEAR_CSV.replace(",", "\t")]
    )
    expect(app.result).to_contain_text("height = 20 + 3 × week")


def test_input_before_python_starts_is_queued(app):
    pending_routes = []
    app.page.route("**/numpy.*.bundle", lambda route: pending_routes.append(route))
    app.page.goto(app.base_url + "#/fit")
    app.page.get_by_label("Open a file").set_input_files(
        {"name": "a.csv", "mimeType": "", "buffer": LINEAR_CSV.encode()}
    )
    expect(app.page.get_by_text("Starting Python…")).to_be_visible()
    expect(app.result).to_be_hidden()  # the example's result must not pass for the file's
    pending_routes[0].continue_()
    expect(app.result).to_contain_text("height = 20 + 3 × week")


@pytest.mark.shared_page
def test_invalid_value_or_file_shows_an_error_and_keeps_the_result(app, tmp_path):
    app.open_route("fit").upload_file("growth.csv", LINEAR_CSV).set_setting("degree", 999)
    expect(app.alert).to_contain_text("at most")
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(5 * 2**30)
    app.page.get_by_label("Open a file").set_input_files(tmp_path / "huge.csv")
    expect(app.alert).to_contain_text("limit of 50 MB")
    expect(app.result).to_contain_text("height = 20 + 3 × week")


@pytest.mark.shared_page
def test_figure_accepts_keyboard_input(app):
    before = app.open_route("fit").result.inner_text()
    app.page.locator("#stage canvas").first.focus()
    for key in ("Shift+ArrowUp", "Shift+ArrowUp", "Shift+ArrowUp", "Shift+ArrowLeft", "Enter"):
        app.page.keyboard.press(key)
    expect(app.page.locator("#stage table tbody tr")).to_have_count(6)  # five points, and the mean
    assert app.result.inner_text() != before


def test_link_restores_settings_and_includes_the_file_only_on_request(create_app):
    sender = (
        create_app()
        .open_route("fit")
        .upload_file("growth.csv", LINEAR_CSV)
        .set_setting("degree", 2)
        .set_setting("seed", 7)
    )
    assert sender.copy_link().endswith("#/fit?degree=2&seed=7&v=1")
    receiver = create_app().open_route(sender.copy_link(include_input=True).partition("#/")[2])
    expect(receiver.result).to_have_text(sender.wait_until_stopped().result.text_content())
    expect(receiver.page.locator("#set-seed")).to_have_value("7")
    receiver.open_route("fit?degree=2&v=9")
    expect(receiver.alert).to_contain_text("newer glassbead")


@pytest.mark.parametrize(
    ("blocked_url", "cause"),
    [
        ("**/core.*.bundle", "Python could not start"),
        ("**/shell.*.json", "cannot start"),
        ("", "no WebAssembly"),
    ],
)
def test_startup_failure_shows_its_cause(app, blocked_url, cause):
    if blocked_url:
        app.page.route(blocked_url, lambda route: route.fulfill(status=404))
    else:
        app.page.add_init_script("delete globalThis.WebAssembly")
    app.page.goto(app.base_url + "#/fit")
    expect(app.alert).to_contain_text(cause)
    if "Python" in cause:
        app.page.unroute(blocked_url)
        expect(app.click_button("Step").page.locator("#lab")).to_have_attribute("data-steps", "1")
    app.page.close()
    app.errors.clear()
