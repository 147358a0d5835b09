"""A linear model's loss surface, and its search by gradient descent and on a grid."""

import math

import numpy as np

from glassbead.engines.optimisers.descent import GradientDescent
from glassbead.engines.optimisers.grid_search import GridSearch
from glassbead.engines.regression.least_squares import FloatArray
from glassbead.engines.regression.quadratic_loss import QuadraticLoss
from glassbead.errors import InputError
from glassbead.models.linear import LinearModel
from glassbead.tasks.fit.least_squares import LeastSquaresFit

CONVERGENCE_TOLERANCE = 1e-7  # the RMS distance from the optimal predictions, relative to `target_scale`
MAX_ITERATIONS_PER_STEP = 250
MAX_HISTORY_LENGTH = 1000
POINTS_PER_AXIS = {1: 100, 2: 100, 3: 30, 4: 15}  # by the number of axes
MAX_GRID_COUNT = 40


class LossSurface(QuadraticLoss):
    """The loss over the reported parameters or, if `is_scaled`, over the weights of standardised terms.

    A point on the surface has one coordinate for each term that is not redundant.
    """

    def __init__(self, exact_fit: LeastSquaresFit, is_scaled: bool) -> None:
        self.exact_fit = exact_fit
        self.is_scaled = is_scaled
        self.term_indices = exact_fit.solution.independent_indices
        if not self.term_indices:
            raise InputError("Every input column is zero, so the loss is constant. Choose other columns.")
        design, terms = exact_fit.design, exact_fit.r_factor[:, :-1]
        if is_scaled:
            term_stds = np.sqrt((terms[design.has_intercept :] ** 2).sum(axis=0) / exact_fit.row_count)
            term_stds[term_stds == 0] = 1.0
            basis = np.diag(1 / term_stds)
            if design.has_intercept:
                basis[0, 1:] = -terms[0, 1:] / terms[0, 0] / term_stds[1:]
        elif 1e-30 < (scales := design.unscaling_matrix.diagonal()).min() <= scales.max() < 1e30:
            basis = np.linalg.inv(design.unscaling_matrix)
        else:
            raise InputError(
                f"The terms' scale factors range from {scales.min():.3g} to {scales.max():.3g}; "
                "an unscaled search requires 1e-30 to 1e30.",
                {"Scale the data": {"scale": True, "grid": "auto"}},
            )
        self.basis = basis[:, self.term_indices]  # maps a point to the model's weights
        super().__init__(
            np.column_stack([terms @ self.basis, exact_fit.r_factor[:, -1]]), exact_fit.row_count
        )
        target = exact_fit.dataset.target.values
        self.target_mean = float(target.mean()) if design.has_intercept else 0.0
        self.target_scale = (
            math.sqrt(((target - self.target_mean) ** 2).mean()) or abs(self.target_mean) or 1.0
        )

    def create_model(self, point: FloatArray, is_optimal: bool = False) -> LinearModel:
        return self.exact_fit.create_model(self.basis @ point, is_optimal)

    def to_parameters(self, point: FloatArray) -> FloatArray:
        parameters: FloatArray = self.exact_fit.design.unscaling_matrix @ (self.basis @ point)
        return parameters

    def to_point(self, parameters: FloatArray) -> FloatArray:
        matrix = self.exact_fit.design.unscaling_matrix @ self.basis
        point: FloatArray = np.linalg.solve(matrix[self.term_indices], parameters[self.term_indices])
        return point

    def get_default_start(self) -> FloatArray:
        """Return an uninformed point: zero slopes, and an intercept one `target_scale` below the mean."""
        point = np.zeros(len(self.term_indices))
        point[: self.exact_fit.design.has_intercept] = self.target_mean - self.target_scale
        return point

    @property
    def max_stable_rate(self) -> float:
        """The learning rate at and above which gradient descent does not converge."""
        return 2 / float(self.hessian_eigenvalues[0])

    def get_safe_rate(self, max_rate: float = 0.1) -> float:
        return min(max_rate, float(f"{0.9 * self.max_stable_rate:.2g}"))


class DescentSearch:
    """Gradient descent in which a `step` is one iteration at first, and more as the count grows.

    `path`, `iteration_counts` and `losses` record the state after each step.
    """

    def __init__(
        self, surface: LossSurface, start_point: FloatArray, learning_rate: float, max_iterations: int
    ) -> None:
        self.surface = surface
        self.learning_rate = learning_rate
        self.max_iterations = max_iterations
        self.optimiser = GradientDescent(start_point, surface.compute_gradient, learning_rate)
        self.path = [start_point]
        self.iteration_counts = [0]
        self.losses = [float(surface.compute_loss(start_point))]
        self.converged = self._is_optimal(start_point)

    @property
    def iteration_count(self) -> int:
        return self.iteration_counts[-1]

    @property
    def is_unstable(self) -> bool:
        return self.learning_rate >= self.surface.max_stable_rate * (1 - 1e-9)

    @property
    def diverged(self) -> bool:
        if not self.is_unstable or not self.iteration_count:
            return False
        has_exploded = not self.losses[-1] < 100 * self.losses[0]
        return has_exploded or (self.iteration_count >= 30 and self.losses[-1] >= self.losses[-2])

    @property
    def done(self) -> bool:
        return self.converged or self.diverged or self.iteration_count >= self.max_iterations

    def step(self) -> None:
        remaining_count = self.max_iterations - self.iteration_count
        stride = min(1 + self.iteration_count // 25, MAX_ITERATIONS_PER_STEP, remaining_count)
        optimiser, surface = self.optimiser, self.surface
        with np.errstate(all="ignore"):
            for _ in range(1 if self.is_unstable else stride):
                optimiser.tell(surface.compute_loss(optimiser.ask()))
            self.path.append(optimiser.position)
            self.iteration_counts.append(optimiser.evaluation_count)
            self.losses.append(float(surface.compute_loss(optimiser.position)))
            self.converged = self._is_optimal(optimiser.position)
        if len(self.path) > MAX_HISTORY_LENGTH:  # downsample all but the first 100 steps
            del self.path[101::2], self.iteration_counts[101::2], self.losses[101::2]

    def create_current_model(self) -> LinearModel:
        return self.surface.create_model(self.path[-1])

    def get_best_point(self) -> FloatArray:
        return self.path[int(np.nanargmin(self.losses))] if self.is_unstable else self.path[-1]

    def _is_optimal(self, point: FloatArray) -> bool:
        surface = self.surface
        return surface.compute_excess_loss(point) <= (CONVERGENCE_TOLERANCE * surface.target_scale) ** 2


class ZoomingGridSearch:
    """Evaluates every point of a grid, one batch per step.

    With `is_integer_grid` there is one grid, of the integers 1 to 100. Otherwise the first grid covers
    the data's scale, and each later one is finer and centred on the best point.
    """

    def __init__(self, surface: LossSurface, is_integer_grid: bool) -> None:
        dimension = len(surface.term_indices)
        max_dimension = 2 if is_integer_grid else max(POINTS_PER_AXIS)
        if dimension > max_dimension:
            raise InputError(
                f"The model has {dimension} parameters, so 100 values of each would need 10^{2 * dimension} "
                f"evaluations. The grid supports up to {max_dimension} parameters.",
                {"Solve exactly": {"method": "exact"}, "Roll the bead": {"method": "descent"}},
            )
        self.surface = surface
        self.is_integer_grid = is_integer_grid
        self.best_point: FloatArray | None = None
        self.best_loss = math.inf
        self.grid_count = 0
        self.done = False
        self._previous_evaluation_count = 0
        centre = np.zeros(dimension)
        centre[: surface.exact_fit.design.has_intercept] = surface.target_mean
        self._start_grid(centre, 2 * surface.target_scale)

    @property
    def evaluation_count(self) -> int:
        return self._previous_evaluation_count + self.optimiser.evaluation_count

    @property
    def is_best_on_boundary(self) -> bool:
        best_point = self.optimiser.best_point
        return best_point is not None and any(
            value in (axis[0], axis[-1]) for value, axis in zip(best_point, self.optimiser.axes, strict=True)
        )

    def step(self) -> None:
        optimiser = self.optimiser
        optimiser.tell(self.surface.compute_loss(optimiser.ask()))
        if optimiser.best_cost < self.best_loss:
            self.best_point, self.best_loss = optimiser.best_point, optimiser.best_cost
        if not optimiser.done:
            return
        is_precise = self.half_width < 1e-3 * self.surface.target_scale
        self.done = self.is_integer_grid or self.grid_count >= MAX_GRID_COUNT or is_precise
        if not self.done and self.best_point is not None:
            self._previous_evaluation_count = self.evaluation_count
            zoom_factor = 1.5 if self.is_best_on_boundary else 10 / len(optimiser.axes[0])
            self._start_grid(self.best_point, self.half_width * zoom_factor)

    def _start_grid(self, centre: FloatArray, half_width: float) -> None:
        self.half_width = half_width
        self.grid_count += 1
        point_count = POINTS_PER_AXIS[len(centre)]
        if self.is_integer_grid:
            axes = [np.arange(1.0, 101) for _ in centre]
            batch_count = 100
        else:
            axes = [np.linspace(value - half_width, value + half_width, point_count) for value in centre]
            batch_count = 25 if self.grid_count == 1 else 5
        self.optimiser = GridSearch(axes, batch_size=math.ceil(point_count ** len(axes) / batch_count))
