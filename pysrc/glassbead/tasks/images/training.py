"""Trains a classifier on a collection, beside the copies that score it on held-out groups."""

import numpy as np

from glassbead.encoders.registry import DINOV2_SMALL
from glassbead.engines.images import familiarity
from glassbead.engines.images.classifier import EmbeddingClassifier, EmbeddingMatrix
from glassbead.engines.images.groups import assign_group_folds
from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.losses import LogLoss
from glassbead.model_selection.folds import sample_rows
from glassbead.models.images import ImageModel
from glassbead.tasks.images.collection import ImageCollection
from glassbead.tasks.images.settings import ImageSettings

FOLD_COUNT = 5
#: With more images than this, only the first fold is held out.
MAX_CROSS_VALIDATION_ROWS = 500
STEP_COUNT = 20
#: With one held-out fold, its learner takes this many steps. The learner on all rows continues from there.
SHARED_STEP_COUNT = 15


class TrainingPlan:
    """The part of training that no step changes. It leaves out the classes that have no image.

    Attributes:
        labels: Indices into `class_names`.
        splits: The training rows and the held-out rows of each learner. The first learner trains on all.
        held_out_rows: The held-out rows of all learners, in their order.
    """

    def __init__(self, collection: ImageCollection, settings: ImageSettings) -> None:
        self.collection, self.settings = collection, settings
        self.collection_labels, self.labels = np.unique(collection.labels, return_inverse=True)
        self.class_names = [collection.class_names[label] for label in self.collection_labels]
        self.loss = LogLoss(len(self.class_names))
        rng = np.random.default_rng(settings.seed)
        self.folds = assign_group_folds(self.labels, collection.groups, FOLD_COUNT, rng)
        self.is_cross_validated = len(collection) <= MAX_CROSS_VALIDATION_ROWS
        masks = [self.folds == fold for fold in range(FOLD_COUNT if self.is_cross_validated else 1)]
        splits = [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks if mask.any()]
        all_rows = np.concatenate(splits[0]) if splits else np.arange(len(collection))
        self.splits = [(all_rows, all_rows[:0]), *splits]
        self.held_out_rows = np.concatenate([rows for _, rows in self.splits])
        self.class_sums = familiarity.sum_classes(collection.embeddings, self.labels, len(self.class_names))
        self.mean = (self.class_sums.sum(axis=0) / len(collection)).astype(np.float32)
        self.prototypes, self.min_familiarity = self._fit_familiarity()

    def create_learners(self) -> list[EmbeddingClassifier]:
        """Return a learner for each split. With one held-out fold, both are at first the same object."""
        if self.is_cross_validated or len(self.splits) == 1:
            return [self._create_learner(*split) for split in self.splits]
        return [self._create_learner(*self.splits[1])] * 2

    def step_learners(self, learners: list[EmbeddingClassifier], step_index: int) -> None:
        if len(learners) > 1 and learners[0] is learners[1] and step_index == SHARED_STEP_COUNT:
            learners[0] = learners[1].extend_targets(self.loss.encode_targets(self.labels[self.splits[0][0]]))
        for learner in learners if self.is_cross_validated else learners[:1]:
            if not learner.done:
                learner.step()

    def build_model(self, learner: EmbeddingClassifier) -> ImageModel:
        parameters = learner.weights
        if self.loss.output_count == 1:
            parameters = np.hstack([np.zeros_like(parameters), parameters])
        weights, biases = parameters[:-1], parameters[-1] - self.mean @ parameters[:-1]
        return ImageModel(
            encoder=DINOV2_SMALL,
            image_size=self.collection.image_size,
            classes=self.class_names,
            weights=weights.astype(np.float32),
            biases=biases.astype(np.float32),
            prototypes=self.prototypes,
            min_familiarity=self.min_familiarity,
        )

    def predict_rows(self, learners: list[EmbeddingClassifier]) -> Array:
        """Return each row's probabilities, from the learner that held it out if there is one."""
        scores = np.empty((len(self.labels), self.loss.output_count))
        scores[self.splits[0][0]] = learners[0].compute_scores(slice(None))
        for learner, (training_rows, held_out_rows) in zip(learners[1:], self.splits[1:], strict=True):
            scores[held_out_rows] = learner.compute_scores(slice(len(training_rows), None))
        return self.loss.compute_probabilities(scores)

    def predict_held_out_labels(self, learners: list[EmbeddingClassifier]) -> Array:
        """Return the predicted label of each of `held_out_rows`."""
        scores = [
            learner.compute_scores(slice(len(training_rows), None))
            for learner, (training_rows, _) in zip(learners[1:], self.splits[1:], strict=True)
        ]
        labels: Array = self.loss.compute_probabilities(np.vstack(scores)).argmax(axis=1)
        return labels

    def _create_learner(self, training_rows: Array, held_out_rows: Array) -> EmbeddingClassifier:
        inputs = self.collection.embeddings[np.concatenate([training_rows, held_out_rows])]
        inputs -= self.mean  # This only reparametrises the biases, and speeds up convergence.
        targets = self.loss.encode_targets(self.labels[training_rows])
        rng = np.random.default_rng(self.settings.seed)
        return EmbeddingClassifier(EmbeddingMatrix(inputs), targets, self.loss, rng, self.settings.penalty)

    def _fit_familiarity(self) -> tuple[Array, float]:
        embeddings, class_count = self.collection.embeddings, len(self.class_names)
        groups_per_class = len(np.unique(self.collection.groups)) / class_count
        prototypes = familiarity.fit_prototypes(self.class_sums, groups_per_class)
        held_out_familiarity = [np.zeros(0)]
        for _, rows in self.splits[1:]:
            held_out = embeddings[rows]
            training_sums = self.class_sums - familiarity.sum_classes(
                held_out, self.labels[rows], class_count
            )
            split_prototypes = familiarity.fit_prototypes(training_sums, groups_per_class)
            held_out_familiarity.append(familiarity.compute_familiarity(held_out, split_prototypes))
        sample = embeddings[sample_rows(len(embeddings), MAX_CROSS_VALIDATION_ROWS)]
        threshold = familiarity.select_threshold(
            sample, prototypes, np.concatenate(held_out_familiarity), groups_per_class
        )
        return prototypes, threshold
