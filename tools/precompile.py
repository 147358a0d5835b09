"""Compile the worker's Python to bytecode, which halves its start-up time. This script runs in Pyodide.

precompile.py libraries DIRECTORY   the standard library and the packages, without sources or docstrings
precompile.py glassbead DIRECTORY   glassbead, and core.txt, which lists the standard modules that it needs
"""

import importlib
import importlib.util
import marshal
import re
import sys
import zipfile
from contextlib import suppress
from pathlib import Path, PurePath

STDLIB_PATH = PurePath("lib/python3.14")
SITE_PACKAGES_PATH = STDLIB_PATH / "site-packages"
EXCLUDED_LIBRARY_DIRECTORIES = {
    *("tests", "testing", "f2py", "distutils", "_pyinstaller"),
    *("_examples", "include", "_pyrepl", "__pycache__"),
}
EXCLUDED_GLASSBEAD_NAMES = {
    *("api", "cli", "site", "_site", "terminal.py", "__main__.py", "__pycache__"),
    "protocol.py",  # holds only types
}
#: The packages whose sources are shipped, for "Show the code".
SOURCE_PACKAGES = {"kernels", "engines", "model_selection"}
#: Packages that are installed together with the whole standard library.
ON_DEMAND_MODULES = {"chardet"}
NATIVE_ONLY_MODULES = {"subprocess", "narwhals", "multiprocessing", "onnxruntime", "PIL", "distributed"}
#: Modules that are imported by name or by a library, so that IMPORT_PATTERN may not find them.
INDIRECT_IMPORTS = {
    "numpy.random",
    "numpy.ma",
    "snowballstemmer",
    "python_calamine",
    "_ast_unparse",  # annotationlib, to format a forward reference
}
IMPORT_PATTERN = re.compile(r"(?m)^ *(?:from|import) (\w[\w.]*)")


def compile_bytecode(source: bytes, path: PurePath, optimisation_level: int) -> bytes:
    """Return an unchecked .pyc file (PEP 552), which is never compared with its source."""
    code = compile(source, f"/{path}", "exec", dont_inherit=True, optimize=optimisation_level)
    return importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8) + marshal.dumps(code)


def write_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def compile_libraries(output_directory: Path) -> None:
    with zipfile.ZipFile("/lib/python314.zip") as archive:
        files = {
            STDLIB_PATH / name: archive.read(name) for name in archive.namelist() if name.endswith(".py")
        }
    wheel_directory = Path("build/wasm")
    for source_path in wheel_directory.rglob("*"):
        if source_path.suffix in (".py", ".so") or source_path.match("chardet/models/*.bin"):
            files[SITE_PACKAGES_PATH / source_path.relative_to(wheel_directory)] = source_path.read_bytes()
    for path, content in files.items():
        if not EXCLUDED_LIBRARY_DIRECTORIES.isdisjoint(path.parts):
            continue
        if path.suffix == ".py":
            write_file(output_directory / f"{path}c", compile_bytecode(content, path, 2))
        else:
            write_file(output_directory / path, content)


def compile_glassbead(output_directory: Path) -> None:
    imported_modules = set(INDIRECT_IMPORTS)
    for source_path in Path("pysrc/glassbead").rglob("*.*"):
        if not EXCLUDED_GLASSBEAD_NAMES.isdisjoint(source_path.parts) or source_path.name.endswith(
            ".native.so"
        ):
            continue
        path = SITE_PACKAGES_PATH / source_path.relative_to("pysrc")
        content = source_path.read_bytes()
        if path.suffix != ".py" or "templates" in path.parts:
            write_file(output_directory / path, content)
            continue
        bytecode_path = f"{path}c"
        if not SOURCE_PACKAGES.isdisjoint(path.parts):
            write_file(output_directory / path, content)
            bytecode_path = importlib.util.cache_from_source(str(path))
        # Docstrings stay: a dataclass without one generates it at import, which is slow.
        write_file(output_directory / bytecode_path, compile_bytecode(content, path, 0))
        imported_modules.update(IMPORT_PATTERN.findall(content.decode()))
    (output_directory / "core.txt").write_text("\n".join(list_transitive_imports(imported_modules)))


def list_transitive_imports(module_names: set[str]) -> list[str]:
    """Import the libraries in `module_names`, and return the top-level name of every loaded module."""
    for module_name in module_names - NATIVE_ONLY_MODULES - ON_DEMAND_MODULES:
        if not module_name.startswith("glassbead"):
            with suppress(ImportError):  # IMPORT_PATTERN also matches lines of docstrings.
                importlib.import_module(module_name)
    return sorted({module_name.partition(".")[0] for module_name in sys.modules})


{"libraries": compile_libraries, "glassbead": compile_glassbead}[sys.argv[1]](Path(sys.argv[2]))
