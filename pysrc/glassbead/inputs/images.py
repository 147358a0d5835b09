"""Finds image files, derives their classes from their paths, and decodes them with Pillow.

The page uses only the functions on paths, since the browser decodes its images.
"""

import io
import os
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from glassbead.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

IMAGE_EXTENSIONS = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".avif", ".jfif")
HEIC_EXTENSIONS = (".heic", ".heif")
PILLOW_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "AVIF")
HIDDEN_PATH = re.compile(r"(^|/)(\.[^/.]|__MACOSX/|Thumbs\.db$|desktop\.ini$)")
SPLIT_NAMES = ("train", "training", "test", "testing", "val", "valid", "validation")
MAX_FILE_COUNT = 200_000
MAX_FILE_BYTES = 200_000_000
DRAFT_SCALE = 4  # A JPEG file is decoded at no less than this multiple of the target size.


class ImageFile(NamedTuple):
    """`path` has forward slashes. `source` is what `decode_image` takes."""

    path: str
    source: Any


class UnreadableImageError(InputError):
    """The message is the reason alone, without the file's name."""


def list_image_files(source: Path | bytes, name: str, stack: ExitStack) -> list[ImageFile]:
    """Return the files of a directory or a zip file to any depth, or else `source` itself.

    Hidden files are left out. Each path starts with `name`. A zip file stays open until `stack` is closed.
    """
    if isinstance(source, Path) and source.is_dir():
        members = _walk_directory(source)
    elif name.lower().endswith(".zip") or (isinstance(source, bytes) and source.startswith(b"PK")):
        members = _list_zip_members(source, name, stack)
    else:
        return [ImageFile(name, source)]
    files = []
    for member in members:
        if not HIDDEN_PATH.search(member.path):
            files.append(ImageFile(f"{name.rstrip('/')}/{member.path}", member.source))
        if len(files) > MAX_FILE_COUNT:
            raise InputError(f"{name} has more files than the limit of {MAX_FILE_COUNT:,}. Use a part of it.")
    return sorted(files, key=lambda file: file.path)


def _walk_directory(root: Path) -> Iterator[ImageFile]:
    def raise_error(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.")

    visited_directories = {root.resolve()}
    for directory, subdirectories, file_names in os.walk(root, onerror=raise_error, followlinks=True):
        for name in sorted(subdirectories):
            target = Path(directory, name).resolve()
            if name.startswith(".") or target in visited_directories:  # Symbolic links may form a cycle.
                subdirectories.remove(name)
            visited_directories.add(target)
        for name in file_names:
            path = Path(directory, name)
            yield ImageFile(path.relative_to(root).as_posix(), path)


def _list_zip_members(source: Path | bytes, name: str, stack: ExitStack) -> Iterator[ImageFile]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except Exception as error:
        raise InputError(f"{name} is damaged, or is not a zip file. Create it again.") from error
    stack.enter_context(archive)
    for member in archive.infolist():
        if not member.is_dir():
            yield ImageFile(member.filename.replace("\\", "/"), partial(_read_zip_member, archive, member))


def _read_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise UnreadableImageError("protected by a password")
    if member.file_size > MAX_FILE_BYTES:
        raise UnreadableImageError(f"over the limit of {MAX_FILE_BYTES // 10**6} MB")
    return archive.read(member)


def has_image_extension(path: str) -> bool:
    return path.lower().endswith(IMAGE_EXTENSIONS)


def derive_class_names(paths: Sequence[str]) -> list[str]:
    """Return each file's class: its first directory below those that all images share; "" if it has none.

    Directories such as train/ and test/ are passed over. If all images are in one directory, it is the class.
    """
    directories = [PurePosixPath(path).parts[:-1] for path in paths]
    image_directories = {
        parts for parts, path in zip(directories, paths, strict=True) if has_image_extension(path)
    } or set(directories)
    depth = len(os.path.commonprefix(list(image_directories)))  # noqa: RUF071 (the items are tuples)
    if len(image_directories) == 1:
        depth = max(depth - 1, 0)
    names = []
    for parts in directories:
        first, second, *_ = (*parts[depth:], "", "")
        names.append(second if second and first.lower() in SPLIT_NAMES else first)
    return names


def describe_unreadable_file(path: str) -> str:
    """Return the likely reason that a decoder rejected the file at `path`."""
    if path.lower().endswith(HEIC_EXTENSIONS):
        return "HEIC is not supported; convert it to JPEG"
    if path.lower().endswith(".zip"):
        return "a damaged or nested zip file"
    return "damaged, or too large" if has_image_extension(path) else "not a JPEG, PNG, WebP or GIF image"


def decode_image(file: ImageFile, size: int) -> NDArray[np.uint8]:
    """Return an image upright, on white, and squashed to RGB pixels of shape (size, size, 3).

    `file.source` is a path, bytes, a function that returns bytes, a Pillow image or a uint8 array.
    """
    from PIL import Image, ImageOps

    try:
        with ExitStack() as stack, warnings.catch_warnings(action="ignore"):
            image = file.source() if callable(file.source) else file.source
            if isinstance(image, np.ndarray):
                image = Image.fromarray(image)
            elif isinstance(image, bytes | Path):
                if isinstance(image, Path) and not image.is_file():  # Opening a pipe would block.
                    raise UnreadableImageError("missing, or not a regular file")
                stream = io.BytesIO(image) if isinstance(image, bytes) else image
                image = stack.enter_context(Image.open(stream, formats=PILLOW_FORMATS))
                image.draft(None, (DRAFT_SCALE * size, DRAFT_SCALE * size))
            image = ImageOps.exif_transpose(image)
            if image.mode.startswith("I;16"):  # Pillow's conversion would clip, not scale.
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            image = image.convert("RGBA").resize((size, size), Image.Resampling.BICUBIC)
    except UnreadableImageError, MemoryError:
        raise
    except PermissionError as error:
        raise UnreadableImageError("permission denied") from error
    except Exception as error:  # Each decoder raises its own exception types.
        raise UnreadableImageError(describe_unreadable_file(file.path)) from error
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB"))


def wrap_image(source: Any, name: str = "the image") -> ImageFile:
    """Return what a Python caller passed as an ImageFile."""
    if isinstance(source, str | os.PathLike):
        return ImageFile(Path(source).as_posix(), Path(source))
    return ImageFile(name, source)
