"""The galleries of Images: the classes, the nearest examples, and the images that may be mislabelled."""

from collections.abc import Sequence

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.mlp import matmul
from glassbead.formatting import format_count, truncate_text
from glassbead.tasks.images.collection import ImageCollection
from glassbead.views.images import Gallery, GalleryButton, GalleryImage
from glassbead.views.marks import get_series_colour

NEIGHBOUR_COUNT = 4
MAX_PAGE_SIZE, MAX_TOTAL_THUMBNAILS = 18, 240


def create_image(
    collection: ImageCollection, row: int, caption: str = "", is_selected: bool = False
) -> GalleryImage:
    alt = collection.paths[row] or f"Image {row + 1}, of {collection.class_names[collection.labels[row]]}"
    return GalleryImage(collection.thumbnails[row], alt, caption, f"select:{row}", is_selected)


def build_class_gallery(
    collection: ImageCollection, label: int, page_index: int, selected_row: int | None
) -> Gallery:
    """Return one page of a class's images, the newest first. `page_index` wraps around."""
    name, rows = collection.class_names[label], np.flatnonzero(collection.labels == label)[::-1].tolist()
    page_size = min(MAX_PAGE_SIZE, max(2, MAX_TOTAL_THUMBNAILS // len(collection.class_names)))
    page_count = max(1, -(-len(rows) // page_size))
    page_index %= page_count
    question = f"Delete {name} and its {format_count(len(rows), 'image')}?" if rows else ""
    buttons = [
        GalleryButton("Delete class", edit={"type": "delete_class", "class_index": label}, question=question)
    ]
    note = format_count(len(rows), "image")
    if page_count > 1:
        note += f", page {page_index + 1} of {page_count}"
        buttons.append(GalleryButton("Next page", action=f"page:{label}"))
    page_rows = rows[page_index * page_size :][:page_size]
    images = [create_image(collection, row, is_selected=row == selected_row) for row in page_rows]
    return Gallery(images, note, buttons, label, get_series_colour(label), title=name, span=4)


def build_neighbour_gallery(collection: ImageCollection, query: Array, excluded_row: int | None) -> Gallery:
    similarities = matmul(collection.embeddings, query[:, None])[:, 0]
    rows = [row for row in np.argsort(-similarities)[: NEIGHBOUR_COUNT + 1].tolist() if row != excluded_row]
    images = [
        create_image(collection, row, truncate_text(collection.class_names[collection.labels[row]], 18))
        for row in rows[:NEIGHBOUR_COUNT]
    ]
    return Gallery(images, title="Nearest examples")


def build_selection_gallery(collection: ImageCollection, row: int, group_size: int) -> Gallery:
    """Return the selected image, with the buttons that delete it or move it to another class."""
    label = collection.labels[row]
    buttons = [GalleryButton("Delete image", edit={"type": "delete"})]
    if group_size > 1:
        edit = {"type": "delete", "whole_group": True}
        buttons.append(GalleryButton(f"Delete its burst of {group_size}", edit=edit))
    buttons += [
        GalleryButton(f"Move to {truncate_text(name)}", edit={"type": "move", "class_index": index})
        for index, name in enumerate(collection.class_names)
        if index != label
    ]
    buttons.append(GalleryButton("Close", action=f"select:{row}"))
    title = f"Selected, in {collection.class_names[label]}"
    return Gallery(
        [create_image(collection, row)], collection.paths[row], buttons, scrolls_into_view=True, title=title
    )


def build_suspect_gallery(collection: ImageCollection, suspects: Sequence[tuple[int, str]]) -> Gallery:
    images = [
        create_image(
            collection, row, f"in {collection.class_names[collection.labels[row]]}, looks like {name}"
        )
        for row, name in suspects
    ]
    note = "Click one to move or delete it." if images else "The model agrees with every label."
    return Gallery(images, note, title="Likeliest to be mislabelled")
