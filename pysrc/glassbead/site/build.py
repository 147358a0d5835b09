"""Build the site from a checkout: `python -m glassbead.site.build`.

The path of each script and bundle includes a hash of its content, so a page never loads part of another build.
"""

import base64
import hashlib
import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from glassbead import __version__, labs
from glassbead.errors import InputError
from glassbead.inputs.examples import SITE_DIRECTORY
from glassbead.labs.base import Lab
from glassbead.site import MANIFEST_NAME, art, pages, vendor
from glassbead.site.bundles import build_python_bundles, bundle_javascript, read_shell_sources
from glassbead.site.lazy_assets import build_lazy_assets, describe_lazy_assets
from glassbead.site.shapes import build_example_collection
from glassbead.site.vendor import CHECKOUT, NODE_MODULES, compute_digest
from glassbead.views.layout import encode_json


def build_site(
    output_directory: Path = SITE_DIRECTORY, lab_names: Sequence[str] = tuple(labs.LAB_SUMMARIES)
) -> None:
    vendor.fetch_packages()
    vendor.run_program(sys.executable, "tools/compile_kernels.py")
    data_files = {f"data/{name}": content for name, content in vendor.read_example_data().items()}
    data_files["data/shapes.npz"] = build_example_collection()
    lazy_files = build_lazy_assets()
    lazy_assets = describe_lazy_assets(lazy_files)
    _write_files(
        SITE_DIRECTORY, data_files | lazy_files
    )  # The labs read them to render their example frames.
    included_labs = [labs.load_lab(name) for name in lab_names]
    files, asset_paths = _collect_runtimes()
    files |= data_files
    asset_paths |= {name: name for name in data_files}
    for name, content in _build_assets(included_labs).items():
        path = PurePosixPath(name)
        asset_paths[name] = f"app/{path.stem}.{compute_digest(content)}{path.suffix}"
        files[asset_paths[name]] = content
    files |= {
        "manifest.json": (CHECKOUT / "manifest.json").read_bytes(),
        "icon-192.png": art.render_icon(192),
        "icon-512.png": art.render_icon(512),
        "icon-maskable.png": art.render_icon(512, maskable=True),
        "licences.txt": vendor.collect_licences().encode(),
    }
    unversioned_index = pages.render_index(included_labs, asset_paths, lazy_assets, "").encode()
    content_hash = compute_digest(b"".join([unversioned_index, *files.values()]))
    version = f"{__version__} ({content_hash[:7]})"
    files["index.html"] = pages.render_index(included_labs, asset_paths, lazy_assets, version).encode()
    publish_site(output_directory, files | lazy_files, version)


def publish_site(output_directory: Path, files: Mapping[str, bytes], version: str) -> None:
    """Write `files`, with a service worker that rejects any other content at their paths."""
    lazy_assets = describe_lazy_assets(files)
    precache_manifest = [
        _create_precache_entry(path, content) for path, content in files.items() if path not in lazy_assets
    ]
    service_worker = bundle_javascript(
        "service-worker.js", PRECACHE_MANIFEST=precache_manifest, LAZY_ASSETS=lazy_assets
    )
    all_files = {**files, "service-worker.js": service_worker, ".nojekyll": b""}
    all_files[MANIFEST_NAME] = json.dumps(
        {"version": version, "files": [*all_files, MANIFEST_NAME]}, indent=1
    ).encode()
    shutil.rmtree(output_directory / "app", ignore_errors=True)
    _write_files(output_directory, all_files)


def _create_precache_entry(path: str, content: bytes) -> dict[str, str]:
    integrity = base64.b64encode(hashlib.sha256(content).digest()).decode()
    return {"url": path, "revision": compute_digest(content), "integrity": f"sha256-{integrity}"}


def _build_assets(included_labs: Sequence[Lab]) -> dict[str, bytes]:
    descriptions = {lab.name: pages.describe_lab(lab) for lab in included_labs}
    thumbnails = {name: pages.create_thumbnail(description) for name, description in descriptions.items()}
    pyodide_lock = json.loads((NODE_MODULES / "pyodide/pyodide-lock.json").read_text(encoding="utf-8"))
    return {
        "start.js": bundle_javascript("start.js"),
        "image-input.js": bundle_javascript("image-input.js", as_module=True),
        "editor.js": bundle_javascript("editor.js", as_module=True),
        # An iframe with an opaque origin cannot start a module worker, and Pyodide rejects a classic
        # worker that has importScripts. Bundled like this, it needs neither.
        "worker.js": bundle_javascript(
            "worker.js", banner="self.importScripts = undefined;", PYODIDE_INFO=pyodide_lock["info"]
        ),
        "pyodide.wasm": (NODE_MODULES / "pyodide/pyodide.asm.wasm").read_bytes(),
        "shell.json": encode_json(read_shell_sources()).encode(),
        "thumbnails.json": encode_json(thumbnails).encode(),
        **{f"{name}.json": encode_json(description).encode() for name, description in descriptions.items()},
        **build_python_bundles(),
    }


def _collect_runtimes() -> tuple[dict[str, bytes], dict[str, str]]:
    """Return the files of PyScript and MicroPython by path, and their paths by asset name.

    These files refer to each other by name, so the hash goes in the name of their directory.
    """
    pyscript_directory = NODE_MODULES / "@pyscript/core/dist"
    micropython_directory = NODE_MODULES / "@micropython/micropython-webassembly-pyscript"
    source_paths = {
        "pyscript.js": pyscript_directory / "core.js",
        "pyscript-main.js": next(pyscript_directory.glob("core-*.js")),
        "pyscript-error.js": next(pyscript_directory.glob("error-*.js")),  # loaded even when disabled
        "micropython.mjs": micropython_directory / "micropython.mjs",
        "micropython.wasm": micropython_directory / "micropython.wasm",
    }
    contents = {name: path.read_bytes() for name, path in source_paths.items()}
    content_hash = compute_digest(b"".join(contents.values()))
    asset_paths = {name: f"app/{content_hash}/{path.name}" for name, path in source_paths.items()}
    return {asset_paths[name]: content for name, content in contents.items()}, asset_paths


def _write_files(output_directory: Path, files: Mapping[str, bytes]) -> None:
    for relative_path, content in files.items():
        path = output_directory / relative_path
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


if __name__ == "__main__":
    try:
        build_site()
    except InputError as error:
        sys.exit(f"glassbead: {error}")
