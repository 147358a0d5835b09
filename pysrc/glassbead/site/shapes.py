"""Builds the example of Images: made-up drawings of shapes, embedded by ONNX Runtime Web under Node."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glassbead.encoders.images import DEFAULT_IMAGE_SIZE, EMBEDDING_WIDTH
from glassbead.encoders.registry import DINOV2_SMALL
from glassbead.serialization.archive import pack_archive
from glassbead.site.lazy_assets import convert_encoder
from glassbead.site.vendor import compute_digest, run_program
from glassbead.tasks.images.collection import ImageCollection
from glassbead.views.layout.images import encode_png

#: The distance of each vertex from the centre. The vertices are evenly spaced in angle.
VERTEX_RADII = {"circle": [1.0] * 28, "triangle": [1.1] * 3, "star": [1.1, 0.45] * 5}
INK_COLOURS = np.array([(0, 0, 0), (30, 70, 170), (190, 40, 40), (20, 120, 70), (0, 0, 0)])
IMAGES_PER_CLASS = 10
THUMBNAIL_SIZE = 48


def draw_shape(name: str, seed: int, size: int) -> NDArray[np.uint8]:
    """Return an uneven outline on white, as RGB pixels."""
    rng = np.random.default_rng([seed, len(name)])
    radii = np.array(VERTEX_RADII[name])
    angles = np.arange(len(radii)) * 2 * np.pi / len(radii) + rng.normal(0, 0.35)
    radii *= 1 + 0.08 * np.sin(rng.integers(2, 4) * angles + rng.uniform(0, 7))
    vertices = np.column_stack([np.sin(angles), -np.cos(angles)]) * radii[:, None] * rng.uniform(0.45, 0.8, 2)
    vertices += rng.uniform(-0.12, 0.12, 2)
    points = np.stack(np.meshgrid(*[np.linspace(-1, 1, size)] * 2), axis=-1)[:, :, None] - vertices
    edges = np.roll(vertices, -1, axis=0) - vertices
    fractions = np.clip((points * edges).sum(axis=-1) / np.square(edges).sum(axis=-1), 0, 1)
    distances = np.linalg.norm(points - fractions[..., None] * edges, axis=-1).min(axis=-1)
    coverage = np.clip((rng.uniform(0.02, 0.07) - distances) * size / 2 + 0.5, 0, 1)[..., None]
    coverage = np.round(coverage * 4) / 4  # A few levels keep the thumbnails small.
    pixels: NDArray[np.uint8] = (255 + coverage * (INK_COLOURS[seed % len(INK_COLOURS)] - 255)).astype(
        np.uint8
    )
    return pixels


def build_example_collection() -> bytes:
    """Return the collection's file. The embeddings are cached beside the encoder, by this module's source."""
    keys = [(name, seed) for name in VERTEX_RADII for seed in range(IMAGES_PER_CLASS)]
    directory = convert_encoder(DINOV2_SMALL)
    cache_path = directory / f"shapes-{compute_digest(Path(__file__).read_bytes())}.f32"
    if not cache_path.exists():
        pixels_path = cache_path.with_suffix(".rgb")
        np.array([draw_shape(*key, DEFAULT_IMAGE_SIZE) for key in keys]).tofile(pixels_path)
        arguments = (directory / "model.onnx", str(DEFAULT_IMAGE_SIZE), pixels_path, cache_path)
        run_program("node", "tools/embed_images.mjs", *arguments)
    opaque = np.full((THUMBNAIL_SIZE, THUMBNAIL_SIZE), 255, np.uint8)
    collection = ImageCollection().add_images(
        [name for name, _ in keys],
        [f"{name} {seed + 1}" for name, seed in keys],
        [encode_png(np.dstack([draw_shape(*key, THUMBNAIL_SIZE), opaque]), 9) for key in keys],
        np.fromfile(cache_path, np.float32).reshape(len(keys), EMBEDDING_WIDTH),
    )
    groups = np.arange(len(keys), dtype=np.int32)  # The drawings are independent, however alike they look.
    return pack_archive(replace(collection, groups=groups, is_example=True).to_archive())
