"""The exact fit followed by a short gradient descent, which the page animates."""

from copy import deepcopy
from typing import TYPE_CHECKING, Any

from glassbead.models.linear import LinearModel
from glassbead.tasks.fit.least_squares import LeastSquaresFit
from glassbead.tasks.fit.linear import LeastSquaresTask

if TYPE_CHECKING:
    from glassbead.tasks.fit.optimisers import DescentSearch

DEMO_STEP_COUNT = 30
MAX_DEMO_TERMS = 100


class DescentDemo:
    """The optimisers are imported in the first step, so that they do not delay the first frame."""

    def __init__(self, exact_fit: LeastSquaresFit) -> None:
        self.exact_fit = exact_fit
        self.descent: DescentSearch | None = None
        self.step_count = 0

    def __deepcopy__(self, memo: dict[int, Any]) -> DescentDemo:
        clone = DescentDemo(self.exact_fit)
        clone.descent = deepcopy(self.descent, memo)
        clone.step_count = self.step_count
        return clone

    @property
    def done(self) -> bool:
        return self.step_count > DEMO_STEP_COUNT

    def step(self) -> None:
        from glassbead.tasks.fit.optimisers import DescentSearch, LossSurface

        if self.descent:
            self.descent.step()
        else:
            surface = LossSurface(self.exact_fit, is_scaled=True)
            learning_rate = surface.get_safe_rate(max_rate=0.07)
            self.descent = DescentSearch(surface, surface.get_default_start(), learning_rate, 10**6)
        self.step_count += 1

    def create_current_model(self) -> LinearModel | None:
        return self.descent.create_current_model() if self.descent and not self.done else None


class DescentDemoTask(LeastSquaresTask):
    """Its result is the exact fit; the descent in `state.search` does not affect it."""

    def _create_search(self) -> DescentDemo | None:
        term_count = len(self.exact_fit.solution.independent_indices)
        return DescentDemo(self.exact_fit) if 0 < term_count <= MAX_DEMO_TERMS else None

    def _get_search_status(self) -> str:
        return super()._get_search_status() if self.done else "Solved; showing descent"
