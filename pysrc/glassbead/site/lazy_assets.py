"""The site's lazy assets, which a visit does not download: the encoders, and the runtime of the image encoder."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TypedDict

from glassbead.encoders.images import (
    GPU_RUNTIME_BINARY,
    GPU_RUNTIME_SCRIPT,
    RUNTIME_BINARY,
    RUNTIME_SCRIPT,
    WORKER_SCRIPT,
)
from glassbead.encoders.registry import DINOV2_SMALL, ENCODERS, Encoder
from glassbead.errors import InputError
from glassbead.site.bundles import bundle_javascript
from glassbead.site.vendor import CACHE, NODE_MODULES, compute_digest

LAZY_PREFIX = "encoders/"
#: The files of onnxruntime-web, by asset name. They are downloaded with the image encoder.
RUNTIME_FILES = {
    RUNTIME_SCRIPT: "ort.wasm.bundle.min.mjs",
    RUNTIME_BINARY: "ort-wasm-simd-threaded.wasm",
}
#: Its build with WebGPU, which only a device with a GPU downloads.
GPU_RUNTIME_FILES = {
    GPU_RUNTIME_SCRIPT: "ort.jspi.bundle.min.mjs",
    GPU_RUNTIME_BINARY: "ort-wasm-simd-threaded.jspi.wasm",
}
GPU_RUNTIME_TITLE = "GPU runtime for images"


class LazyAsset(TypedDict):
    """What web/lazy-assets.js knows about a file. The files with one `title` are downloaded together."""

    title: str
    size: int
    sha256: str
    needs_gpu: bool


def build_lazy_assets() -> dict[str, bytes]:
    """Return the content of each lazy asset by name, which is also its path in the site."""
    runtime_directory = NODE_MODULES / "onnxruntime-web/dist"
    files = {
        name: (runtime_directory / file_name).read_bytes()
        for name, file_name in (RUNTIME_FILES | GPU_RUNTIME_FILES).items()
    }
    files[WORKER_SCRIPT] = bundle_javascript("image-worker.js")
    for encoder in ENCODERS.values():
        directory = convert_encoder(encoder)
        files |= {encoder.get_asset_name(name): (directory / name).read_bytes() for name in encoder.files}
    return files


def describe_lazy_assets(files: Mapping[str, bytes]) -> dict[str, LazyAsset]:
    """Return a description of each of the site's `files` that is lazy."""
    return {
        name: {
            "title": _get_group_title(name),
            "size": len(content),
            "sha256": hashlib.sha256(content).hexdigest(),
            "needs_gpu": name in GPU_RUNTIME_FILES,
        }
        for name, content in files.items()
        if name.startswith(LAZY_PREFIX)
    }


def _get_group_title(name: str) -> str:
    if name in GPU_RUNTIME_FILES:
        return GPU_RUNTIME_TITLE
    return (DINOV2_SMALL if name in (*RUNTIME_FILES, WORKER_SCRIPT) else ENCODERS[name.split("/")[1]]).title


def convert_encoder(encoder: Encoder) -> Path:
    """Return a directory with `encoder.files`. They are cached by the revision and the converter's source."""
    source = (Path(__file__).parent / "converters" / f"{encoder.converter}.py").read_bytes()
    cache_directory = Path(os.environ.get("GLASSBEAD_ENCODER_CACHE") or CACHE / "encoders")
    directory = cache_directory / f"{encoder.name}-{compute_digest(encoder.revision.encode() + source)}"
    if all((directory / name).exists() for name in encoder.files):
        return directory
    converter = import_module(f"glassbead.site.converters.{encoder.converter}")
    files = converter.convert_weights({name: download_source(encoder, name) for name in encoder.source_files})
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_directory) as temporary_name:
        for name in encoder.files:  # Each rename is atomic, so builds can share the cache.
            temporary_path = Path(temporary_name, name)
            temporary_path.write_bytes(files[name])
            temporary_path.replace(directory / name)
    return directory


def download_source(encoder: Encoder, file_name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(encoder.repository, file_name, revision=encoder.revision))
    except OSError as error:
        raise InputError(
            f"Cannot download {file_name} of {encoder.repository} from Hugging Face: {error}\n"
            "The first build needs a network, or HF_ENDPOINT set to a mirror."
        ) from error
