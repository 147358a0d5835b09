"""An image model as a directory: an ONNX file, a module that runs it, and for JavaScript a camera page."""

import io
import zipfile
from collections.abc import Collection, Mapping

from glassbead.encoders.images import RUNTIME_BINARY, RUNTIME_SCRIPT
from glassbead.export import export_model
from glassbead.export.images_onnx import build_onnx_file
from glassbead.export.literals import format_union
from glassbead.export.renderer import TEMPLATE_DIRECTORY, ModuleSpec
from glassbead.formatting import format_list
from glassbead.inputs.examples import SITE_DIRECTORY
from glassbead.models.base import ExportLanguage, Language
from glassbead.models.images import ImageModel

README_TITLE = "An image classifier, exported by glassbead."
USAGE_LINES = {
    "js": [
        "It needs model.onnx, ort.js and ort.wasm in its own directory, on a web server.",
        "",
        "  import { predict } from './model.js';",
        "  console.log(await predict(document.querySelector('video')));",
    ],
    "py": [
        "It needs model.onnx in its own directory, and: pip install onnxruntime pillow",
        "",
        "    from model import predict",
        "    print(predict('photo.jpg'))",
    ],
}
PAGE_USAGE = 'index.html is a camera page. Run "python -m http.server" here, and open http://localhost:8000/.'
RUNTIME_CREDIT = (
    "ort.js and ort.wasm are ONNX Runtime Web, copyright Microsoft Corporation.\n"
    "Licence: https://spdx.org/licenses/MIT.html"
)


def describe_module(model: ImageModel, language: Language) -> ModuleSpec:
    header = [f"Classifies an image as {format_list(model.classes, 'or')}.", *USAGE_LINES[language]]
    values = {
        "CLASSES": model.classes,
        "IMAGE_SIZE": model.image_size,
        "MIN_FAMILIARITY": model.min_familiarity,
    }
    return ModuleSpec("images", header, values, types={"Label": format_union(model.classes)})


def build_files(model: ImageModel, languages: Collection[ExportLanguage]) -> dict[str, bytes]:
    """Return the content of each file of the directory, by name."""
    files = {"model.onnx": build_onnx_file(model)}
    paragraphs = [README_TITLE]
    for language in languages:
        files[f"model.{language}"] = export_model(model, language).encode(errors="replace")
        usage_lines = USAGE_LINES["py" if language == "py" else "js"]
        paragraphs.append("\n".join([f"model.{language} runs the model.", *usage_lines]))
    if "js" in languages:
        files["index.html"] = (TEMPLATE_DIRECTORY / "images_page.html").read_bytes()
        paragraphs.append(PAGE_USAGE)
    if "js" in languages or "ts" in languages:
        files["ort.js"] = (SITE_DIRECTORY / RUNTIME_SCRIPT).read_bytes()
        files["ort.wasm"] = (SITE_DIRECTORY / RUNTIME_BINARY).read_bytes()
        paragraphs.append(RUNTIME_CREDIT)
    paragraphs.append(f"model.onnx holds {model.encoder.format_credit()}")
    return files | {"README.txt": "\n\n".join(paragraphs).encode() + b"\n"}


def pack_files(files: Mapping[str, bytes]) -> bytes:
    """Return a zip file. It is not compressed, since quantised weights barely shrink."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16  # A web server must be able to read it.
            archive.writestr(member, content)
    return buffer.getvalue()
