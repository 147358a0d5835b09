"""The bases of the linear model's presenters."""

from abc import abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from glassbead.labs.fit.presenter import FitPresenter
from glassbead.labs.fit.report import build_effect_summary, build_line_summary
from glassbead.tasks.fit.linear import LinearTask
from glassbead.tasks.fit.settings import MODEL_SETTINGS
from glassbead.views import Button, ButtonRow, Code, View

if TYPE_CHECKING:
    from glassbead.tasks.fit.search import SearchTask


class LinearPresenter[T: LinearTask](FitPresenter[T]):
    """`is_tutorial` is true for the page's worked example, which waits for Run and has a shorter result."""

    search_steps_per_second = 20.0

    def __init__(self, task: T, is_tutorial: bool) -> None:
        self.is_tutorial = is_tutorial
        super().__init__(task)

    @property
    def steps_per_second(self) -> float | None:  # type: ignore[override]
        return None if self.task.is_factorising else self.search_steps_per_second

    def _should_autorun(self) -> bool:
        return self.task.is_factorising or not self.is_tutorial

    def _get_applicable_settings(self) -> Collection[str]:
        return {"method", "x", "gaps", *MODEL_SETTINGS}

    def _get_model_name(self) -> str:
        if self.task.is_straight_line:
            return "a line, y = kx + b"
        return "a polynomial" if self.task.settings.degree > 1 else "a weighted sum of the columns"

    def _build_line_summary(self) -> View:
        model = self.task.get_model()
        return build_line_summary(model, self.task.exact_fit.compute_training_metrics(model.weights))

    def _build_effect_summary(self) -> View:
        return build_effect_summary(self.task.get_model(), self.task.dataset.sample_table)


class SearchPresenter[T: SearchTask](LinearPresenter[T]):
    #: The label of the button that opens the tutorial's next stage, and that stage.
    next_stage: tuple[str, str]

    def __init__(self, task: T, is_tutorial: bool) -> None:
        super().__init__(task, is_tutorial)
        if is_tutorial:  # these stages always fit a straight line
            self.ignored_settings = (*MODEL_SETTINGS, "start")

    @abstractmethod
    def _build_search_summary(self) -> list[View]:
        """Return the search's progress or outcome, as text."""

    def _get_applicable_settings(self) -> Collection[str]:
        return set(super()._get_applicable_settings()) - set(self.ignored_settings)

    def _get_result_cache_key(self) -> Any:
        return self.task.get_status(), self.task.settings

    def _build_interpretation(self) -> list[View]:
        if self.task.is_factorising:
            return []
        return [
            *self._build_search_summary(),
            *([self._build_effect_summary()] if self.task.converged else []),
        ]

    def _build_result_views(self) -> list[View]:
        if not self.is_tutorial:
            return super()._build_result_views()
        label, stage = self.next_stage
        return [
            self._build_line_summary(),
            *self._build_search_summary(),
            Code(self.task.get_model().format_equation()),
            ButtonRow([Button(label, changes={"stage": stage})]),
        ]

    def _build_detail_views(self) -> list[View]:
        return [] if self.is_tutorial else self._build_wide_residual_views()
