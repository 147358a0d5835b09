import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

import glassbead
from glassbead.export.images import build_files
from glassbead.export.usage import format_export_usage
from tests.image_support import draw_shape, encode_image
from tests.page.driver import serve_directory

VITE_PATH = Path(__file__).parents[2] / "node_modules/vite/bin/vite.js"


@pytest.mark.shared_page
def test_usage_lines_follow_the_table_and_run_with_the_download(app, tmp_path):
    usage = app.open_route("fit").page.get_by_role("group", name="Usage of the .ts file")
    expect(usage).to_contain_text('"age"')
    rows = "".join(f"{size},{2 * size + 1}\n" for size in range(1, 8))
    app.upload_file("flats.csv", f"<b>size</b>,price\n{rows}")
    app.wait_until_stopped()
    expect(usage).to_contain_text("b>size")
    (tmp_path / "fit_model.ts").write_bytes(app.download_file("TypeScript"))
    # Node, unlike a bundler, needs the extension.
    (tmp_path / "main.ts").write_text(usage.inner_text().replace("fit_model", "fit_model.ts"))
    assert float(subprocess.check_output(["node", "main.ts"], cwd=tmp_path)) == pytest.approx(9)
    assert app.run_axe() == []


def test_images_export_runs_in_a_vite_build(browser, tmp_path):
    """The bundler must find the encoder and its runtime, which are files beside the module."""
    model = glassbead.images().trained
    for name, content in build_files(model, ["ts"]).items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "public").mkdir()
    (tmp_path / "public/photo.jpg").write_bytes(encode_image(draw_shape("star", 3, 112), "JPEG"))
    (tmp_path / "main.ts").write_text(format_export_usage(model, "ts", "model"))
    (tmp_path / "index.html").write_text(
        '<link rel="icon" href="data:,"><script type="module" src="/main.ts"></script>'
    )
    subprocess.run(["node", VITE_PATH, "build"], cwd=tmp_path, check=True)
    with serve_directory(tmp_path / "dist") as url, browser.new_page() as page:
        with page.expect_console_message(timeout=120_000) as message:
            page.goto(url)
        assert message.value.text == "star"
