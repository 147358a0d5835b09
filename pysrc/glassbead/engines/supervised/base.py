"""The interface of the supervised learners."""

from typing import TYPE_CHECKING, Any, Protocol, Self

if TYPE_CHECKING:
    from numpy.typing import NDArray

type Array = NDArray[Any]


class SharedOnCopy:
    """An immutable object, which deep copies of a learner share instead of copying."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class Learner(Protocol):
    """Trains on the first `len(targets)` rows of its input. It only scores the remaining rows."""

    @property
    def done(self) -> bool:
        """Whether training has converged, or no split is left."""

    def step(self) -> None:
        """Run one round of training."""

    def compute_scores(self, rows: slice) -> Array:
        """Return the current model's raw scores for `rows`, shaped (rows, outputs)."""

    def get_parameters(self) -> Any:
        """Return the current network or tuple of trees. Later rounds do not mutate it."""
