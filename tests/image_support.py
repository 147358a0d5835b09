"""Made-up images and embeddings for the tests of Images."""

import io

import numpy as np
from PIL import Image

from glassbead.site.shapes import draw_shape
from glassbead.tasks.images.collection import ImageCollection


def encode_image(image, image_format="PNG", **options):
    buffer = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(buffer, image_format, **options)
    return buffer.getvalue()


def write_shape_directory(directory, names=("circle", "triangle"), count=3):
    for name in names:
        (directory / name).mkdir(parents=True)
        for seed in range(count):
            (directory / name / f"{seed}.png").write_bytes(encode_image(draw_shape(name, seed, 112)))
    return directory


def normalise_rows(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


def sample_embeddings(label, count, seed=0):
    """Return unit vectors around a centre that depends only on `label`."""
    centre = np.random.default_rng(label).normal(size=384)
    return normalise_rows(centre + np.random.default_rng([label, seed, 1]).normal(size=(count, 384)))


def add_embeddings(collection, name, embeddings, groups=None):
    count = len(embeddings)
    paths = [f"{name}/{index}" for index in range(count)]
    return collection.add_images([name] * count, paths, [b"x"] * count, embeddings, groups)


def create_collection(class_count=3, count=10):
    collection = ImageCollection()
    for label in range(class_count):
        collection = add_embeddings(collection, f"c{label}", sample_embeddings(label, count))
    return collection
