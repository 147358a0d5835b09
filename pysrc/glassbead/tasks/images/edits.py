"""The page's edits of a collection. Each returns a new collection."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from glassbead.encoders.images import EMBEDDING_WIDTH
from glassbead.engines.supervised.base import Array
from glassbead.errors import InputError
from glassbead.inputs.images import derive_class_names, describe_unreadable_file
from glassbead.tasks.images.collection import ImageCollection, check_class_count, split_bytes
from glassbead.tasks.images.embedding import NO_CLASS_REASON

MAX_PAGE_IMAGE_COUNT = 10_000
MAX_NAME_LENGTH = 100
INITIAL_CLASS_COUNT = 3
DEFAULT_NAME = re.compile(r"Class \d+")


class Batch(NamedTuple):
    paths: list[str]
    thumbnails: list[bytes]
    embeddings: Array
    unreadable_paths: list[str]


def unpack_batch(blobs: Sequence[bytes]) -> Batch:
    """Parse what `packBatch` in web/image-input.js returns."""
    manifest = json.loads(blobs[0])
    return Batch(
        manifest["paths"],
        split_bytes(blobs[2], manifest["thumbnail_sizes"]),
        np.frombuffer(blobs[1], np.float32).reshape(-1, EMBEDDING_WIDTH),
        manifest["unreadable_paths"],
    )


def apply_edit(
    collection: ImageCollection, edit: Mapping[str, Any], blobs: Sequence[bytes], selected_rows: Array
) -> ImageCollection:
    """Apply `edit`, whose "type" names the operation. "move" and "delete" act on `selected_rows`."""
    collection = replace(collection, skipped_files=[])
    label = edit.get("class_index")
    if label is not None and not 0 <= label < len(collection.class_names):
        raise InputError("That class no longer exists. Choose another one.")
    match edit["type"]:
        case "clear":
            return ImageCollection([f"Class {index + 1}" for index in range(INITIAL_CLASS_COUNT)])
        case "add":
            return _add_batch(collection, unpack_batch(blobs), label, bool(edit.get("is_burst")))
        case "add_class":
            check_class_count(len(collection.class_names) + 1)
            return replace(collection, class_names=[*collection.class_names, _generate_name(collection)])
        case "rename":
            return _rename_class(collection, edit["class_index"], edit["name"])
        case "delete_class":
            return _delete_class(collection, edit["class_index"])
        case "delete":
            return _delete_rows(collection, selected_rows)
        case "move":
            moved = collection.select_rows(selected_rows)
            names = [collection.class_names[edit["class_index"]]] * len(moved)
            groups = np.unique(moved.groups, return_inverse=True)[1]
            remaining = _delete_rows(collection, selected_rows)
            return remaining.add_images(names, moved.paths, moved.thumbnails, moved.embeddings, groups)
    raise ValueError(f"unknown edit type {edit['type']!r}")


def _generate_name(collection: ImageCollection) -> str:
    names = (f"Class {number}" for number in count(len(collection.class_names) + 1))
    return next(name for name in names if name not in collection.class_names)


def _delete_rows(collection: ImageCollection, rows: Array) -> ImageCollection:
    return collection.select_rows(np.delete(np.arange(len(collection)), rows))


def _delete_class(collection: ImageCollection, label: int) -> ImageCollection:
    remaining = _delete_rows(collection, np.flatnonzero(collection.labels == label))
    names = [name for index, name in enumerate(collection.class_names) if index != label]
    return replace(remaining, class_names=names, labels=remaining.labels - (remaining.labels > label))


def _rename_class(collection: ImageCollection, label: int, name: str) -> ImageCollection:
    names, name = list(collection.class_names), name.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(
            f"The class is still called {names[label]}: a name needs 1 to {MAX_NAME_LENGTH} characters."
        )
    if name in names and name != names[label]:
        raise InputError(
            f"Another class is called {name}, so this one is still {names[label]}. Choose another name."
        )
    names[label] = name
    return replace(collection, class_names=names)


def _add_batch(
    collection: ImageCollection, batch: Batch, label: int | None, is_burst: bool
) -> ImageCollection:
    """Add `batch` to the class at `label`; or, if that is None, to the classes that its paths name."""
    skipped_files = [(path, describe_unreadable_file(path)) for path in batch.unreadable_paths]
    if not batch.paths:
        if not skipped_files:
            raise InputError("No images were found there. Choose JPEG, PNG, WebP or GIF files.")
        return replace(collection, skipped_files=skipped_files)
    if label is not None:
        names = [collection.class_names[label]] * len(batch.paths)
    else:
        collection = ImageCollection() if collection.is_example else _delete_unused_classes(collection)
        names = derive_class_names(batch.paths)
        if not any(names):
            names = [_generate_name(collection)] * len(names)
    rows = [row for row, name in enumerate(names) if name]
    skipped_files += [
        (path, NO_CLASS_REASON) for path, name in zip(batch.paths, names, strict=True) if not name
    ]
    capacity = MAX_PAGE_IMAGE_COUNT - len(collection)
    limit_reason = f"over the page's limit of {MAX_PAGE_IMAGE_COUNT:,} images"
    skipped_files += [(batch.paths[row] or "an image", limit_reason) for row in rows[capacity:]]
    rows = rows[:capacity]
    result = collection.add_images(
        [names[row] for row in rows],
        [batch.paths[row] for row in rows],
        [batch.thumbnails[row] for row in rows],
        batch.embeddings[rows],
        np.zeros(len(rows), np.int32) if is_burst else None,
    )
    return replace(result, skipped_files=skipped_files, is_example=False)


def _delete_unused_classes(collection: ImageCollection) -> ImageCollection:
    """Delete the classes that have neither an image nor a name of the user's."""
    for label in np.flatnonzero(collection.count_images() == 0)[::-1].tolist():
        if DEFAULT_NAME.fullmatch(collection.class_names[label]):
            collection = _delete_class(collection, label)
    return collection
