"""Fit's tasks: regression by least squares, gradient descent, a grid, a formula or a learner."""

from typing import Any

from glassbead.errors import InputError
from glassbead.tasks.base import Task, TaskInputs
from glassbead.tasks.fit.base import FitTask
from glassbead.tasks.fit.settings import FitSettings


def create_task(settings: FitSettings, inputs: TaskInputs) -> Task[FitSettings]:
    """Return the task that `settings` selects. Only that task's modules are imported."""
    model_kind = get_model_kind(settings)
    if model_kind != "linear" and settings.method != "exact":
        raise InputError(
            f"The method {settings.method!r} requires the linear model. "
            "A formula, a tree, boosting and a network each have their own optimiser.",
            {"Use its own search": {"method": "exact"}},
        )
    if not needs_pipeline(settings, inputs):
        task = create_model_task(settings, inputs)
        task.validate_prediction_row()  # so that a misspelt column name fails before the fit
        return task
    from glassbead.tasks.fit.pipeline import FitPipelineTask

    pipeline = FitPipelineTask(settings, inputs, create_model_task)
    pipeline.validate_prediction_row()
    return pipeline if pipeline.is_auto or pipeline.leaking_columns else pipeline.current_task


def needs_pipeline(settings: FitSettings, inputs: TaskInputs) -> bool:
    """Return whether the fit can involve a choice of model or a leaking column."""
    has_table = inputs.get_file() is not None or inputs.objects.get("file") is not None
    return has_table and settings.method == "exact" and get_model_kind(settings) != "formula"


def create_model_task(settings: FitSettings, inputs: TaskInputs, **learner_options: Any) -> FitTask:
    """Return the task that fits one model. Here, "auto" is the linear model."""
    model_kind = get_model_kind(settings)
    if model_kind == "formula":
        from glassbead.tasks.fit.formula import FormulaTask

        return FormulaTask(settings, inputs)
    if model_kind == "learner":
        from glassbead.tasks.fit.learner import LearnerTask

        return LearnerTask(settings, inputs, **learner_options)
    if settings.method != "exact":
        from glassbead.tasks.fit.search import GradientDescentTask, GridSearchTask

        return (GradientDescentTask if settings.method == "descent" else GridSearchTask)(settings, inputs)
    if settings.transform == "log":
        from glassbead.tasks.fit.log_target import LogLinearTask

        return LogLinearTask(settings, inputs)
    from glassbead.tasks.fit.linear import LeastSquaresTask

    return LeastSquaresTask(settings, inputs)


def get_model_kind(settings: FitSettings) -> str:
    """Return the stored kind of the first model that `settings` fits: linear, formula or learner."""
    is_linear, has_formula = settings.model in ("auto", "linear"), bool(settings.formula.strip())
    if settings.transform == "log" and (has_formula or (is_linear and settings.method != "exact")):
        raise InputError(
            "A log target cannot be combined with a formula, with descent or with a grid.",
            {"Fit the target as it is": {"transform": "auto"}},
        )
    if not has_formula:
        return "linear" if is_linear else "learner"
    if not is_linear:
        raise InputError(
            f"A formula defines its own model, so it cannot be combined with the model {settings.model!r}.",
            {"Fit the formula": {"model": "linear"}, f"Fit the {settings.model} model": {"formula": ""}},
        )
    return "formula"
