"""The task that fits a formula: search for an initial guess, optimise, and cross-validate."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from glassbead.engines.regression.curve_fit import LOOSE_TOLERANCE, CurveFitProblem, LevenbergMarquardt
from glassbead.engines.regression.least_squares import solve_least_squares
from glassbead.errors import InputError
from glassbead.formatting import format_list
from glassbead.inputs.table import Table
from glassbead.model_selection.folds import sample_rows
from glassbead.models.design_matrix import NumericFeature
from glassbead.models.formula import FormulaModel, bind_features
from glassbead.models.regression import FitUncertainty
from glassbead.tasks.fit.base import FitTask
from glassbead.tasks.fit.formula_binding import bind_formula
from glassbead.tasks.fit.metrics import FOLD_COUNT, RegressionMetrics, can_cross_validate
from glassbead.tasks.fit.settings import parse_start_values

if TYPE_CHECKING:
    from glassbead.engines.regression.initial_guess import InitialGuessSearch

MAX_STEPS = 1000
MAX_LARGE_TABLE_STEPS = 100  # for more than WARM_UP_ROW_COUNT rows
MAX_FOLD_STEPS = 30
SEARCH_ROW_COUNT = 250  # the sample for the initial guess search
WARM_UP_ROW_COUNT = 4000  # the sample for the first steps on a larger table
SINGLE_FOLD_ROW_COUNT = 10_000  # from this many rows, only one fold is scored
PHASE_STATUSES = {"search": "Looking for a start", "validate": "Scoring on held-out rows", "done": "Fitted"}


@dataclass(eq=False, repr=False)
class FormulaFitState:
    """The phases are in order; only a large table has "warm_up".

    Attributes:
        stalled_solver: The result from the user's start values, if it was degenerate or did not converge.
        fold_solver: The refit without the fold that is being scored.
        fold_errors: The squared error of each scored fold.
        iterate_count: The number of parameter vectors visited, each initial guess included.
    """

    phase: Literal["search", "warm_up", "fit", "validate", "done"] = "search"
    search: InitialGuessSearch | None = None
    solver: LevenbergMarquardt | None = None
    stalled_solver: LevenbergMarquardt | None = None
    fold_solver: LevenbergMarquardt | None = None
    fold_errors: list[float] = field(default_factory=list)
    iterate_count: int = 0
    notes: list[str] = field(default_factory=list)


class FormulaTask(FitTask):
    state: FormulaFitState
    equation_separator = "; "

    def _initialise_state(self, table: Table) -> None:
        expression, self.parameter_names, self.dataset = bind_formula(table, self.settings)
        dataset, row_count = self.dataset, self.dataset.row_count
        self.features = [NumericFeature.from_column(column) for column in dataset.input_columns]
        columns = bind_features(self.features, [column.values for column in dataset.input_columns])
        self.problem = CurveFitProblem(expression, self.parameter_names, columns, dataset.target.values)
        self.search_problem = self.problem.take_rows(sample_rows(row_count, SEARCH_ROW_COUNT))
        self.warm_up_problem = self.problem.take_rows(sample_rows(row_count, WARM_UP_ROW_COUNT))
        self.fold_ids, fold_count = dataset.split_plan.assign_folds(row_count, FOLD_COUNT, self.settings.seed)
        is_large = row_count >= SINGLE_FOLD_ROW_COUNT and dataset.split_plan.kind == "random"
        self.scored_fold_count = 1 if is_large else fold_count
        self.start_values = parse_start_values(self.settings, self.parameter_names)
        self.state = FormulaFitState()
        if self.has_all_start_values:
            self._start_solver(np.array([self.start_values[name] for name in self.parameter_names]))
        else:
            self._start_search(self.start_values)

    @property
    def is_target_guessed(self) -> bool:
        return super().is_target_guessed and "=" not in self.settings.formula

    @property
    def has_all_start_values(self) -> bool:
        return len(self.start_values) == len(self.parameter_names)

    @property
    def done(self) -> bool:
        return self.state.phase == "done"

    @property
    def converged(self) -> bool:
        solver = self.state.solver
        return self.state.phase in ("validate", "done") and bool(solver and solver.converged)

    def step(self) -> None:
        if self.state.phase == "search":
            self._advance_search()
        elif self.state.phase == "validate":
            self._advance_validation()
        else:
            self._advance_solver()

    def get_model(self) -> FormulaModel | None:
        solver = self._get_best_solver()
        if not solver:
            return None
        return self._cache.get_or_compute(
            "model",
            (solver.parameters.tolist(), len(self.state.fold_errors)),
            lambda: self._create_model(solver),
        )

    def get_metrics(self) -> RegressionMetrics | None:
        solver, fold_errors, target = self._get_best_solver(), self.state.fold_errors, self.problem.target
        if not solver:
            return None
        metrics = RegressionMetrics.from_loss(target, solver.cost / self.dataset.row_count)
        if len(fold_errors) < self.scored_fold_count:
            return metrics
        return metrics.with_cross_validation(target, self.fold_ids, sum(fold_errors), self.scored_fold_count)

    def get_notes(self) -> list[str]:
        notes, solver = [*self.dataset.notes, *self.state.notes], self.state.solver
        if self.done and solver and (names := self._find_unidentifiable_parameters(solver)):
            notes.append(
                f"The data cannot settle {format_list(names)}: other values would fit just as well. "
                "The predictions stand; to pin the parameters down, simplify the formula."
            )
        if self.done and not self.converged:
            notes.append(
                "The fit did not converge: a parameter keeps drifting. The formula may not suit these data."
            )
        return notes

    def get_status(self) -> str:
        return PHASE_STATUSES.get(self.state.phase, f"Step {self.state.iterate_count - 1}")

    def _get_search_fields(self) -> dict[str, Any]:
        return {
            "model": "formula",
            "steps": max(self.state.iterate_count - 1, 0),
            "converged": self.converged,
        }

    def _start_search(self, start_values: dict[str, float]) -> None:
        from glassbead.engines.regression.initial_guess import InitialGuessSearch

        self.state.phase = "search"
        self.state.search = InitialGuessSearch(self.search_problem, start_values, self.settings.seed)

    def _advance_search(self) -> None:
        search, stalled_solver = self.state.search, self.state.stalled_solver
        assert search
        search.step(self.search_problem)
        if not search.done:
            return
        if search.best_parameters is not None:
            self._start_solver(search.best_parameters)
        elif stalled_solver:
            self._start_solver(stalled_solver.parameters)
        else:
            raise self._create_undefined_error(
                [self.start_values.get(name, 1.0) for name in self.parameter_names]
            )

    def _start_solver(self, initial_guess: Any) -> None:
        state = self.state
        needs_warm_up = self.dataset.row_count > WARM_UP_ROW_COUNT and state.phase != "warm_up"
        state.phase = "warm_up" if needs_warm_up else "fit"
        state.solver = LevenbergMarquardt(
            self.warm_up_problem if needs_warm_up else self.problem, initial_guess
        )
        if state.solver.cost == math.inf:
            raise self._create_undefined_error(initial_guess)
        state.iterate_count += 1

    def _advance_solver(self) -> None:
        state, solver = self.state, self.state.solver
        assert solver
        if not solver.converged:
            solver.step(self.warm_up_problem if state.phase == "warm_up" else self.problem)
            state.iterate_count += 1
        max_steps = MAX_STEPS if self.dataset.row_count <= WARM_UP_ROW_COUNT else MAX_LARGE_TABLE_STEPS
        if not solver.converged and solver.step_count < max_steps:
            return
        if state.phase == "warm_up":
            self._start_solver(solver.parameters)
        else:
            self._finish_fit(solver)

    def _finish_fit(self, solver: LevenbergMarquardt) -> None:
        """Move on to validation, unless the user's start values stalled and no search has been tried."""
        state = self.state
        can_retry = self.start_values and not state.stalled_solver
        if can_retry and (self._find_unidentifiable_parameters(solver) or not solver.converged):
            state.stalled_solver = solver
            self._start_search({})
            return
        if state.stalled_solver and solver.cost < state.stalled_solver.cost * (1 - 1e-6):
            state.notes.append(
                "The search got stuck from the start values given, so it found a start of its own."
            )
        elif state.stalled_solver:
            state.solver = state.stalled_solver
        can_validate = can_cross_validate(self.fold_ids, self.scored_fold_count, len(self.parameter_names))
        state.phase = "validate" if can_validate else "done"

    def _advance_validation(self) -> None:
        """Take one step of the refit without the next fold. When the refit ends, score that fold."""
        state, fold_id = self.state, len(self.state.fold_errors)
        assert state.solver
        training_problem = self._cache.get_or_compute(
            "training_problem", fold_id, lambda: self.problem.take_rows(self.fold_ids != fold_id)
        )
        if state.fold_solver is None:
            state.fold_solver = LevenbergMarquardt(training_problem, state.solver.parameters, LOOSE_TOLERANCE)
        fold_solver = state.fold_solver
        if not fold_solver.converged:
            fold_solver.step(training_problem)
        if fold_solver.converged or fold_solver.step_count >= MAX_FOLD_STEPS:
            test_problem = self.problem.take_rows(self.fold_ids == fold_id)
            state.fold_errors.append(test_problem.compute_cost(fold_solver.parameters))
            state.fold_solver = None
            if len(state.fold_errors) == self.scored_fold_count:
                state.phase = "done"

    def _find_unidentifiable_parameters(self, solver: LevenbergMarquardt) -> list[str]:
        """Return the parameters whose Jacobian columns are zero or depend on earlier ones."""
        independent_indices = solve_least_squares(np.nan_to_num(solver.r_factor)).independent_indices
        return [name for index, name in enumerate(self.parameter_names) if index not in independent_indices]

    def _get_best_solver(self) -> LevenbergMarquardt | None:
        """Return a solver at the best parameters so far, evaluated on every row."""
        state = self.state
        if state.phase not in ("search", "warm_up"):
            return state.solver
        search_parameters = state.search.best_parameters if state.search else None
        parameters = state.solver.parameters if state.solver else search_parameters
        if parameters is None:
            return None
        solver = self._cache.get_or_compute(
            "best_solver", parameters.tolist(), lambda: LevenbergMarquardt(self.problem, parameters)
        )
        return solver if solver.cost < math.inf else None

    def _create_model(self, solver: LevenbergMarquardt) -> FormulaModel:
        covariance_root = solve_least_squares(np.nan_to_num(solver.r_factor)).covariance_root
        uncertainty = FitUncertainty.from_squared_error(covariance_root, solver.cost, self.dataset.row_count)
        if self.dataset.split_plan.kind != "random" and (metrics := self.get_metrics()):
            uncertainty.held_out_std = metrics.test_rmse
        return FormulaModel(
            self.dataset.target.name,
            self.features,
            solver.parameters,
            uncertainty,
            self.problem.expression,
            self.parameter_names,
            self.dataset.schema,
        )

    def _create_undefined_error(self, parameters: Any) -> InputError:
        undefined_mask = ~np.isfinite(self.problem.evaluate_formula(parameters)[0])
        row_index = int(undefined_mask.argmax())
        row_text = ", ".join(
            f"{column.name} = {column.select_rows([row_index]).cells()[0]}"
            for column in self.dataset.input_columns
        )
        failure = f"no value where {row_text}" if undefined_mask.any() else "values whose squares overflow"
        context = (
            "At these start values" if self.has_all_start_values else "At the start values that were tried"
        )
        return InputError(
            f"{context}, the formula has {failure}. Look for a division by zero, the log or root of a negative "
            "number, or an exp that overflows; then change the formula or the start values.",
            {"Find a start for me": {"start": ()}} if self.start_values else {},
        )
