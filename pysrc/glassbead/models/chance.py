"""The Chance model: outcomes with their weights and, for a Markov chain, the transition counts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np

from glassbead.engines.probability.distribution import Distribution
from glassbead.engines.probability.markov import MarkovChain
from glassbead.errors import InputError
from glassbead.inputs.table import get_label_key
from glassbead.models.base import Model
from glassbead.preprocessing.schema import Label, LabelType, convert_labels, load_label_type
from glassbead.serialization.archive import Archive

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

MAX_LISTED_STATES = 30


class ChanceModel(Model):
    """A discrete distribution; with `transition_counts`, a Markov chain that starts at `start_state`.

    `outcomes` has each outcome's text, and `labels` its value in `label_type`, which the public methods return.
    """

    kind = "chance"

    def __init__(
        self,
        outcomes: Sequence[str],
        weights: ArrayLike,
        transition_counts: NDArray[np.float64] | None = None,
        start_state: int = 0,
        label_type: LabelType = "string",
    ) -> None:
        self.outcomes = list(outcomes)
        self.label_type = label_type
        self.labels = convert_labels(outcomes, label_type)
        self.distribution = Distribution(weights)
        self.chain = (
            None if transition_counts is None else MarkovChain(transition_counts, self.distribution.weights)
        )
        self.start_state = start_state

    @property
    def probabilities(self) -> dict[Label, float]:
        return dict(zip(self.labels, self.distribution.probabilities.tolist(), strict=True))

    def draw(self, count: int = 1, seed: int = 0, start: Label = "") -> list[Label]:
        """Sample `count` outcomes. A chain starts at the state `start`, by default `start_state`."""
        uniforms = np.random.default_rng(seed).random(count)
        if self.chain:
            indices = self.chain.sample_path(self.find_state(start), uniforms.tolist())
        else:
            indices = self.distribution.sample(uniforms).tolist()
        return [self.labels[index] for index in indices]

    def predict(self, start: Label = "", ahead: int = 1) -> dict[Label, float]:
        """Return each outcome's probability `ahead` steps after `start`. Without a chain, both are ignored."""
        if not self.chain:
            return self.probabilities
        forecast = self.chain.compute_forecasts(self.find_state(start), ahead)[-1]
        return dict(zip(self.labels, forecast.tolist(), strict=True))

    def find_state(self, label: Label) -> int:
        """Return the index of the outcome `label`, ignoring case; for a blank one, `start_state`."""
        name = str(label)
        if not name.strip():
            return self.start_state
        if name in self.outcomes:
            return self.outcomes.index(name)
        keys = [get_label_key(outcome) for outcome in self.outcomes]
        if get_label_key(name) not in keys:
            state_list = ", ".join(self.outcomes[:MAX_LISTED_STATES]) + "…" * (len(keys) > MAX_LISTED_STATES)
            raise InputError(
                f"The start state must be one of {state_list}; got {name!r}.",
                {"Start where the sequence ends": {"start": ""}},
            )
        return keys.index(get_label_key(name))

    def label_values(self, values: NDArray[np.float64] | NDArray[np.int64]) -> dict[str, float]:
        """Return a mapping from each outcome's text to its entry in `values`."""
        return dict(zip(self.outcomes, values.tolist(), strict=True))

    def to_archive(self) -> Archive:
        arrays = {"weights": self.distribution.weights}
        if self.chain:
            arrays["counts"] = self.chain.counts
        header = {"outcomes": self.outcomes, "start": self.start_state, "label_type": self.label_type}
        return Archive(self.kind, header, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        outcomes = [str(name) for name in archive.header["outcomes"]]
        start_state = int(archive.header["start"])
        arrays = {name: array.astype(float) for name, array in archive.arrays.items()}
        weights, counts = arrays["weights"], arrays.get("counts")
        outcome_count = len(outcomes)
        if len(set(outcomes)) != outcome_count:
            raise ValueError(
                f"outcomes must be distinct; got {len(set(outcomes))} distinct of {outcome_count}"
            )
        if weights.shape != (outcome_count,):
            raise ValueError(f"weights must have shape ({outcome_count},); got {weights.shape}")
        if not weights.any():
            raise ValueError(f"weights must have a non-zero value; got {outcome_count} zeros")
        if not 0 <= start_state < outcome_count:
            raise ValueError(f"start must be in [0, {outcome_count}); got {start_state}")
        if counts is not None and counts.shape != (outcome_count, outcome_count):
            raise ValueError(f"counts must have shape ({outcome_count}, {outcome_count}); got {counts.shape}")
        for name, array in arrays.items():
            if not np.isfinite(array).all() or array.min() < 0:
                raise ValueError(f"{name} must be finite and >= 0; got {array.min()} to {array.max()}")
        return cls(outcomes, weights, counts, start_state, load_label_type(archive.header))
