"""Packs the worker's Python, the shell's Python and the page's JavaScript into as few files as possible."""

import ast
import gzip
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path, PurePath

from glassbead.host.dependencies import CORE_BUNDLE, STDLIB_BUNDLE, build_prefix_map, find_bundle
from glassbead.site.vendor import (
    CACHE,
    CHECKOUT,
    NODE_MODULES,
    WHEELS,
    build_if_stale,
    compute_digest,
    run_program,
)

WEB_DIRECTORY = CHECKOUT / "web"
LIBRARY_DIRECTORY = CACHE / "libraries"
MIN_CACHED_BUNDLE_BYTES = 5_000_000  # Compressing a smaller bundle is too fast to be worth caching.
#: Parts of numpy that only its own tests use.
NUMPY_TEST_PATTERN = re.compile(r"/numpy/(conftest|_core/_\w+_tests|_core/_simd)\.")
#: These only attach docstrings, which the bundles omit. numpy imports them, so they are replaced by empty modules.
NUMPY_DOCSTRING_PATTERN = re.compile(r"/numpy/_core/_add_newdocs\w*\.pyc$")
INDENT_PATTERN = re.compile(r"(?m)^(?: {4})+")
ESBUILD_SCRIPT = (
    'process.stdout.write(require("esbuild").buildSync(JSON.parse(process.argv[1])).outputFiles[0].text)'
)


def build_python_bundles() -> dict[str, bytes]:
    """Return the worker's bundles by name. `glassbead.host.dependencies` assigns the modules to them."""
    cache_key = (CHECKOUT / "tools/precompile.py").read_bytes() + (
        NODE_MODULES / "pyodide/package.json"
    ).read_bytes()
    cache_key += " ".join(WHEELS).encode()
    build_if_stale(LIBRARY_DIRECTORY, cache_key, lambda: _run_precompiler("libraries", LIBRARY_DIRECTORY))
    prefix_map = build_prefix_map()
    files_by_bundle: dict[str, dict[str, bytes]] = defaultdict(dict)
    with tempfile.TemporaryDirectory(dir=CACHE) as temporary_name:
        output_directory = Path(temporary_name)
        _run_precompiler("glassbead", output_directory)
        core_modules = (output_directory / "core.txt").read_text().split()
        for root in (LIBRARY_DIRECTORY, output_directory):
            for path in filter(Path.is_file, sorted((root / "lib").rglob("*"))):
                relative_path = path.relative_to(root)
                if bundle_name := _select_bundle(relative_path, core_modules, prefix_map):
                    _add_file(files_by_bundle[bundle_name], f"/{relative_path.as_posix()}", path)
    bundle_names = sorted({CORE_BUNDLE, STDLIB_BUNDLE, *prefix_map.values()})
    return {name: _pack_bundle(files_by_bundle[name]) for name in bundle_names}


def _add_file(files: dict[str, bytes], worker_path: str, source_path: Path) -> None:
    if NUMPY_DOCSTRING_PATTERN.search(worker_path):
        files[worker_path.removesuffix("c")] = b""
    elif not NUMPY_TEST_PATTERN.search(worker_path):
        files[worker_path] = source_path.read_bytes()


def _run_precompiler(target: str, output_directory: Path) -> None:
    relative_directory = output_directory.relative_to(CHECKOUT).as_posix()
    run_program("node", "tools/pyodide.mjs", "tools/precompile.py", target, relative_directory)


def _select_bundle(
    path: PurePath, core_modules: Collection[str], prefix_map: Mapping[str, str]
) -> str | None:
    """Return the bundle of a file in lib/python3.x/, or None if the worker does not use it."""
    top_level_name, *package_parts = path.parts[2:]
    if top_level_name != "site-packages":
        return CORE_BUNDLE if top_level_name.removesuffix(".pyc") in core_modules else STDLIB_BUNDLE
    return find_bundle(
        ".".join(part for part in package_parts if part not in ("__pycache__", "_compiled")), prefix_map
    )


def _pack_bundle(files: dict[str, bytes]) -> bytes:
    """Return `files` in the format that web/worker.js reads. The browser inflates it while Pyodide boots."""
    index = json.dumps([[path, len(content)] for path, content in files.items()])
    uncompressed = b"".join([index.encode(), b"\n", *files.values()])
    cache_path = CACHE / "packed" / compute_digest(uncompressed)
    if cache_path.exists():
        return cache_path.read_bytes()
    compressed = gzip.compress(uncompressed, mtime=0)
    if len(uncompressed) > MIN_CACHED_BUNDLE_BYTES:
        cache_path.parent.mkdir(exist_ok=True)
        cache_path.write_bytes(compressed)
    return compressed


class _DocumentationRemover(ast.NodeTransformer):
    """Removes what MicroPython would parse and never use: docstrings, annotations and type-only blocks."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST:
        return ast.Pass() if ast.unparse(node.test) == "TYPE_CHECKING" else self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)


def read_shell_sources() -> dict[str, str]:
    """Return the code of each of the shell's modules by path, without documentation and indented by one space."""
    sources = {}
    for path in sorted((WEB_DIRECTORY / "shell").rglob("*.py")):
        tree = _DocumentationRemover().visit(ast.parse(path.read_bytes()))
        source = INDENT_PATTERN.sub(lambda indent: " " * (len(indent[0]) // 4), ast.unparse(tree))
        sources[path.relative_to(WEB_DIRECTORY).as_posix()] = source
    return sources


def bundle_javascript(
    file_name: str, as_module: bool = False, banner: str = "", **constants: object
) -> bytes:
    """Return a script in web/ with its imports, minified. Each global in `constants` is replaced by its value."""
    definitions = {name: json.dumps(value) for name, value in constants.items()}
    options = {
        "entryPoints": [f"web/{file_name}"],
        "bundle": True,
        "minify": True,
        "write": False,
        "format": "esm" if as_module else "iife",
        "external": ["node:*", "ws"],
        "banner": {"js": banner},
        "define": {"import.meta.url": '"file:///pyodide/"'} | definitions,
    }
    return run_program("node", "-e", ESBUILD_SCRIPT, json.dumps(options)).encode()
