"""Fixtures for every test."""

import os
from contextlib import nullcontext
from pathlib import Path

import pytest

from glassbead.kernels.runtime import interpret_kernels


@pytest.fixture(scope="session")
def reference_data():
    """The directory of NIST sets and published tables, which are not part of the project."""
    directory = os.environ.get("GLASSBEAD_REFERENCE_DATA", "")
    if not directory or not Path(directory).is_dir():
        pytest.skip("GLASSBEAD_REFERENCE_DATA does not name the directory of reference data")
    return Path(directory)


@pytest.fixture(params=["compiled", "interpreted"])
def kernel_mode(request):
    """Run a test twice: with the compiled kernels, and with their source as plain Python."""
    with interpret_kernels() if request.param == "interpreted" else nullcontext():
        yield request.param
