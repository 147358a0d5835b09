"""Optimise: find the best parameters of any function."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from glassbead.labs.base import FileInput, Lab, Presenter, TaskLookup
from glassbead.tasks.base import Task, TaskInputs
from glassbead.tasks.optimise import create_task
from glassbead.tasks.optimise.settings import EDITED_TABLE_PREFIX, OptimiseSettings

if TYPE_CHECKING:
    from glassbead.inputs.file import File
    from glassbead.views import Changes

CODE_EXTENSIONS = (".py", ".js", ".mjs", ".cjs")
SOURCE_MODULES = [
    "glassbead.engines.optimisers.base",
    "glassbead.engines.optimisers.grid_search",
    "glassbead.engines.optimisers.random_search",
    "glassbead.engines.optimisers.descent",
    "glassbead.engines.optimisers.quasi_newton",
    "glassbead.engines.optimisers.nelder_mead",
    "glassbead.engines.optimisers.swarm",
    "glassbead.engines.optimisers.cross_entropy",
    "glassbead.engines.optimisers.cma",
    "glassbead.engines.optimisers.cma_distribution",
    "glassbead.engines.optimisers.bayesian",
    "glassbead.engines.optimisers.gaussian_process",
    "glassbead.engines.optimisers.portfolio",
    "glassbead.engines.optimisers.surrogate",
    "glassbead.engines.optimisers.coordinate_search",
    "glassbead.engines.optimisers.mixed_integer_search",
    "glassbead.engines.optimisers.generator_adapter",
    "glassbead.engines.optimisers.search_run",
    "glassbead.engines.optimisers.analysis",
    "glassbead.engines.optimisers.cannon",
]


def create_presenter(task: Task[OptimiseSettings]) -> Presenter[Any]:
    from glassbead.tasks.optimise.cannon import CannonTask

    if isinstance(task, CannonTask):
        from glassbead.labs.optimise.cannon_presenter import CannonPresenter

        return CannonPresenter(task)
    from glassbead.labs.optimise.presenter import UserFunctionPresenter
    from glassbead.tasks.optimise.user_function import UserFunctionTask

    if isinstance(task, UserFunctionTask):
        return UserFunctionPresenter(task)
    return _create_experiment_tab(task.settings, task.inputs)


def _create_experiment_tab(settings: OptimiseSettings, inputs: TaskInputs) -> Presenter[Any]:
    from glassbead.labs.optimise.experiment_presenter import ExperimentPresenter
    from glassbead.tasks.optimise.experiment_editor import ExperimentTask

    return ExperimentPresenter(ExperimentTask(settings, inputs))


def create_tab(settings: OptimiseSettings, inputs: TaskInputs, task_lookup: TaskLookup) -> Presenter[Any]:
    if settings.stage == "hand":
        return _create_experiment_tab(settings, inputs)
    if settings.stage == "own":
        from glassbead.labs.optimise.presenter import create_user_function_tab

        return create_user_function_tab(settings, inputs)
    from glassbead.labs.optimise.cannon_presenter import create_cannon_tab

    return create_cannon_tab(settings, inputs)


def derive_settings(settings: OptimiseSettings, changed_names: Collection[str]) -> Changes:
    """Select the user's tab when a file is opened, and infer the ranges of an unedited spreadsheet."""
    has_spreadsheet = settings.tries and not settings.tries.startswith(EDITED_TABLE_PREFIX)
    if has_spreadsheet and {"tries", "result_column"} & set(changed_names):
        from glassbead.tasks.optimise.experiment_editor import infer_range_specs

        return {"stage": "hand", "ranges": infer_range_specs(settings.tries, settings.result_column)}
    return {"stage": "own"} if "code" in changed_names else {}


def score_file_match(file: File) -> float:
    """Score code highly if it names a cost, and a table weakly if it can be read as past tries."""
    if file.name.lower().endswith(CODE_EXTENSIONS):
        return 0.9 if b"cost" in file.data else 0.5
    from glassbead.labs.tables import load_dropped_table
    from glassbead.tasks.optimise.experiment_log import read_experiment_log

    table = load_dropped_table(file)
    if not table or not any(column.kind == "number" for column in table.columns):
        return 0.0
    return 0.2 if read_experiment_log(table, (), "", ()).space.parameters else 0.0


LAB = Lab(
    name="optimise",
    category="decide",
    question="Which settings make my function best?",
    try_this="Drag the target until none of the five angles comes near it, and then free the angle.",
    lesson="Anything with settings and a cost can be searched. How well depends on the cost: "
    "a smooth one gives hints, a flat one gives none, and a noisy one misleads.",
    settings_class=OptimiseSettings,
    create_task=create_task,
    create_presenter=create_presenter,
    create_tab=create_tab,
    tab_setting="stage",
    checkpoint_tab="own",
    source_modules=SOURCE_MODULES,
    file_inputs=[
        FileInput("file", "Open a file", CODE_EXTENSIONS, target_setting="code", max_megabytes=(1, 1)),
        FileInput(
            "spreadsheet",
            "Open a spreadsheet of tries",
            [".csv", ".xlsx", ".tsv", ".xls", ".ods"],
            target_setting="tries",
            max_megabytes=(0.7, 0.7),
            summary="Suggest the next experiment, from a table of past tries.",
        ),
    ],
    derive_settings=derive_settings,
    score_file_match=score_file_match,
)
