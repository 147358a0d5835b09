"""Creation of Fit's presenters, and of the page's tasks. Only the modules in use are imported."""

from typing import Any

from glassbead.labs.base import Presenter, TaskLookup
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.fit import create_model_task, get_model_kind, needs_pipeline
from glassbead.tasks.fit.base import FitTask
from glassbead.tasks.fit.settings import FitSettings

MAX_PAGE_EVALUATED_ROWS = 20_000
#: The worked example in the page always predicts height from age.
EXAMPLE_SETTINGS = {"x": (), "y": ""}
#: Its first three stages always fit a straight line, starting from the sliders or the user's click.
EXAMPLE_SEARCH_SETTINGS = {**EXAMPLE_SETTINGS, "degree": 1, "intercept": True, "start": ()}


def create_presenter(task: Any) -> Presenter[Any]:
    """Return the presenter of a task from `create_task`."""
    if not isinstance(task, FitTask):
        from glassbead.labs.fit.pipeline_presenter import PipelinePresenter

        return PipelinePresenter(task, create_presenter)
    return _create_mode_presenter(_get_mode(task.settings), task, is_tutorial=False)


def create_tab(settings: FitSettings, inputs: TaskInputs, _: TaskLookup) -> Presenter[Any]:
    """Without a file, the page shows the tutorial, in which `stage` replaces `method`."""
    is_tutorial = inputs.get_file() is None
    if needs_pipeline(settings, inputs):
        from glassbead.tasks.fit.pipeline import FitPipelineTask

        return create_presenter(
            FitPipelineTask(settings, inputs, _create_pipeline_stage, record_history=True)
        )
    if not is_tutorial:
        mode = _get_mode(settings)
    elif settings.stage == "exact":
        mode = _get_mode(settings.with_changes({"method": "exact"}))
    else:
        mode = settings.stage
    return _create_mode_presenter(mode, _create_page_task(mode, settings, inputs, is_tutorial), is_tutorial)


def _get_mode(settings: FitSettings) -> str:
    """Return "formula", "learner", or the linear model's method."""
    model_kind = get_model_kind(settings)
    return settings.method if model_kind == "linear" else model_kind


def _create_pipeline_stage(settings: FitSettings, inputs: TaskInputs, **learner_options: Any) -> Any:
    return _create_page_task(_get_mode(settings), settings, inputs, False, **learner_options)


def _create_page_task(
    mode: str, settings: FitSettings, inputs: TaskInputs, is_tutorial: bool, **learner_options: Any
) -> Any:
    fixed_settings = EXAMPLE_SEARCH_SETTINGS if is_tutorial else None
    if mode == "formula":
        from glassbead.tasks.fit.formula import FormulaTask

        return FormulaTask(settings, inputs)
    if mode == "learner":
        from glassbead.tasks.fit.learner import LearnerTask

        return LearnerTask(
            settings,
            inputs,
            record_curves=True,
            max_evaluated_rows=MAX_PAGE_EVALUATED_ROWS,
            **learner_options,
        )
    if mode == "guess":
        from glassbead.tasks.fit.manual import ManualFitTask

        return ManualFitTask(settings, inputs, fixed_settings)
    if mode == "grid":
        from glassbead.tasks.fit.search import GridSearchTask

        return GridSearchTask(settings, inputs, fixed_settings)
    if mode == "descent":
        from glassbead.tasks.fit.search import GradientDescentTask

        return GradientDescentTask(settings, inputs, fixed_settings, raise_on_divergence=False)
    if is_tutorial:
        from glassbead.tasks.fit.linear import LeastSquaresTask

        return LeastSquaresTask(settings, inputs, EXAMPLE_SETTINGS)
    if settings.transform == "log":
        return create_model_task(settings, inputs)
    from glassbead.tasks.fit.descent_demo import DescentDemoTask

    return DescentDemoTask(settings, inputs)


def _create_mode_presenter(mode: str, task: Any, is_tutorial: bool) -> Presenter[Any]:
    if mode == "formula":
        from glassbead.labs.fit.formula_presenter import FormulaPresenter

        return FormulaPresenter(task)
    if mode == "learner":
        from glassbead.labs.fit.learner_presenter import LearnerPresenter

        return LearnerPresenter(task)
    if mode == "guess":
        from glassbead.labs.fit.manual_presenter import ManualFitPresenter

        return ManualFitPresenter(task, is_tutorial)
    if mode == "grid":
        from glassbead.labs.fit.grid_presenter import GridSearchPresenter

        return GridSearchPresenter(task, is_tutorial)
    if mode == "descent":
        from glassbead.labs.fit.descent_presenter import GradientDescentPresenter

        return GradientDescentPresenter(task, is_tutorial)
    from glassbead.labs.fit.exact_presenter import LeastSquaresPresenter

    return LeastSquaresPresenter(task, is_tutorial)
