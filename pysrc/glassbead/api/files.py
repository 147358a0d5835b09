"""Reads input files from disk and from standard input."""

import os
import sys
from pathlib import Path

from glassbead.errors import InputError
from glassbead.inputs.file import File
from glassbead.tasks.base import TaskInputs

Source = str | os.PathLike[str] | bytes | File


def is_file_source(source: object) -> bool:
    return isinstance(source, str | os.PathLike | bytes | File)


def get_input_paths(inputs: TaskInputs) -> dict[str, str | os.PathLike[str] | int]:
    """Return the path or descriptor of everything that a task reads, by description."""
    files = [file for input_files in inputs.files.values() for file in input_files if file.directory]
    paths = [os.path.join(file.directory, file.name) for file in files]
    return {"standard input": 0} | {f"the input {path}": path for path in paths}


def read_file(source: Source, max_megabytes: float = 1000) -> File:
    """Read a path, or standard input for "-". A file over `max_megabytes` is rejected without reading it."""
    if isinstance(source, File):
        return source
    if isinstance(source, bytes):
        return File("the input", source)
    if not isinstance(source, str | os.PathLike):
        hint = " Save the model first, with its save(PATH)." if hasattr(source, "save") else ""
        raise InputError(f"Give a file's path or its bytes, not {type(source).__name__}.{hint}")
    max_bytes = int(max_megabytes * 2**20)
    name = os.fspath(source)
    try:
        if name == "-":
            if sys.stdin is None:
                raise InputError("Standard input is closed. Give a file name instead of -.")
            name, data = "standard input", sys.stdin.buffer.read(max_bytes + 1)
        elif os.stat(name).st_size > max_bytes:
            raise _make_size_error(name, max_megabytes)
        else:
            with open(name, "rb") as stream:
                data = stream.read() if os.path.isfile(name) else stream.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name[:200]}: {error.strerror}. Check the file's path.") from error
    if len(data) > max_bytes:
        raise _make_size_error(name, max_megabytes)
    return File(Path(name).name, data, "" if source == "-" else str(Path(name).absolute().parent))


def refer_to_file(source: Source) -> File:
    """Return a file or a directory on disk without its data. Any other source is read."""
    if isinstance(source, str | os.PathLike) and (os.path.isfile(source) or os.path.isdir(source)):
        path = Path(os.path.abspath(source))
        return File(path.name, b"", str(path.parent))
    return read_file(source)


def _make_size_error(name: str, max_megabytes: float) -> InputError:
    return InputError(f"{name} is larger than the limit of {max_megabytes:,g} MB. Use a part of it.")
