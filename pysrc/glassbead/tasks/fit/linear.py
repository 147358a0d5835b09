"""The base of the linear model's tasks, and the exact least-squares task."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from glassbead.formatting import format_count
from glassbead.inputs.table import Table
from glassbead.models.design_matrix import NumericFeature
from glassbead.models.linear import LinearModel
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.fit.base import FitTask
from glassbead.tasks.fit.dataset import RegressionDataset, select_dataset
from glassbead.tasks.fit.least_squares import IncrementalQR, LeastSquaresFit, create_design
from glassbead.tasks.fit.metrics import RegressionMetrics
from glassbead.tasks.fit.settings import FitSettings

INITIAL_BLOCK_COUNT = 2  # the constructor processes this many blocks, so that there is always a model


@dataclass(eq=False, repr=False)
class LinearTaskState:
    """`search` has `done` and `step`. It is None during factorisation, and if the task has no search."""

    block_count: int
    search: Any = None


class LinearTask(FitTask):
    """The first steps factorise the rows of a large table; the rest advance `state.search`.

    Args:
        fixed_settings: Values that override `settings`, and its later changes, in the computation.
    """

    state: LinearTaskState

    def __init__(
        self, settings: FitSettings, inputs: TaskInputs, fixed_settings: Mapping[str, Any] | None = None
    ) -> None:
        self.fixed_settings = fixed_settings or {}
        super().__init__(settings, inputs)

    def _initialise_state(self, table: Table) -> None:
        settings = self.effective_settings
        self.dataset = select_dataset(table, settings, for_linear_model=True)
        self.design = create_design(self.dataset, settings)
        self.factorisation = IncrementalQR(self._get_fitted_dataset(), self.design, settings.seed)
        self.state = LinearTaskState(min(INITIAL_BLOCK_COUNT, self.factorisation.block_count))
        self.factorisation.process_blocks(self.state.block_count)
        self.restart_search()

    def _get_fitted_dataset(self) -> RegressionDataset:
        return self.dataset

    @property
    def effective_settings(self) -> FitSettings:
        return replace(self.settings, **self.fixed_settings)

    @property
    def is_factorising(self) -> bool:
        return self.state.block_count < self.factorisation.block_count

    @property
    def exact_fit(self) -> LeastSquaresFit:
        return self.factorisation.get_fit()

    @property
    def is_straight_line(self) -> bool:
        """Whether the model is y = k·x + b."""
        design = self.design
        has_one_numeric_input = len(design.features) == 1 and isinstance(design.features[0], NumericFeature)
        has_two_terms = design.has_intercept and len(design.term_names) == 2
        return has_one_numeric_input and has_two_terms and not self.exact_fit.redundant_indices

    @property
    def done(self) -> bool:
        return not self.is_factorising and (self.state.search is None or self.state.search.done)

    def restart_search(self) -> None:
        """Start a new search, or defer it until the factorisation is complete."""
        self.state.search = None if self.is_factorising else self._create_search()

    def step(self) -> None:
        if self.is_factorising:
            self.state.block_count += 1
            self.factorisation.process_blocks(self.state.block_count)
            self.restart_search()
        else:
            self.state.search.step()

    def has_model(self) -> bool:
        return True

    def get_model(self) -> LinearModel:
        return self.exact_fit.model

    def get_metrics(self) -> RegressionMetrics:
        return self.exact_fit.metrics

    def get_progress(self) -> float | None:
        return self.state.block_count / self.factorisation.block_count if self.is_factorising else None

    def get_status(self) -> str:
        if self.is_factorising:
            processed_row_count = self.factorisation.processed_row_count
            return f"Fitted to {processed_row_count:,} of {format_count(self.dataset.row_count, 'row')}"
        return self._get_search_status()

    def get_notes(self) -> list[str]:
        return [*self.dataset.notes, *self.exact_fit.notes]

    def _get_search_fields(self) -> dict[str, Any]:
        redundant_names = [self.design.term_names[index] for index in self.exact_fit.redundant_indices]
        return {"model": "linear", "method": self.settings.method, "redundant": redundant_names}

    @abstractmethod
    def _create_search(self) -> Any:
        """Return a new value for `state.search`."""

    @abstractmethod
    def _get_search_status(self) -> str: ...


class LeastSquaresTask(LinearTask):
    """Solves exactly, so it is done as soon as the rows are factorised."""

    def _create_search(self) -> Any:
        return None

    def _get_search_status(self) -> str:
        return "Solved exactly"
