"""Presents Images: the capture panel with its live prediction, the map, and the classes."""

import binascii
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glassbead.encoders.images import describe_missing_packages
from glassbead.engines.supervised.base import Array
from glassbead.export.images import build_files, pack_files
from glassbead.formatting import format_count
from glassbead.inputs.file import File
from glassbead.labs.base import Event, Presenter
from glassbead.labs.images import galleries, report
from glassbead.labs.images.charts import MAP_ID, EmbeddingMap
from glassbead.models.base import ExportLanguage
from glassbead.models.images import ImageModel
from glassbead.serialization.archive import pack_archive
from glassbead.tasks.images.edits import apply_edit
from glassbead.tasks.images.task import ImageTask
from glassbead.views import BarList, Frame, Group, Paragraph, Span, View
from glassbead.views.images import Gallery, GalleryButton, ImageCapture
from glassbead.views.marks import get_series_colour

METHOD_SUMMARY = (
    "a weighted sum of each image's embedding, which the pretrained DINOv2 encoder computes",
    "how little probability the right classes get, plus a penalty on large weights",
    "gradient descent, with L-BFGS. The encoder stays as it is",
)
EXAMPLE_DESCRIPTION = (
    "These made-up drawings sit near those that the encoder finds similar, and the model learns the boundaries "
    "between them. Draw a shape of your own, or press Camera to teach it three things that you have at hand."
)
DESCRIPTION = (
    "Fill two or more classes, and the model retrains at every change. Vary the angle, distance and background, "
    "so that only the subject tells the classes apart."
)
MAX_BAR_COUNT = 6
CLEAR_EDIT = {"type": "clear"}


class ImagePresenter(Presenter[ImageTask]):
    autorun = True

    def __init__(self, task: ImageTask) -> None:
        super().__init__(task)
        # The example shows the boundary move. A user's edit must give its model within a second.
        self.steps_per_second = 40.0 if task.collection.is_example else 120.0
        self._map: EmbeddingMap | None = None
        self._query: Array | None = None
        self._selected_row: int | None = None
        self._page_indices: dict[int, int] = {}
        self._class_views: list[View] = []
        self._details: list[View] = []

    def render_frame(self) -> Frame:
        task, collection = self.task, self.task.collection
        model = task.get_model()
        query = self._query if self._selected_row is None else collection.embeddings[self._selected_row]
        capture = ImageCapture(collection.class_names, CLEAR_EDIT if collection.is_example else None)
        map_view: View = Paragraph("The map appears when two classes have images.", tone="quiet", span=7)
        if task.plan:
            self._map = self._map or EmbeddingMap(task.plan)
            map_view = self._map.build_scene(model, query)
        self._class_views = self._class_views or self._build_class_views()
        if not (model and task.done):
            self._details = []
        elif not self._details:  # The camera requests a frame for each of its own.
            self._details = [galleries.build_suspect_gallery(collection, task.find_suspect_rows())]
        return Frame(
            EXAMPLE_DESCRIPTION if collection.is_example else DESCRIPTION,
            METHOD_SUMMARY,
            [
                Group([capture, *self._build_query_views(model, query)], span=5),
                map_view,
                Group(self._class_views),
                *report.build_skipped_views(task),
            ],
            report.build_result_views(task),
            self._details,
            status=format_count(len(collection), "image"),
        )

    def build_report(self) -> list[View]:
        task = self.task
        views = report.build_result_views(task) + report.build_suspect_table(task)
        if task.collection.is_example and (message := describe_missing_packages()):
            views.append(Paragraph(message, tone="warn"))
        return views + report.build_skipped_views(task)

    def handle_event(self, event: Event) -> None:
        if event.kind == "point" and event.name == "capture":
            data = binascii.a2b_base64(event.values["embedding"])
            self._query = np.frombuffer(data, np.float32) if data else None
        elif event.kind == "down" and event.name == MAP_ID and self._map:
            self._toggle_selection(self._map.find_nearest_row(event.x, event.y))
        elif event.kind == "action":
            action, _, argument = event.name.partition(":")
            if action == "select" and int(argument) < len(self.task.collection):
                self._toggle_selection(int(argument))
            elif action == "page":
                self._page_indices[int(argument)] = self._page_indices.get(int(argument), 0) + 1
                self._class_views = []

    def edit_file(self, edit: Mapping[str, Any], blobs: Sequence[bytes]) -> File:
        rows = self._list_selected_rows(bool(edit.get("whole_group")))
        collection = apply_edit(self.task.collection, edit, blobs, rows)
        return File(format_count(len(collection), "image"), pack_archive(collection.to_archive()))

    def build_export(self, model: Any, language: ExportLanguage) -> File:
        return File(f"images_model_{language}.zip", pack_files(build_files(model, [language])))

    def _toggle_selection(self, row: int) -> None:
        self._selected_row = None if row == self._selected_row else row
        self._class_views = []

    def _list_selected_rows(self, whole_group: bool) -> Array:
        collection, row = self.task.collection, self._selected_row
        if row is None or not whole_group:
            return np.array([] if row is None else [row], np.intp)
        is_same_class = collection.labels == collection.labels[row]
        return np.flatnonzero(is_same_class & (collection.groups == collection.groups[row]))

    def _build_class_views(self) -> list[View]:
        collection = self.task.collection
        buttons = [GalleryButton("Add a class", edit={"type": "add_class"})]
        if collection.is_example:
            buttons.append(GalleryButton("Start with empty classes", edit=CLEAR_EDIT))
        class_galleries = [
            galleries.build_class_gallery(
                collection, label, self._page_indices.get(label, 0), self._selected_row
            )
            for label in range(len(collection.class_names))
        ]
        return [*class_galleries, Gallery([], buttons=buttons)]

    def _build_query_views(self, model: ImageModel | None, query: Array | None) -> list[View]:
        """Return the views of the selected image; or else, of the one in the capture panel."""
        collection, row = self.task.collection, self._selected_row
        if query is None:
            return []
        views: list[View] = []
        if row is not None:
            group_size = len(self._list_selected_rows(whole_group=True))
            views.append(galleries.build_selection_gallery(collection, row, group_size))
        elif model:
            views += self._build_prediction_views(model, query)
        if len(collection) > 1:
            views.append(galleries.build_neighbour_gallery(collection, query, row))
        return views

    def _build_prediction_views(self, model: ImageModel, query: Array) -> list[View]:
        result = model.classify_embedding(query)
        probabilities = result["probabilities"]
        likeliest_names = sorted(probabilities, key=probabilities.get)[-MAX_BAR_COUNT:]
        names = [name for name in model.classes if name in likeliest_names]
        prediction = "none of these" if result["is_unfamiliar"] else result["prediction"]
        bars = BarList(
            names,
            [probabilities[name] for name in names],
            [f"{probabilities[name]:.0%}" for name in names],
            max_value=1,
            colours=[get_series_colour(self.task.collection.class_names.index(name)) for name in names],
        )
        return [Paragraph(["Prediction: ", Span(prediction, "strong")]), bars]
