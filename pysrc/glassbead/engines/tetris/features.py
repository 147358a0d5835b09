"""The names of the features, which `glassbead.kernels.tetris_features` computes."""

from collections.abc import Callable

from glassbead.kernels import tetris_features as kernels

CustomFeature = Callable[[list[list[int]]], float]

#: Each feature's index in the kernels. The keys are stored in model files and links.
FEATURES = {
    "lines": kernels.LINES,
    "greatest_height": kernels.MAX_HEIGHT,
    "summed_height": kernels.AGGREGATE_HEIGHT,
    "holes": kernels.HOLES,
    "overhang": kernels.OVERHANG,
    "transitions": kernels.TRANSITIONS,
    "bends": kernels.CORNERS,
    "landing_height": kernels.LANDING_HEIGHT,
    "eroded_cells": kernels.ERODED_CELLS,
    "row_transitions": kernels.ROW_TRANSITIONS,
    "column_transitions": kernels.COLUMN_TRANSITIONS,
    "wells": kernels.WELLS,
    "rows_with_holes": kernels.ROWS_WITH_HOLES,
    "diversity": kernels.DIVERSITY,
}
CUSTOM_FEATURE_NAME = "own"
# The features of the move itself. All others are functions of the afterstate.
MOVE_FEATURES = ("lines", "landing_height", "eroded_cells")
# In teaching order: each addresses a failure mode of the features before it.
INCREMENTAL_FEATURES = (
    "lines",
    "greatest_height",
    "summed_height",
    "holes",
    "overhang",
    "transitions",
    "bends",
)
PUBLISHED_FEATURES = (
    "landing_height",
    "eroded_cells",
    "row_transitions",
    "column_transitions",
    "holes",
    "wells",
    "overhang",
    "rows_with_holes",
    "diversity",
)
