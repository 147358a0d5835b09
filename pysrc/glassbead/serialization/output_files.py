"""Writes output files without destroying inputs, other outputs or files that glassbead did not write."""

import codecs
import csv
import io
import json
import os
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from glassbead.errors import InputError
from glassbead.serialization.archive import HEADER_NAME, MAX_UNPACKED_BYTES
from glassbead.serialization.registry import MODEL_LOADERS

MAX_HEADER_LINE_BYTES = 10_000_000

type FilePath = str | os.PathLike[str]


def has_content(path: FilePath) -> bool:
    """Return whether writing to `path` would lose data. An empty file, a pipe or a device has none."""
    return os.path.isfile(path) and os.path.getsize(path) > 0


def check_writable(path: FilePath) -> None:
    target = Path(path).resolve()
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        return
    if target.is_dir() or not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: give a file name in a directory that exists and is writable.")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"Cannot write {path}: the file is read-only. Choose another path.")


def check_distinct(path: FilePath, protected_paths: Mapping[str, FilePath | int]) -> None:
    """Raise InputError if `path` is one of `protected_paths`, which are paths or descriptors by description."""
    for description, protected_path in protected_paths.items():
        if _is_same_file(path, protected_path):
            raise InputError(f"Cannot write {path}: it is also {description}. Choose another path.")


def check_replaceable(path: FilePath, is_replaceable: bool, description: str) -> None:
    """Raise InputError for an existing file that is not an earlier output of the same `description`."""
    if not is_replaceable:
        raise InputError(
            f"{path} exists, and is not {description} that glassbead wrote. Choose another path, or "
            "replace it with --force (force=True in Python)."
        )


def is_model_file(path: FilePath) -> bool:
    return _read_archive_kind(path) in MODEL_LOADERS


def is_checkpoint_file(path: FilePath) -> bool:
    return _read_archive_kind(path) not in (None, *MODEL_LOADERS)


def is_data_table_file(path: FilePath, header: Sequence[str] | None = None) -> bool:
    """Return whether `path` is CSV as glassbead writes it, with the first and last column of `header`.

    glassbead writes a byte order mark and line feeds; spreadsheets write carriage returns too. The
    columns in between depend on the settings, so they are not compared.
    """
    with open(path, "rb") as stream:
        line = stream.readline(MAX_HEADER_LINE_BYTES)
    if not line.startswith(codecs.BOM_UTF8) or b"\r" in line:
        return False
    if header is None:
        return True
    names = next(csv.reader([line.decode("utf-8-sig", errors="replace")])) or [""]
    return all(names[index].lstrip("'") == header[index].lstrip("'") for index in (0, -1))


def write_file(path: FilePath, data: bytes) -> None:
    """Write `data` durably. A regular file is replaced atomically, and keeps its permissions."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as stream:
                stream.write(data)
        else:
            _replace_file(Path(path).resolve(), data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error


def _replace_file(target: Path, data: bytes) -> None:
    previous = target.stat() if target.exists() else None
    mode = stat.S_IMODE(previous.st_mode) if previous else 0o666
    temporary_path = target.with_name(f".glassbead-{os.urandom(6).hex()}.part")
    try:
        with open(temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
            stream.flush()
            if previous and os.name == "posix":
                with suppress(PermissionError):  # only root can keep another user's ownership
                    os.fchown(stream.fileno(), previous.st_uid, previous.st_gid)
                os.fchmod(stream.fileno(), mode)  # the umask applied to os.open
            os.fsync(stream.fileno())
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)
    with suppress(OSError):  # Windows and some network file systems cannot sync a directory
        descriptor = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _is_same_file(path: FilePath, other: FilePath | int) -> bool:
    try:
        status = os.stat(path)
        return stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.stat(other))
    except OSError:
        return not isinstance(other, int) and Path(path).resolve() == Path(other).resolve()


def _read_archive_kind(path: FilePath) -> str | None:
    """Return the kind of the archive at `path`, without reading its arrays; None if it is no archive."""
    import zipfile

    import numpy as np

    try:
        with zipfile.ZipFile(path) as zip_file, zip_file.open(f"{HEADER_NAME}.npy") as member:
            header = np.load(io.BytesIO(member.read(MAX_UNPACKED_BYTES)), allow_pickle=False)
        return str(json.loads(header.tobytes())["kind"])
    except Exception:  # zipfile, numpy and json each raise their own errors
        return None
