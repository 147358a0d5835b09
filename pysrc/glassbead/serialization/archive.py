"""The model file: an .npz of plain arrays, with a JSON header. Nothing is ever unpickled."""

import io
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.errors import InputError

if TYPE_CHECKING:
    import zipfile

    from numpy.typing import NDArray

LATEST_FORMAT_VERSION = 2
MAX_UNPACKED_BYTES = 1_000_000_000
HEADER_NAME = "header"


@dataclass(eq=False, repr=False)
class Archive:
    """A serialised model or checkpoint: its kind, JSON values and numeric arrays.

    `format_version` is the oldest format that can represent it, so that an older release refuses only what
    it would misread.
    """

    kind: str
    header: dict[str, Any]
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    format_version: int = 1


def pack_archive(archive: Archive) -> bytes:
    """Return the file's bytes. They are deterministic."""
    import zipfile

    header = json.dumps(
        {"format": archive.format_version, "kind": archive.kind, "model": archive.header}, default=_to_builtin
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zip_file:
        for name, array in {HEADER_NAME: np.frombuffer(header.encode(), np.uint8), **archive.arrays}.items():
            with zip_file.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
    return buffer.getvalue()


def unpack_archive(data: bytes, name: str = "The file") -> Archive:
    """Parse a file's bytes. Raise InputError if it is corrupt, oversized or of a newer format."""
    import zipfile

    with translate_load_errors(name):
        with zipfile.ZipFile(io.BytesIO(data)) as zip_file:
            members = zip_file.infolist()
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB."
                )
            arrays = {
                member.filename.removesuffix(".npy"): _read_array(zip_file, member) for member in members
            }
        header = json.loads(arrays.pop(HEADER_NAME).tobytes())
        if header["format"] > LATEST_FORMAT_VERSION:
            raise InputError(f"{name} was saved by a newer glassbead. Update glassbead to open it.")
        return Archive(str(header["kind"]), dict(header["model"]), arrays, int(header["format"]))


@contextmanager
def translate_load_errors(name: str) -> Iterator[None]:
    """Convert any exception to an InputError about the file: zipfile, numpy and json each raise their own."""
    try:
        yield
    except InputError, ImportError:
        raise
    except Exception as error:
        raise make_corrupt_file_error(name, str(error) if isinstance(error, ValueError) else "") from error


def make_corrupt_file_error(name: str, detail: str = "") -> InputError:
    detail = f" ({detail[:200]})" if detail else ""
    return InputError(f"{name} is damaged, or is not a glassbead model file{detail}. Save the model again.")


def _read_array(zip_file: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray[Any]:
    """Read one array, whose declared size must not exceed the size of its zip member."""
    with zip_file.open(member) as stream:
        np.lib.format.read_magic(stream)
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        if math.prod(shape) * dtype.itemsize > member.file_size:
            raise ValueError(f"{member.filename} has shape={shape}, but only {member.file_size} bytes")
        stream.seek(0)
        return np.lib.format.read_array(stream, allow_pickle=False)


def _to_builtin(value: Any) -> Any:
    return value.tolist()
