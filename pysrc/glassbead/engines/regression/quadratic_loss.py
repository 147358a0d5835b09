"""The mean squared error of a linear model, as a function of its parameters: a convex quadratic.

For a line, error = k·x + b − y and loss = mean(error²). The derivative of each error is x with respect
to k and 1 with respect to b, so the gradient is 2·mean(error·x) for k and 2·mean(error) for b.
"""

from functools import cached_property
from typing import Self

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray, compute_r_factor, compute_squared_error


class QuadraticLoss:
    """The loss on `row_count` rows. `augmented_matrix` is [X | y], or its R factor."""

    def __init__(self, augmented_matrix: FloatArray, row_count: int) -> None:
        self.r_factor = compute_r_factor(augmented_matrix) / np.sqrt(row_count)
        self.features = self.r_factor[:-1, :-1]
        self.target = self.r_factor[:-1, -1]

    def __deepcopy__(self, _: object) -> Self:
        return self  # immutable

    def compute_loss(self, parameters: FloatArray) -> FloatArray:
        """Return the loss of one parameter vector, or of each row of a matrix of them."""
        return compute_squared_error(self.r_factor, parameters)

    def compute_gradient(self, parameters: FloatArray) -> FloatArray:
        """Return the partial derivative for each parameter. Descent moves in the opposite direction."""
        errors = self.features @ parameters - self.target
        gradient: FloatArray = 2 * errors @ self.features
        return gradient

    def compute_excess_loss(self, parameters: FloatArray) -> float:
        """Return the loss minus its minimum."""
        errors = self.features @ parameters - self.target
        return float(errors @ errors)

    @cached_property
    def minimiser(self) -> FloatArray:
        return np.linalg.solve(self.features, self.target)

    @cached_property
    def hessian_eigenvalues(self) -> FloatArray:
        """In descending order. Gradient descent diverges at a learning rate above 2 / largest, and at any
        lower rate needs about largest / smallest steps (the condition number) to converge."""
        singular_values: FloatArray = np.linalg.svd(self.features, compute_uv=False)
        return 2 * singular_values**2
