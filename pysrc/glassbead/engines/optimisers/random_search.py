"""Random search: the baseline for every other method."""

import numpy as np

from glassbead.engines.optimisers.base import Array, Optimiser


class RandomSearch(Optimiser):
    """Samples the unit cube uniformly, `batch_size` points at a time."""

    def __init__(self, dimension_count: int, rng: np.random.Generator, batch_size: int = 1) -> None:
        super().__init__()
        self.batch_shape = (batch_size, dimension_count)
        self.rng = rng

    def propose_points(self) -> Array:
        return self.rng.random(self.batch_shape)

    def update_state(self, points: Array, costs: Array) -> None:
        """Do nothing: the samples are independent."""
