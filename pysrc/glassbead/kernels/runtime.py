"""The `kernel` decorator, which routes calls of a plain Python function to its compiled version.

A kernel is a function over flat arrays and scalars, in the subset of Python that Pythran compiles:

- It allocates nothing. The caller passes the outputs and the scratch arrays, which must not overlap.
- An array supports only `array[index]`, with an index from 0. Sizes are passed as arguments, and an
  array of several dimensions is indexed in row-major order.
- An `int` has 32 bits in WebAssembly and on Windows, and 64 elsewhere, so values must fit in 32.
- It can call its module's functions, the functions of `math`, and functions imported from other kernel modules.
- Compiled code has no bounds checks. The decorator checks each array's dtype, layout and size; the
  caller validates any array of indices that comes from a file.
- It releases the GIL. One call should return within about 50 ms, so that Pause stays responsive.
"""

import ctypes
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

type Float32Array = NDArray[np.float32]
type Float64Array = NDArray[np.float64]
type Int8Array = NDArray[np.int8]
type Int16Array = NDArray[np.int16]
type Int32Array = NDArray[np.int32]
type Int64Array = NDArray[np.int64]
type UInt8Array = NDArray[np.uint8]
type UInt16Array = NDArray[np.uint16]
type UInt32Array = NDArray[np.uint32]

SOURCE_DIRECTORY = Path(__file__).parent
LIBRARY_DIRECTORY = SOURCE_DIRECTORY / "_compiled"
SCALAR_TYPES: dict[Any, Any] = {int: ctypes.c_int32, bool: ctypes.c_bool, float: ctypes.c_double}
MAX_INT = 2**31 - 1
KERNEL_IMPORT_REGEX = rb"\nfrom glassbead\.kernels\.(?!runtime\b)(\w+) import"

_use_interpreter = False


def compute_source_checksum(module_name: str) -> int:
    """Return a checksum of a kernel module and of the kernel modules that it imports."""
    source = (SOURCE_DIRECTORY / f"{module_name}.py").read_bytes()
    checksum = 0
    for imported_name in re.findall(KERNEL_IMPORT_REGEX, source):
        checksum = zlib.crc32(compute_source_checksum(imported_name.decode()).to_bytes(4), checksum)
    return zlib.crc32(source, checksum)


def get_library_path(module_name: str, target: str) -> Path:
    """Return the library of a kernel module. Its name has the sources' checksum, so it is never stale."""
    return LIBRARY_DIRECTORY / f"{module_name}.{compute_source_checksum(module_name):08x}.{target}.so"


def get_element_type(annotation: Any) -> np.dtype[Any]:
    """Return the dtype that one of the array aliases names."""
    dtype_name: str = annotation.__name__.removesuffix("Array").lower()
    return np.dtype(dtype_name)


@contextmanager
def interpret_kernels() -> Iterator[None]:
    """Run every kernel as plain Python inside the block, with bounds checks, for tests and debugging."""
    global _use_interpreter
    previous, _use_interpreter = _use_interpreter, True
    try:
        yield
    finally:
        _use_interpreter = previous


def call_interpreted(function: Any, *arguments: Any) -> Any:
    """Run a kernel as plain Python. Any indexable object can then take the place of an array."""
    return function.__wrapped__(*map(_to_indexable, arguments))


def _to_indexable(value: Any) -> Any:
    """A memoryview yields built-in numbers, and raises on an index or a value that is out of range."""
    return memoryview(value.reshape(-1)) if isinstance(value, np.ndarray) else value


def kernel[F: Callable[..., Any]](**min_sizes: str) -> Callable[[F], F]:
    """Mark a function as an entry point of its module's compiled library.

    Args:
        min_sizes: For each array parameter, its minimum size as an expression of the parameters.
            An array's name stands for the array, so `offsets[row_count]` is allowed.
    """

    def decorate(function: F) -> F:
        binding = KernelBinding(function, min_sizes)

        @wraps(function)
        def call_kernel(*arguments: Any, **keywords: Any) -> Any:
            return binding.call(arguments, keywords)

        return call_kernel  # type: ignore[return-value]

    return decorate


class KernelBinding:
    """Validates the arguments of one kernel, and passes them to the compiled or the plain function."""

    def __init__(self, function: Callable[..., Any], min_sizes: dict[str, str]) -> None:
        self.function = function
        self.min_sizes = min_sizes
        self.annotations = dict(function.__annotations__)
        self.return_type = self.annotations.pop("return")
        self.names = list(self.annotations)
        self.arrays = [
            (index, name, get_element_type(annotation))
            for index, (name, annotation) in enumerate(self.annotations.items())
            if annotation not in SCALAR_TYPES
        ]
        self.integer_indices = [
            index for index, name in enumerate(self.names) if self.annotations[name] is int
        ]

    def call(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if keywords or len(arguments) != len(self.names):
            import inspect

            arguments = inspect.signature(self.function).bind(*arguments, **keywords).args
        values = list(arguments)
        for index in self.integer_indices:
            values[index] = value = int(values[index])
            if not -MAX_INT <= value <= MAX_INT:
                raise OverflowError(f"{self.names[index]}={value} does not fit in 32 bits")
        min_sizes = self._compute_min_sizes(*values)
        for (index, name, dtype), min_size in zip(self.arrays, min_sizes, strict=True):
            array = arguments[index]
            flags = array.flags
            if array.dtype != dtype or not flags.c_contiguous:
                raise TypeError(
                    f"{name} must be a contiguous {dtype} array; got {array.dtype}, strides={array.strides}"
                )
            if not min_size <= array.size <= MAX_INT:
                raise ValueError(f"{name} has size={array.size}; expected {self.min_sizes[name]}={min_size}")
            if _use_interpreter:
                values[index] = _to_indexable(array)
            elif flags.writeable and array.size:
                values[index] = ctypes.addressof(
                    ctypes.c_char.from_buffer(array)
                )  # faster than the line below
            else:
                values[index] = array.ctypes.data
        return (self.function if _use_interpreter else self._compiled_function)(*values)

    @cached_property
    def _compute_min_sizes(self) -> Callable[..., list[int]]:
        expressions = ", ".join(self.min_sizes[name] for _, name, _ in self.arrays)
        source = f"lambda {', '.join(self.names)}: [{expressions}]"
        compute: Callable[..., list[int]] = eval(source, self.function.__globals__)
        return compute

    @cached_property
    def _compiled_function(self) -> Any:
        library = _load_library(self.function.__module__.rpartition(".")[2])
        function = getattr(library, f"kernel_{self.function.__name__}")
        function.argtypes = [
            SCALAR_TYPES.get(annotation, ctypes.c_void_p) for annotation in self.annotations.values()
        ]
        function.restype = SCALAR_TYPES.get(self.return_type)
        return function


@cache
def _load_library(module_name: str) -> ctypes.CDLL:
    path = get_library_path(module_name, "wasm" if sys.platform == "emscripten" else "native")
    if not path.exists():
        raise RuntimeError(
            f"The kernels in {module_name}.py are not compiled. Run `make kernels` in the checkout."
        )
    return ctypes.CDLL(str(path))
