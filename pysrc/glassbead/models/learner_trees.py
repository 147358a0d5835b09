"""The storage of a LearnerModel's trees. Kernels have no bounds checks, so loading validates every index."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.trees import Tree, concatenate_trees
from glassbead.kernels.tree_rows import EQUAL, IN_SET, LESS_EQUAL, SET_BYTES
from glassbead.preprocessing.preprocessor import Preprocessor
from glassbead.preprocessing.transformers import CategoryTransformer
from glassbead.serialization.archive import Archive

MAX_TREE_DEPTH = 40


def build_forest_archive(kind: str, header: dict[str, Any], trees: Sequence[Tree]) -> Archive:
    forest = concatenate_trees(trees)
    arrays = {
        "column": forest.feature,
        "test": forest.split_type,
        "threshold": forest.threshold,
        "yes": forest.left_child,
        "value": forest.value,
        "nodes": np.array([tree.node_count for tree in trees], np.int32),
    }
    category_sets = forest.category_set[forest.split_type == IN_SET]
    if not len(category_sets):
        return Archive(kind, header, arrays)
    return Archive(kind, header, arrays | {"category_sets": category_sets}, format_version=2)


def load_forest(archive: Archive, preprocessor: Preprocessor, output_count: int) -> tuple[Tree, ...]:
    """Return the trees in `archive`. Raise ValueError if any index or value is invalid."""
    arrays, split_features = archive.arrays, preprocessor.get_split_features()
    total_count = arrays["yes"].size
    node_counts = _read_integers(arrays, "nodes", arrays["nodes"].size, 1, total_count)
    if not total_count or node_counts.sum(dtype=np.int64) != total_count or (node_counts % 2 == 0).any():
        raise ValueError(f"nodes must be odd numbers that add up to {total_count}; got {node_counts}")
    if not split_features and node_counts.max() > 1:
        raise ValueError(f"nodes must be 1 for a model with no split features; got {node_counts}")
    split_type = _read_integers(arrays, "test", total_count, LESS_EQUAL, IN_SET)
    forest = Tree(
        _read_integers(arrays, "column", total_count, 0, max(len(split_features) - 1, 0)),
        split_type,
        _read_array(arrays, "threshold", (total_count,)).astype(float),
        _read_integers(arrays, "yes", total_count, 0, total_count),
        _read_array(arrays, "value", (total_count, output_count)).astype(float, order="C"),
        _read_category_sets(arrays, split_type == IN_SET),
    )
    require_finite("value", forest.value)
    if nan_count := np.count_nonzero(np.isnan(forest.threshold)):
        raise ValueError(f"threshold must not be NaN; got {nan_count} NaN values")
    category_counts = [
        item.width if isinstance(item, CategoryTransformer) else -1 for item, _ in split_features
    ]
    _validate_category_splits(forest, np.array([*category_counts, -1])[forest.feature])
    columns = (
        forest.feature,
        split_type,
        forest.threshold,
        forest.left_child,
        forest.value,
        forest.category_set,
    )
    offsets = node_counts.cumsum()[:-1]
    trees = tuple(map(Tree, *(np.split(column, offsets) for column in columns), strict=True))
    for tree in trees:
        _validate_tree_structure(tree)
    return trees


def _read_array(arrays: Mapping[str, Array], key: str, shape: tuple[int, ...]) -> Array:
    if arrays[key].shape != shape:
        raise ValueError(f"{key} has shape {arrays[key].shape}; expected {shape}")
    return arrays[key]


def _read_integers(arrays: Mapping[str, Array], key: str, size: int, minimum: int, maximum: int) -> Array:
    """Return a vector as int32. Its range is checked before that conversion, which could wrap."""
    values = _read_array(arrays, key, (size,))
    if values.dtype.kind not in "iu":
        raise ValueError(f"{key} must have an integer dtype; got {values.dtype}")
    if size and (values.min() < minimum or values.max() > maximum):
        raise ValueError(f"{key} must be in [{minimum}, {maximum}]; got {values.min()} to {values.max()}")
    return values.astype(np.int32)


def _read_category_sets(arrays: Mapping[str, Array], has_set: Array) -> Array:
    """Return a set for each node. The file has only those of the nodes in `has_set`."""
    category_sets = np.zeros((len(has_set), SET_BYTES), np.uint8)
    if set_count := int(has_set.sum()):
        stored_sets = _read_array(arrays, "category_sets", (set_count, SET_BYTES))
        if stored_sets.dtype != np.uint8:
            raise ValueError(f"category_sets must have dtype uint8; got {stored_sets.dtype}")
        category_sets[has_set] = stored_sets
    return category_sets


def _validate_category_splits(forest: Tree, category_counts: Array) -> None:
    """Require that exactly the category features have EQUAL or IN_SET splits, on categories that exist.

    `category_counts` is for each node's feature, and is -1 if that is not a category.
    """
    is_split, threshold = forest.left_child > 0, forest.threshold
    is_invalid = (forest.split_type >= EQUAL) != (category_counts >= 0)
    is_index = (threshold >= 0) & (threshold < category_counts) & (threshold == np.floor(threshold))
    is_invalid |= (forest.split_type == EQUAL) & ~is_index
    set_nodes = np.flatnonzero(forest.split_type == IN_SET)
    members = np.unpackbits(forest.category_set[set_nodes], axis=1, bitorder="little").astype(bool)
    is_unknown = np.arange(8 * SET_BYTES) >= category_counts[set_nodes, None]
    is_invalid[set_nodes] |= (members & is_unknown).any(axis=1) | ~members.any(axis=1)
    if len(invalid_nodes := np.flatnonzero(is_invalid & is_split)):
        raise ValueError(
            f"test and threshold must match the column's categories; they do not at {invalid_nodes}"
        )


def _validate_tree_structure(tree: Tree) -> None:
    """Require that every node except the root has one parent, with a lower index."""
    parents = np.flatnonzero(tree.left_child)
    children = tree.left_child[parents]
    if not np.array_equal(np.sort(children), np.arange(1, tree.node_count, 2)):
        raise ValueError(f"yes must hold each odd index below {tree.node_count} once; got {children}")
    if (children <= parents).any():
        raise ValueError(f"yes must exceed its node's index; it does not at {parents[children <= parents]}")
    level = np.zeros(1, np.intp)
    for _ in range(MAX_TREE_DEPTH + 1):
        left_children = tree.left_child[level][tree.left_child[level] > 0]
        if not len(left_children):
            return
        level = np.append(left_children, left_children + 1)
    raise ValueError(f"tree depth must be at most {MAX_TREE_DEPTH}; nodes {level} are deeper")


def require_finite(key: str, values: Array) -> None:
    if invalid_count := np.count_nonzero(~np.isfinite(values)):
        raise ValueError(f"{key} must be finite; got {invalid_count} infinite or NaN values")
