"""The checks that stand between Python and compiled code, which has no bounds checks."""

from importlib import import_module

import numpy as np
import pytest

from glassbead.kernels import runtime
from glassbead.kernels.mlp import multiply_matrices


def multiply(left=None, row_count=2):
    left = np.ones((2, 3), np.float32) if left is None else left
    result = np.zeros(8, np.float32)
    multiply_matrices(left, np.ones(12, np.float32), result, row_count, 3, 4, is_left_transposed=False)
    return result


def test_read_only_array_is_accepted(kernel_mode):
    assert multiply(np.frombuffer(np.ones(6, np.float32).tobytes(), np.float32)).tolist() == [3] * 8


@pytest.mark.parametrize(
    ("arguments", "error_type", "message"),
    [
        ({"left": np.ones(6)}, TypeError, "left must be a contiguous float32 array; got float64"),
        ({"left": np.ones(12, np.float32)[::2]}, TypeError, "contiguous"),
        ({"left": np.ones(5, np.float32)}, ValueError, "left has size=5"),
        ({"row_count": 3}, ValueError, "left has size=6"),
        ({"row_count": 2**31}, OverflowError, "row_count=2147483648"),
    ],
)
def test_invalid_argument_is_rejected(arguments, error_type, message):
    with pytest.raises(error_type, match=message):
        multiply(**arguments)


def test_every_kernel_module_has_a_library():
    names = [path.stem for path in runtime.SOURCE_DIRECTORY.glob("*.py") if "\n@kernel(" in path.read_text()]
    assert len(names) >= 4
    for name in names:
        module = import_module(f"glassbead.kernels.{name}")
        library = runtime._load_library(name)
        for function in vars(module).values():
            if hasattr(function, "__wrapped__") and function.__module__ == module.__name__:
                assert hasattr(library, f"kernel_{function.__name__}")


def test_library_path_depends_on_imported_kernel_modules(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "SOURCE_DIRECTORY", tmp_path)
    (tmp_path / "outer.py").write_text("\nfrom glassbead.kernels.inner import SIZE\n")
    paths = set()
    for size in (1, 2):
        (tmp_path / "inner.py").write_text(f"SIZE = {size}\n")
        paths.add(runtime.get_library_path("outer", "native"))
    assert len(paths) == 2
