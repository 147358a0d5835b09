"""The image encoder on WebGPU. The adapter is SwiftShader, which emulates a GPU on the CPU."""

import base64

import numpy as np
import pytest

from glassbead.encoders.images import embed_pixels
from glassbead.encoders.registry import DINOV2_SMALL
from glassbead.labs.images import LAB
from glassbead.site.shapes import draw_shape
from tests.image_support import encode_image
from tests.page.driver import App, get_launch_options

IMAGE_SIZE = 56  # An emulated GPU takes seconds at the default size.
WEBGPU_FLAGS = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"]
REPORT_HARDWARE_SCRIPT = (
    "Object.defineProperty(GPUAdapterInfo.prototype, 'isFallbackAdapter', { value: false })"
)
DESTROY_DEVICE_SCRIPT = """() => {
    const createCommandEncoder = GPUDevice.prototype.createCommandEncoder;
    GPUDevice.prototype.createCommandEncoder = function (...args) {
        this.destroy();
        return createCommandEncoder.apply(this, args);
    };
}"""
EMBED_SCRIPT = """async ([size, assets, png]) => {
    const input = await glassbead.importImageInput();
    await input.loadEncoder(size, ...assets);
    await input.getBackend();
    const { embedding } = await input.embedImage(new Blob([Uint8Array.fromBase64(png)]));
    return [await input.getBackend(), Array.from(embedding)];
}"""


def embed_in_page(page):
    """Return the backend, and the cosine between its embedding of a drawing and the command's."""
    pixels = draw_shape("star", 0, IMAGE_SIZE)
    arguments = [
        IMAGE_SIZE,
        LAB.file_inputs[0].image_encoder["assets"],
        base64.b64encode(encode_image(pixels)).decode(),
    ]
    backend, embedding = page.evaluate(EMBED_SCRIPT, arguments)
    return backend, np.dot(embedding, embed_pixels(DINOV2_SMALL, pixels))


def test_gpu_matches_the_command_and_a_lost_device_falls_back(playwright, base_url):
    options = get_launch_options("chromium-headless-shell")
    options["args"] = [flag for flag in options["args"] if flag != "--disable-gpu"] + WEBGPU_FLAGS
    with playwright.chromium.launch(**options) as browser:
        page = App(browser.new_page(service_workers="block"), base_url).open_route("work").page
        if not page.evaluate("async () => Boolean(await navigator.gpu?.requestAdapter())"):
            pytest.skip("This Chromium has no WebGPU adapter.")
        page.evaluate(REPORT_HARDWARE_SCRIPT)
        assert embed_in_page(page) == ("webgpu", pytest.approx(1, abs=0.02))
        page.workers[-1].evaluate(DESTROY_DEVICE_SCRIPT)
        assert embed_in_page(page) == ("wasm", pytest.approx(1, abs=0.02))
        page.close()
