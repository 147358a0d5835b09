"""The task of Images: it embeds any files, and then trains."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from glassbead.encoders.images import PATCH_SIZE
from glassbead.engines.images.classifier import EmbeddingClassifier
from glassbead.engines.images.groups import NO_FOLD
from glassbead.engines.supervised.base import Array
from glassbead.errors import InputError
from glassbead.inputs.examples import load_example
from glassbead.models.images import ImageModel
from glassbead.serialization.archive import Archive, translate_load_errors, unpack_archive
from glassbead.serialization.checkpoint import verify_checkpoint
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.images.collection import COLLECTION_KIND, ImageCollection
from glassbead.tasks.images.embedding import EmbeddingJob, check_enough_classes
from glassbead.tasks.images.settings import ImageSettings
from glassbead.tasks.images.training import STEP_COUNT, TrainingPlan

EXAMPLE_FILE_NAME = "shapes.npz"
MAX_SUSPECT_COUNT = 6
#: An image is suspect if the probability of its own class is below this fraction of another class's.
MAX_SUSPECT_ODDS = 0.5


@dataclass(eq=False, repr=False)
class TrainingState:
    learners: list[EmbeddingClassifier] = field(default_factory=list)
    step_count: int = 0


class ImageTask(Task[ImageSettings]):
    """Trains on a stored collection, or on the example. With fewer than two classes, `plan` is None."""

    state: TrainingState

    def __init__(
        self, settings: ImageSettings, inputs: TaskInputs, collection: ImageCollection | None = None
    ) -> None:
        super().__init__(settings, inputs)
        if collection is None:
            file = inputs.get_file() or load_example(EXAMPLE_FILE_NAME)
            with translate_load_errors(file.name):
                collection = ImageCollection.from_archive(unpack_archive(file.data, file.name))
        self._start_training(collection)

    def _start_training(self, collection: ImageCollection) -> None:
        self.collection = collection
        has_classes = np.count_nonzero(collection.count_images()) >= 2
        self.plan = TrainingPlan(collection, self.settings) if has_classes else None
        self.state = TrainingState(self.plan.create_learners() if self.plan else [])

    @property
    def done(self) -> bool:
        return not self.plan or self.state.step_count >= STEP_COUNT

    def step(self) -> None:
        if self.plan:
            self.plan.step_learners(self.state.learners, self.state.step_count)
        self.state.step_count += 1

    def get_progress(self) -> float:
        return self.state.step_count / STEP_COUNT

    def has_model(self) -> bool:
        return bool(self.plan and self.state.step_count)

    def get_model(self) -> ImageModel | None:
        return self.plan.build_model(self.state.learners[0]) if self.plan and self.has_model() else None

    def predict_rows(self) -> Array:
        """Return each image's probabilities, held out where possible."""
        return self.plan.predict_rows(self.state.learners) if self.plan else np.zeros((0, 1))

    def find_suspect_rows(self) -> list[tuple[int, str]]:
        """Return the images that are likeliest to be mislabelled, each with its predicted class."""
        if not self.plan or not self.has_model():
            return []
        probabilities = self.predict_rows()
        odds = probabilities[np.arange(len(probabilities)), self.plan.labels] / probabilities.max(axis=1)
        rows = [row for row in np.argsort(odds)[:MAX_SUSPECT_COUNT].tolist() if odds[row] < MAX_SUSPECT_ODDS]
        return [(row, self.plan.class_names[probabilities[row].argmax()]) for row in rows]

    def get_result(self) -> dict[str, Any]:
        suspects = [
            {"file": self.collection.paths[row], "prediction": name} for row, name in self.find_suspect_rows()
        ]
        skipped = [{"file": path, "reason": reason} for path, reason in self.collection.skipped_files]
        return self.compute_summary() | {"suspects": suspects, "skipped": skipped}

    def compute_summary(self) -> dict[str, Any]:
        """Return the part of the result that is cheap enough for every frame."""
        plan, collection = self.plan, self.collection
        result: dict[str, Any] = {
            "accuracy": None,
            "baseline": None,
            "classes": plan.class_names if plan else [],
            "rows": len(collection),
            "tested": 0,
            "untested_classes": [],
            "size": collection.image_size,
        }
        if plan:
            untested_labels = np.unique(plan.labels[plan.folds == NO_FOLD])
            result["untested_classes"] = [plan.class_names[label] for label in untested_labels]
            labels = plan.labels[plan.held_out_rows]
            if len(np.unique(labels)) > 1:  # With one class, a constant prediction would score 100%.
                predictions = plan.predict_held_out_labels(self.state.learners)
                result["accuracy"] = float(np.mean(predictions == labels))
                result["baseline"] = float(np.bincount(labels).max() / len(labels))
                result["tested"] = len(labels)
        return result

    def get_data_table(self) -> DataTable | None:
        if not self.plan or not self.has_model():
            return None
        plan, probabilities = self.plan, self.predict_rows()
        names = np.array(plan.class_names, object)
        columns = {
            "file": self.collection.paths,
            "class": names[plan.labels],
            "group": self.collection.groups,
            "held_out": np.isin(np.arange(len(plan.labels)), plan.held_out_rows),
            "prediction": names[probabilities.argmax(axis=1)],
            "probability": probabilities.max(axis=1),
        }
        return DataTable(list(columns), list(columns.values()))


class FileImageTask(ImageTask):
    """Embeds the user's files first, one at each step."""

    def __init__(self, settings: ImageSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs, ImageCollection())
        sources = inputs.objects.get("file", inputs.files.get("file"))
        if "file" in inputs.objects and not isinstance(sources, Mapping):
            raise InputError(
                "source must be a directory, a zip file, or a mapping of class names to lists of images; "
                f"got {type(sources).__name__}."
            )
        self._image_size = PATCH_SIZE * round(settings.size / PATCH_SIZE)
        self._job = EmbeddingJob(sources, self._image_size)

    @property
    def done(self) -> bool:
        return bool(self.plan) and self._job.done and super().done

    def step(self) -> None:
        if not self._job.done:
            self.plan = None
            self._job.embed_next_file()
        elif self.plan:
            super().step()
        else:
            self._start_training(self._job.get_collection())
            check_enough_classes(self.collection.class_names, self.collection.skipped_files)

    def stop(self) -> None:
        """Train on the images that are embedded so far."""
        if not self.plan:
            self._start_training(self._job.get_collection())
        while not super().done:
            super().step()

    def get_progress(self) -> float:
        return (self._job.next_index + self.state.step_count) / (len(self._job.files) + STEP_COUNT)

    def get_status(self) -> str:
        return "training" if self._job.done else f"{self._job.next_index:,} of {len(self._job.files):,} files"

    def create_checkpoint(self) -> Archive:
        checkpoint = self._job.get_collection().to_archive()
        checkpoint.header["input"] = self._describe_input()
        return checkpoint

    def load_checkpoint(self, checkpoint: Archive) -> None:
        verify_checkpoint(checkpoint, COLLECTION_KIND, "input", self._describe_input(), ["size"])
        self._job.resume(ImageCollection.from_archive(checkpoint))

    def close(self) -> None:
        self._job.close()

    def _describe_input(self) -> dict[str, Any]:
        return {"files": self._job.compute_digest(), "size": self._image_size}


def create_task(settings: ImageSettings, inputs: TaskInputs) -> ImageTask:
    has_input = inputs.get_file() or "file" in inputs.objects
    return FileImageTask(settings, inputs) if has_input else ImageTask(settings, inputs)
