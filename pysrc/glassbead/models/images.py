"""An image classifier: a linear layer on the embeddings of a pretrained encoder. It holds no image."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from glassbead.encoders import images as image_encoder
from glassbead.encoders.registry import Encoder, get_encoder
from glassbead.engines.images.familiarity import compute_familiarity
from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.losses import LogLoss
from glassbead.engines.supervised.mlp import matmul
from glassbead.errors import InputError
from glassbead.inputs.images import ImageFile, UnreadableImageError, decode_image, wrap_image
from glassbead.models.base import Model
from glassbead.serialization.archive import Archive


def compute_probabilities(embeddings: Array, weights: Array, biases: Array) -> Array:
    scores = matmul(embeddings, weights) + biases
    class_count = len(biases)
    # LogLoss fixes the first of two scores at 0.
    return LogLoss(class_count).compute_probabilities(np.diff(scores) if class_count == 2 else scores)


@dataclass(eq=False, repr=False)
class ImageModel(Model):
    """`weights` and `prototypes` have one column for each of `classes`.

    An image is a path, a file's bytes, a Pillow image or a uint8 array. A list of images gives a list.
    """

    kind = "images"

    encoder: Encoder
    image_size: int
    classes: list[str]
    weights: Array
    biases: Array
    prototypes: Array
    min_familiarity: float

    def predict(self, images: Any) -> Any:
        """Return the most probable class."""
        return self._select_results(images, "prediction")

    def probabilities(self, images: Any) -> Any:
        """Return the probability of each class, by name."""
        return self._select_results(images, "probabilities")

    def is_unfamiliar(self, images: Any) -> Any:
        """Return whether the image is "none of these": unlike the examples of every class."""
        return self._select_results(images, "is_unfamiliar")

    def embed_file(self, file: ImageFile) -> Array:
        image_encoder.require_packages()
        return image_encoder.embed_pixels(self.encoder, decode_image(file, self.image_size))

    def classify_embedding(self, embedding: Array) -> dict[str, Any]:
        """Return the results of `predict`, `probabilities` and `is_unfamiliar`."""
        probabilities = compute_probabilities(embedding[None], self.weights, self.biases)[0]
        familiarity = compute_familiarity(embedding[None], self.prototypes)[0]
        return {
            "prediction": self.classes[probabilities.argmax()],
            "probabilities": dict(zip(self.classes, probabilities.tolist(), strict=True)),
            "is_unfamiliar": bool(familiarity < self.min_familiarity),
        }

    def _select_results(self, images: Any, key: str) -> Any:
        is_single_image = (
            isinstance(images, str | bytes)
            or not hasattr(images, "__iter__")
            or (isinstance(images, np.ndarray) and images.ndim < 4)
        )
        results = []
        for file in map(wrap_image, [images] if is_single_image else images):
            try:
                results.append(self.classify_embedding(self.embed_file(file))[key])
            except UnreadableImageError as error:
                raise InputError(f"Cannot read {file.path}: {error}.") from error
        return results[0] if is_single_image else results

    def to_archive(self) -> Archive:
        header = {
            "encoder": self.encoder.name,
            "revision": self.encoder.revision,
            "size": self.image_size,
            "classes": self.classes,
            "min_familiarity": self.min_familiarity,
        }
        arrays = {"weights": self.weights, "biases": self.biases, "prototypes": self.prototypes}
        return Archive(self.kind, header, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        header = archive.header
        encoder = get_encoder(header["encoder"], header["revision"])
        classes, size = [str(name) for name in header["classes"]], int(header["size"])
        if len(set(classes)) != len(classes) or len(classes) < 2:
            raise ValueError("classes must be two or more distinct names")
        if not image_encoder.MIN_IMAGE_SIZE <= size <= image_encoder.MAX_IMAGE_SIZE:
            raise ValueError(f"size={size} is out of range")
        if not math.isfinite(min_familiarity := float(header["min_familiarity"])):
            raise ValueError(f"min_familiarity must be finite; got {min_familiarity}")
        shape = (image_encoder.EMBEDDING_WIDTH, len(classes))
        weights, prototypes = (read_array(archive, name, shape) for name in ("weights", "prototypes"))
        biases = read_array(archive, "biases", shape[1:])
        return cls(encoder, size, classes, weights, biases, prototypes, min_familiarity)


def read_array(archive: Archive, name: str, shape: Sequence[int]) -> Array:
    array = archive.arrays[name].astype(np.float32)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, with shape {shape}; got shape {array.shape}")
    return array
