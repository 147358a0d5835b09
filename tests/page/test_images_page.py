"""Images in the page: the camera, files, the drawing pad, and the export in a browser."""

import base64
import io
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import glassbead
from glassbead.site.shapes import draw_shape
from tests.image_support import encode_image, write_shape_directory
from tests.page.driver import App, get_launch_options, serve_directory
from tests.page.test_saved_work import restore_backup

SHAPE_NAMES = ("circle", "triangle", "star")
NEW_SEEDS = range(11, 18)
RECORD_STREAMS_SCRIPT = """
const getUserMedia = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (constraints) => (window.lastStream = await getUserMedia(constraints));
"""
PASTE_IMAGE_SCRIPT = """async (png) => {
    const blob = new Blob([Uint8Array.fromBase64(png)], { type: "image/png" });
    await navigator.clipboard.write([new ClipboardItem({ "image/png": blob, "text/plain": "star.png" })]);
}"""


def show_to_camera(path, name, seeds):
    """Write the video that Chromium's fake camera plays when it next starts."""
    path.write_bytes(b"".join(encode_image(draw_shape(name, seed, 160), "JPEG") for seed in seeds))


def get_class_card(app, index):
    return app.page.locator(f"[data-class-index='{index}']")


def test_camera_learns_three_objects_offline_and_the_export_recognises_them(playwright, site, tmp_path):
    video_path = tmp_path / "camera.mjpeg"
    show_to_camera(video_path, "circle", [0])
    options = get_launch_options("chromium-headless-shell")
    options["args"] += ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    options["args"] += [f"--use-file-for-fake-video-capture={video_path}"]
    with playwright.chromium.launch(**options) as browser, browser.new_context() as context:
        context.add_init_script(RECORD_STREAMS_SCRIPT)
        with serve_directory(site) as base_url:
            app = App(context.new_page(), base_url).open_route("work")
            expect(app.page.get_by_text("Ready offline")).to_be_visible(timeout=90_000)
            app.get_button("Download all encoders").click()
            expect(app.get_button("Download all encoders")).to_be_disabled()
        page = app.open_route("images").page
        for index, name in enumerate(SHAPE_NAMES):
            show_to_camera(video_path, name, range(7))
            app.get_button("Camera").click()
            expect(app.get_button(f"Add to Class {index + 1}")).to_be_visible()
            page.get_by_label(f"Name of class {index + 1}").fill(name)
            page.keyboard.press("Enter")
            app.get_button(f"Add to {name}").hover()
            page.mouse.down()
            page.wait_for_function("document.querySelector('.recording')?.dataset.count >= 6")
            page.mouse.up()
            expect(get_class_card(app, index).locator("li").nth(5)).to_be_visible()
            app.get_button("Camera").click()
        expect(app.result).to_contain_text("Not scored: circle, triangle and star")
        # Timing decides which frames were recorded, so any one new frame may be "none of these".
        show_to_camera(video_path, "triangle", NEW_SEEDS)
        app.get_button("Camera").click()
        expect(page.get_by_text("Prediction: triangle")).to_be_visible()
        app.open_route("work")
        page.wait_for_function("!lastStream.active")
        page.reload()
        expect(app.open_route("images").page.get_by_label("Name of class 3")).to_have_value("star")
        archive = zipfile.ZipFile(io.BytesIO(app.wait_until_stopped().download_file("JavaScript")))
        archive.extractall(tmp_path / "export")
        page.close()

        show_to_camera(video_path, "star", NEW_SEEDS)
        with serve_directory(tmp_path / "export") as export_url:
            page = App(context.new_page(), export_url).page
            page.goto(export_url)
            expect(page.get_by_role("status")).to_have_text("Ready")
            image_file = {
                "name": "a.png",
                "mimeType": "image/png",
                "buffer": encode_image(draw_shape("circle", 13, 160)),
            }
            page.get_by_label("or choose an image").set_input_files(image_file)
            expect(page.get_by_role("status")).not_to_have_text("Ready")
            probabilities = {
                name: page.get_by_label(name).evaluate("meter => meter.value") for name in SHAPE_NAMES
            }
            assert (
                max(probabilities, key=probabilities.get) == "circle" and max(probabilities.values()) > 1 / 3
            )
            page.get_by_role("button", name="Start the camera").click()
            expect(page.get_by_role("status")).to_have_text("star")
            page.close()


def test_files_and_drawings_are_added_edited_and_classified_as_in_python(app, tmp_path):
    directory = write_shape_directory(tmp_path / "shapes")
    (directory / "circle/phone.heic").write_bytes(b"\0\0\0\x18ftypheic")
    (directory / "circle/cut.jpg").write_bytes(b"\xff\xd8\xff")
    (directory / ".DS_Store").write_bytes(b"x")
    page = app.open_route("images").page
    app.get_button("Camera").click()
    expect(app.alert).to_contain_text("Or open image files")

    page.get_by_label("Open a folder").set_input_files(directory)
    expect(app.result).to_contain_text("2 classes from 6 images")
    skipped_table = page.get_by_role("group", name="Skipped 2 files")
    expect(skipped_table).to_contain_text("HEIC is not supported")
    expect(skipped_table).to_contain_text("shapes/circle/cut.jpg")

    with zipfile.ZipFile(tmp_path / "more.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("<i>star/0.webp", encode_image(draw_shape("star", 0, 112), "WEBP"))
    page.get_by_label("Open a file", exact=True).set_input_files(tmp_path / "more.zip")
    expect(page.get_by_label("Name of class 3")).to_have_value("<i>star")

    get_class_card(app, 0).locator("[type=image]").first.click()
    app.get_button("Move to triangle").click()
    expect(get_class_card(app, 1)).to_contain_text("4 images")
    page.locator("#details li", has_text="in triangle, looks like circle").locator("input").click()
    app.get_button("Delete image").click()
    expect(get_class_card(app, 1)).to_contain_text("3 images")

    app.get_button("Draw").click()
    app.drag_in_figure((0.3, 0.4), (0.8, 0.8))
    expect(page.get_by_text("Prediction:")).to_be_visible()
    app.get_button("Add to <i>star").click()
    expect(get_class_card(app, 2)).to_contain_text("2 images")
    assert app.run_axe() == []
    get_class_card(app, 2).get_by_role("button", name="Delete class").click()
    expect(app.result).to_contain_text("2 classes from 5 images")

    # A transparent image that is stored on its side.
    ink = 255 - draw_shape("triangle", 5, 300).min(axis=-1)
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = encode_image(np.rot90(np.dstack([np.zeros((300, 300, 3), np.uint8), ink])), exif=exif)
    photo_file = {"name": "new.png", "mimeType": "image/png", "buffer": photo}
    page.get_by_label("Open a file", exact=True).set_input_files(photo_file)
    expect(page.get_by_role("img", name="new.png")).to_be_visible()
    model = glassbead.load(app.wait_until_stopped().download_file("Model file"))
    percentage = page.locator("#stage .bars tr", has_text="triangle").locator(".number").inner_text()
    assert int(percentage[:-1]) / 100 == pytest.approx(model.probabilities(photo)["triangle"], abs=0.05)


def test_pasted_image_is_added_and_survives_a_backup(create_app):
    app = create_app(permissions=["clipboard-read", "clipboard-write"]).open_route("images")
    page, requested_urls = app.wait_until_stopped().page, []
    page.on("request", lambda request: requested_urls.append(request.url))
    page.evaluate(PASTE_IMAGE_SCRIPT, base64.b64encode(encode_image(draw_shape("star", 20, 200))).decode())
    page.keyboard.press("Control+v")
    expect(page.get_by_text("Prediction: star")).to_be_visible()
    app.get_button("Add to star").click()
    expect(app.result).to_contain_text("3 classes from 31 images")
    assert any("ort.wasm" in url for url in requested_urls)
    assert not any("webgpu" in url for url in requested_urls)  # This browser has no GPU.
    expected_model = app.wait_until_stopped().download_file("Model file")
    backup = app.wait_until_saved().open_route("work").download_file("Save all to a file")
    page.close()

    app = restore_backup(create_app(), backup)
    expect(app.page.locator("#work-status")).to_contain_text("Restored 1")
    expect(get_class_card(app.open_route("images"), 2)).to_contain_text("11 images")
    assert app.wait_until_stopped().download_file("Model file") == expected_model


def test_directory_dropped_on_the_home_page_opens_images(app, tmp_path):
    data = {
        "items": [],
        "files": [str(write_shape_directory(tmp_path / "shapes", count=1))],
        "dragOperationsMask": 1,
    }
    devtools = app.page.context.new_cdp_session(app.open_route().page)
    for event_type in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": event_type, "x": 300, "y": 300, "data": data})
    expect(app.result).to_contain_text("2 classes from 2 images")
