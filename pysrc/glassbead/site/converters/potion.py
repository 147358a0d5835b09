"""Writes a Model2Vec table of token embeddings as one .npz file, with 8 bits for each component.

`vectors[index] * scales[index]` is a token's unit vector, and `norms[index]` is its length in the source.
`vocabulary` holds the tokens as UTF-8, one on each line.
"""

import io
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file


def convert_weights(sources: Mapping[str, Path]) -> dict[str, bytes]:
    indices = json.loads(sources["tokenizer.json"].read_bytes())["model"]["vocab"]
    tokens = sorted(indices)  # Sorted tokens compress better in an export.
    embeddings = load_file(sources["model.safetensors"])["embeddings"].astype(float)
    embeddings = embeddings[[indices[token] for token in tokens]]
    vectors = np.rint(127 * embeddings / abs(embeddings).max(axis=1, keepdims=True))
    buffer = io.BytesIO()
    np.savez(
        buffer,
        vocabulary=np.frombuffer("\n".join(tokens).encode(), np.uint8),
        vectors=vectors.astype(np.int8),
        scales=(1 / np.linalg.norm(vectors, axis=1)).astype(np.float32),
        norms=np.linalg.norm(embeddings, axis=1).astype(np.float32),
    )
    return {"model.npz": buffer.getvalue()}
