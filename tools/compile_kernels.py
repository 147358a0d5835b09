"""Compile pysrc/glassbead/kernels: python tools/compile_kernels.py [--target NAME...] [MODULE...]

Pythran translates each module to C++ templates. A generated C function wraps each `@kernel`, and Zig
compiles and links the result, so no system compiler is needed. Each stage is cached by its input.
"""

import argparse
import ast
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from glassbead.kernels.runtime import LIBRARY_DIRECTORY, SOURCE_DIRECTORY, get_library_path

CACHE_DIRECTORY = Path(
    os.environ.get("GLASSBEAD_KERNEL_CACHE") or Path(__file__).parents[1] / "build/kernels"
)
ZIG = [sys.executable, "-m", "ziglang"]
# Without contraction to fused multiply-add, arithmetic gives the same bits on every target.
COMPILE_FLAGS = [
    "-std=c++17",
    "-O3",
    "-DNDEBUG",
    "-fPIC",
    "-fvisibility=hidden",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fwrapv",
    "-g0",
    "-w",
]
# Inlining every helper lets the compiler see that a kernel's arrays do not overlap.
INLINE_FLAGS = ["-mllvm", "-inline-threshold=10000"]
# LLVM does the other optimisations. Pythran's own are slow, and its range analysis confuses variables of the
# same name in different functions, which miscompiles them.
PYTHRAN_PASSES = [
    "-p",
    "pythran.optimizations.ConstantFolding",
    "-p",
    "pythran.transformations.FalsePolymorphism",
]
IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
TARGET_FLAGS = {
    "native": ["-mcpu=x86_64_v2" if IS_X86 else "-mcpu=baseline"],
    "wasm": ["-target", "wasm32-wasi", "-msimd128", "-mbulk-memory", "-mnontrapping-fptoint"],
    "macos": ["-target", "aarch64-macos"],
    "windows": ["-target", "x86_64-windows-gnu", "-mcpu=x86_64_v2"],
}
WASM_LINK_FLAGS = [
    "-shared",
    "--experimental-pic",
    "--strip-debug",
    "--gc-sections",
    "--unresolved-symbols=import-dynamic",
]
C_SCALAR_TYPES = {"int": "int32_t", "float": "double", "bool": "bool", "None": "void"}
C_ELEMENT_TYPES = {"float32": "float", "float64": "double"}
#: The C++ expression for each function of kernels/bits.py, which Pythran cannot translate.
INTRINSICS = {
    "count_bits": "__builtin_popcount(value)",
    "prefetch_byte": "__builtin_prefetch(data.data + offset), 0",
}
PREAMBLE = """#include <cstdint>
#include <pythonic/core.hpp>
#include <pythonic/types/pointer.hpp>
#ifdef _WIN32
#define KERNEL extern "C" __declspec(dllexport)
#else
#define KERNEL extern "C" __attribute__((visibility("default")))
#endif
"""


def parse_module(module_name: str) -> list[ast.stmt]:
    return ast.parse((SOURCE_DIRECTORY / f"{module_name}.py").read_text(encoding="utf-8")).body


def find_kernels(module_name: str) -> list[ast.FunctionDef]:
    functions = [node for node in parse_module(module_name) if isinstance(node, ast.FunctionDef)]
    return [function for function in functions if function.decorator_list]


def list_kernel_modules() -> list[str]:
    names = sorted(path.stem for path in SOURCE_DIRECTORY.glob("*.py"))
    return [name for name in names if name != "runtime" and find_kernels(name)]


class AnnotationRemover(ast.NodeTransformer):
    """Removes what only Python and mypy need: annotations, decorators and docstrings."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        node.decorator_list, node.returns = [], None
        for parameter in node.args.args:
            parameter.annotation = None
        if node.name in INTRINSICS:
            node.body = [ast.Return(ast.Constant(0))]  # gives the return type; see `insert_intrinsics`
        self.generic_visit(node)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt | None:
        return ast.copy_location(ast.Assign([node.target], node.value), node) if node.value else None

    def visit_TypeAlias(self, node: ast.TypeAlias) -> None:
        return None

    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


def collect_statements(module_name: str, visited: set[str]) -> list[ast.stmt]:
    """Return a module's statements, with the kernel modules that it imports inlined once."""
    visited.add(module_name)
    statements: list[ast.stmt] = []
    for node in parse_module(module_name):
        if not (isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("glassbead.")):
            statements.append(node)
        elif (imported_name := node.module.rpartition(".")[2]) not in visited:
            statements += collect_statements(imported_name, visited)
    return statements


def generate_wrapper(function: ast.FunctionDef) -> str:
    """Return the C function that calls a kernel's template with its raw pointers."""
    parameters, arguments = [], []
    for index, parameter in enumerate(function.args.args):
        assert parameter.annotation, f"{function.name}({parameter.arg}) has no annotation"
        annotation, name = ast.unparse(parameter.annotation), f"argument_{index}"
        if annotation in C_SCALAR_TYPES:
            parameters.append(f"{C_SCALAR_TYPES[annotation]} {name}")
            arguments.append(f"long({name})" if annotation == "int" else name)
        else:
            dtype = annotation.removesuffix("Array").lower()
            element_type = C_ELEMENT_TYPES.get(dtype, f"{dtype}_t")
            parameters.append(f"{element_type} *__restrict {name}")
            arguments.append(f"pythonic::types::pointer<{element_type}>{{{name}}}")
    assert function.returns, f"{function.name} has no return annotation"
    return_type = C_SCALAR_TYPES[ast.unparse(function.returns)]
    call = f"__pythran_kernels::{function.name}()({', '.join(arguments)})"
    return f"KERNEL {return_type} kernel_{function.name}({', '.join(parameters)}) {{ return ({return_type}){call}; }}"


def run_tool(command: Sequence[str | Path]) -> None:
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{(process.stdout + process.stderr)[:6000]}")


def build_cached(cache_key: str, build: Callable[[Path], Path]) -> Path:
    """Return the file for `cache_key`. If it is missing, `build` creates it in a temporary directory."""
    key = "\n".join([cache_key, version("pythran"), version("ziglang")])
    path = CACHE_DIRECTORY / hashlib.sha256(key.encode()).hexdigest()[:24]
    if not path.exists():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE_DIRECTORY) as directory:
            build(Path(directory)).replace(path)
    return path


def insert_intrinsics(templates: str) -> str:
    """Make each function of INTRINSICS in Pythran's output return its C++ expression."""
    for name, expression in INTRINSICS.items():
        templates, match_count = re.subn(
            rf"(\b{name}::operator\(\)\(.*\) const\s*\{{\s*return )0L;", rf"\g<1>{expression};", templates
        )
        assert match_count == templates.count(f"struct {name}\n"), f"{name} has an unexpected definition"
    return templates


def translate_module(module_name: str) -> str:
    """Return a kernel module as C++ source with C entry points."""
    module = ast.Module(collect_statements(module_name, {"runtime"}), [])
    python_source = ast.unparse(AnnotationRemover().visit(module))

    def run_pythran(directory: Path) -> Path:
        source_path, output_path = directory / "kernels.py", directory / "kernels.hpp"
        source_path.write_text(python_source, encoding="utf-8")
        run_tool([sys.executable, "-m", "pythran.run", *PYTHRAN_PASSES, "-e", source_path, "-o", output_path])
        return output_path

    templates = build_cached("\n".join([python_source, *PYTHRAN_PASSES]), run_pythran).read_text(
        encoding="utf-8"
    )
    return "\n".join(
        [PREAMBLE, insert_intrinsics(templates), *map(generate_wrapper, find_kernels(module_name))]
    )


def link_library(source: str, target: str) -> Path:
    pythran_spec = find_spec("pythran")
    assert pythran_spec and pythran_spec.origin
    include_directory = Path(pythran_spec.origin).parent
    target_flags = TARGET_FLAGS[target]

    def run_zig(directory: Path) -> Path:
        source_path, object_path, library_path = (
            directory / f"kernels.{suffix}" for suffix in ("cpp", "o", "so")
        )
        source_path.write_text(source, encoding="utf-8")
        run_tool(
            [
                *ZIG,
                "c++",
                *COMPILE_FLAGS,
                *INLINE_FLAGS,
                *target_flags,
                "-I",
                include_directory,
                "-c",
                source_path,
                "-o",
                object_path,
            ]
        )
        # Linking as C leaves out the C++ runtime, which kernels do not use.
        linker = ["wasm-ld", *WASM_LINK_FLAGS] if target == "wasm" else ["cc", "-shared", "-s", *target_flags]
        run_tool([*ZIG, *linker, object_path, "-o", library_path])
        return library_path

    return build_cached(
        "\n".join([source, *COMPILE_FLAGS, *INLINE_FLAGS, *target_flags, sys.platform]), run_zig
    )


def compile_module(module_name: str, targets: Sequence[str]) -> None:
    source = translate_module(module_name)
    for target in targets:
        library = link_library(source, target)
        if target not in ("native", "wasm"):
            continue
        destination = get_library_path(module_name, target)
        if not destination.exists() or destination.read_bytes() != library.read_bytes():
            for stale_path in LIBRARY_DIRECTORY.glob(f"{module_name}.*.{target}.so"):
                stale_path.unlink()
            shutil.copyfile(library, destination)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="by default, all of them")
    parser.add_argument(
        "--target",
        action="append",
        choices=TARGET_FLAGS,
        help="by default, native and wasm; the others are only linked, as a check",
    )
    options = parser.parse_args()
    targets = options.target or ["native", "wasm"]
    LIBRARY_DIRECTORY.mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.process_cpu_count()) as executor:
        list(
            executor.map(lambda name: compile_module(name, targets), options.modules or list_kernel_modules())
        )


if __name__ == "__main__":
    main()
