"""Labelled embeddings with their thumbnails. In the page, a collection is the lab's file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np

from glassbead.encoders.images import DEFAULT_IMAGE_SIZE, EMBEDDING_WIDTH
from glassbead.encoders.registry import DINOV2_SMALL, get_encoder
from glassbead.engines.images.groups import merge_duplicate_groups
from glassbead.engines.supervised.base import Array
from glassbead.errors import InputError
from glassbead.models.images import read_array
from glassbead.serialization.archive import Archive

COLLECTION_KIND = "image-collection"
MAX_CLASS_COUNT = 200


@dataclass(eq=False, repr=False)
class ImageCollection:
    """It is treated as immutable. A class may have no image.

    Attributes:
        paths: The file of each image; "" for one from the camera or the drawing pad.
        thumbnails: A JPEG or PNG file for each image; empty bytes in the command.
        labels: Indices into `class_names`.
        groups: Within a class, the frames of a burst and near-duplicates have the same number.
        skipped_files: The path and the reason of each file that the last addition left out.
        is_example: Whether all of the images are the made-up ones.
    """

    class_names: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    thumbnails: list[bytes] = field(default_factory=list)
    embeddings: Array = field(default_factory=lambda: np.zeros((0, EMBEDDING_WIDTH), np.float32))
    labels: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    groups: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    skipped_files: list[tuple[str, str]] = field(default_factory=list)
    image_size: int = DEFAULT_IMAGE_SIZE
    is_example: bool = False

    def __len__(self) -> int:
        return len(self.labels)

    def count_images(self) -> Array:
        """Return the number of images in each class."""
        return np.bincount(self.labels, minlength=len(self.class_names))

    def select_rows(self, rows: Array) -> Self:
        return replace(
            self,
            paths=[self.paths[row] for row in rows],
            thumbnails=[self.thumbnails[row] for row in rows],
            embeddings=self.embeddings[rows],
            labels=self.labels[rows],
            groups=self.groups[rows],
        )

    def add_images(
        self,
        class_names: Sequence[str],
        paths: Sequence[str],
        thumbnails: Sequence[bytes],
        embeddings: Array,
        groups: Array | None = None,
    ) -> Self:
        """Return a copy with more images, one for each of `class_names`. `groups` number them from 0."""
        all_names = list(dict.fromkeys([*self.class_names, *class_names]))
        check_class_count(len(all_names))
        label_by_name = {name: label for label, name in enumerate(all_names)}
        new_labels = np.array([label_by_name[name] for name in class_names], np.int32)
        new_groups = (np.arange(len(paths)) if groups is None else groups) + self.groups.max(initial=-1) + 1
        result = replace(
            self,
            class_names=all_names,
            paths=[*self.paths, *paths],
            thumbnails=[*self.thumbnails, *thumbnails],
            # Rounded as when stored, so that a resumed run has the same numbers.
            embeddings=np.vstack([self.embeddings, embeddings.astype(np.float16)]),
            labels=np.concatenate([self.labels, new_labels]),
            groups=np.concatenate([self.groups, new_groups.astype(np.int32)]),
        )
        for label in np.unique(new_labels):
            rows = np.flatnonzero(result.labels == label)
            old_count = int(np.searchsorted(rows, len(self)))
            result.groups[rows] = merge_duplicate_groups(
                result.embeddings[rows], result.groups[rows], old_count
            )
        return result

    def to_archive(self) -> Archive:
        header = {
            "encoder": DINOV2_SMALL.name,
            "revision": DINOV2_SMALL.revision,
            "size": self.image_size,
            "classes": self.class_names,
            "paths": self.paths,
            "skipped": self.skipped_files,
            "example": self.is_example,
        }
        arrays = {
            "embeddings": self.embeddings.astype(np.float16),
            "labels": self.labels,
            "groups": self.groups,
            "thumbnail_sizes": np.array([*map(len, self.thumbnails)], np.int32),
            "thumbnails": np.frombuffer(b"".join(self.thumbnails), np.uint8),
        }
        return Archive(COLLECTION_KIND, header, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        header, arrays = archive.header, archive.arrays
        get_encoder(header["encoder"], header["revision"])
        class_names, paths = ([str(item) for item in header[key]] for key in ("classes", "paths"))
        check_class_count(len(class_names))
        labels, groups, sizes = (
            arrays[key].astype(np.int32) for key in ("labels", "groups", "thumbnail_sizes")
        )
        if not labels.shape == groups.shape == sizes.shape == (len(paths),):
            raise ValueError(f"labels, groups and thumbnail_sizes must have shape ({len(paths)},)")
        if ((labels < 0) | (labels >= len(class_names))).any():
            raise ValueError(f"labels must be from 0 to {len(class_names) - 1}")
        return cls(
            class_names=class_names,
            paths=paths,
            thumbnails=split_bytes(arrays["thumbnails"].tobytes(), sizes.tolist()),
            embeddings=read_array(archive, "embeddings", (len(paths), EMBEDDING_WIDTH)),
            labels=labels,
            groups=groups,
            skipped_files=[(str(path), str(reason)) for path, reason in header["skipped"]],
            image_size=int(header["size"]),
            is_example=bool(header["example"]),
        )


def check_class_count(class_count: int) -> None:
    if class_count > MAX_CLASS_COUNT:
        raise InputError(
            f"That makes {class_count:,} classes, over the limit of {MAX_CLASS_COUNT}. "
            "Use one directory for each class, and fewer of them."
        )


def split_bytes(data: bytes, sizes: Sequence[int]) -> list[bytes]:
    return [data[start:end] for start, end in pairwise(np.cumsum([0, *sizes]).tolist())]
