"""The map of the embeddings."""

import numpy as np

from glassbead.engines.images.projection import fit_plane
from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.mlp import matmul
from glassbead.formatting import truncate_text
from glassbead.model_selection.folds import sample_rows
from glassbead.models.images import ImageModel, compute_probabilities
from glassbead.tasks.images.training import TrainingPlan
from glassbead.views import Scene
from glassbead.views.marks import (
    DecisionRegions,
    Mark,
    Points,
    Rectangles,
    Thumbnail,
    get_series_colour,
    get_series_marker,
)

MAP_ID = "map"
WIDTH, HEIGHT, MARGIN = 1.45, 1.0, 0.09
GRID_SHAPE = (32, 46)
THUMBNAIL_SIDE, BORDER_WIDTH = 0.085, 0.006
MAX_THUMBNAIL_COUNT, MAX_CANDIDATE_COUNT, MAX_LEGEND_LENGTH = 36, 300, 16


class EmbeddingMap:
    """Projects embeddings onto a plane, scaled so that the collection fills the figure."""

    def __init__(self, plan: TrainingPlan) -> None:
        self._plan = plan
        embeddings = plan.collection.embeddings
        self._origin, self._axes = fit_plane(embeddings, plan.class_sums / np.bincount(plan.labels)[:, None])
        coordinates = matmul(embeddings, self._axes.astype(np.float32)) - self._origin @ self._axes
        low, high = coordinates.min(axis=0), coordinates.max(axis=0)
        self._centre = (low + high) / 2
        self._scale = (np.array([WIDTH, HEIGHT]) - 2 * MARGIN) / np.maximum(high - low, 0.05)
        self.positions = (coordinates - self._centre) * self._scale
        self._image_marks = self._draw_images()

    def find_nearest_row(self, x: float, y: float) -> int:
        return int(np.hypot(*(self.positions - (x, y)).T).argmin())

    def build_scene(self, model: ImageModel | None, query: Array | None) -> Scene:
        extent = (-WIDTH / 2, -HEIGHT / 2, WIDTH / 2, HEIGHT / 2)
        marks = [DecisionRegions(self._compute_regions(model), extent)] if model else []
        query_marks = []
        if query is not None:
            position = ((query - self._origin) @ self._axes - self._centre) * self._scale
            x, y = np.clip(position, extent[:2], extent[2:])
            query_marks = [Points([x], [y], size=22, shape="bead", colour="ink")]
        return Scene(
            [*marks, *self._image_marks, *query_marks],
            extent,
            alt="A map of the images, on which similar ones are close together and each class has a region.",
            note="A flat slice of the 384 dimensions of the embeddings. Click an image to inspect it.",
            id=MAP_ID,
            interaction="click",
            span=7,
        )

    def _compute_regions(self, model: ImageModel) -> Array:
        """Return the probabilities on the plane, with a channel for each class of the collection."""
        y, x = np.meshgrid(*(np.linspace(-0.5, 0.5, length) for length in GRID_SHAPE), indexing="ij")
        coordinates = np.column_stack([x.ravel() * WIDTH, y.ravel() * HEIGHT]) / self._scale + self._centre
        weights, biases = matmul(self._axes.T, model.weights), self._origin @ model.weights + model.biases
        probabilities = np.zeros((len(coordinates), len(self._plan.collection.class_names)))
        probabilities[:, self._plan.collection_labels] = compute_probabilities(coordinates, weights, biases)
        return probabilities.reshape(*GRID_SHAPE, -1)

    def _draw_images(self) -> list[Mark]:
        collection = self._plan.collection
        labels = self._plan.collection_labels.tolist()
        marks: list[Mark] = [
            Points(
                self.positions[collection.labels == label, 0],
                self.positions[collection.labels == label, 1],
                shape=get_series_marker(label),
                colour=get_series_colour(label),
                label=truncate_text(collection.class_names[label])
                if len(labels) <= MAX_LEGEND_LENGTH
                else "",
            )
            for label in labels
        ]
        half_side = THUMBNAIL_SIDE / 2
        for row in self._select_thumbnail_rows():
            (x, y), outer = self.positions[row], half_side + BORDER_WIDTH
            colour = get_series_colour(collection.labels[row])
            marks.append(Rectangles(x - outer, y - outer, x + outer, y + outer, colour=colour))
            extent = (x - half_side, y - half_side, x + half_side, y + half_side)
            marks.append(Thumbnail(collection.thumbnails[row], extent))
        return marks

    def _select_thumbnail_rows(self) -> list[int]:
        """Return rows whose thumbnails barely overlap. The other rows are drawn only as points."""
        candidates = sample_rows(len(self.positions), MAX_CANDIDATE_COUNT)
        distances = np.full(len(candidates), np.inf)
        rows: list[int] = []
        while len(rows) < MAX_THUMBNAIL_COUNT and distances.max() > 0.8 * THUMBNAIL_SIDE:
            rows.append(int(candidates[distances.argmax()]))
            offsets = np.abs(self.positions[candidates] - self.positions[rows[-1]])
            distances = np.minimum(distances, offsets.max(axis=1))
        return rows
