"""The Tetris lab: inspect a bot's moves, play against it, estimate its strength, and tune its weights."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from glassbead.labs.base import FileInput, Lab, Presenter, Subcommand, TaskLookup
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.tetris.factory import create_task
from glassbead.tasks.tetris.settings import TetrisSettings

if TYPE_CHECKING:
    from glassbead.inputs.file import File
    from glassbead.views import Changes

BOT_FLAGS = ("weights", "features", "weight", "look_ahead", "own_feature", "height")
TUNING_FLAGS = (
    "method",
    "features",
    "own_feature",
    "budget",
    "generations",
    "population",
    "practice_height",
    "awkward",
    "look_ahead",
    "workers",
    "scheduler",
)
SOURCE_MODULES = (
    "glassbead.kernels.tetris_features",
    "glassbead.kernels.tetris_moves",
    "glassbead.kernels.tetris_bounds",
    "glassbead.kernels.tetris",
    "glassbead.engines.tetris.bot",
    "glassbead.engines.tetris.board",
    "glassbead.engines.tetris.pieces",
    "glassbead.engines.tetris.presets",
    "glassbead.engines.tetris.games",
    "glassbead.engines.tetris.splitting_estimator",
    "glassbead.engines.tetris.tuning",
)
PAGE_BUDGET_DIVISOR = 2
PAGE_PIECES_PER_STEP = 10_000


def create_presenter(task: Any) -> Presenter[Any]:
    """Return the presenter for a task from `create_task`. Only that mode's modules are imported."""
    if task.settings.mode == "rate":
        from glassbead.labs.tetris.evaluation import EvaluationPresenter

        return EvaluationPresenter(task)
    if task.settings.mode == "tune":
        from glassbead.labs.tetris.tuning import TuningPresenter

        return TuningPresenter(task)
    from glassbead.labs.tetris.simulation import SimulationPresenter

    return SimulationPresenter(task)


def create_tab(settings: TetrisSettings, inputs: TaskInputs, _tabs: TaskLookup) -> Presenter[Any]:
    if settings.mode == "play":
        from glassbead.labs.tetris.playback import PlaybackPresenter
        from glassbead.tasks.tetris.playback import PlaybackTask

        return PlaybackPresenter(PlaybackTask(settings, inputs))
    if settings.mode == "yourself":
        from glassbead.labs.tetris.versus import VersusPresenter
        from glassbead.tasks.tetris.versus import VersusTask

        return VersusPresenter(VersusTask(settings, inputs))
    if settings.mode == "rate":
        from glassbead.tasks.tetris.evaluation import EvaluationTask

        return create_presenter(
            EvaluationTask(settings, inputs, accept_code_file=False, budget_divisor=PAGE_BUDGET_DIVISOR)
        )
    from glassbead.tasks.tetris.tuning import TuningTask

    task = TuningTask(
        settings, inputs, accept_code_file=False, pieces_per_step=PAGE_PIECES_PER_STEP, restore_features=True
    )
    return create_presenter(task)


def derive_settings(settings: TetrisSettings, changed_names: Collection[str]) -> Changes:
    """Clear the previous bot's overrides when another bot is selected."""
    return {"features": (), "weight": (), "look_ahead": None} if "weights" in changed_names else {}


def score_file_match(file: File) -> float:
    prefix = file.data[:1000]
    return 0.9 if b'"kind": "tetris"' in prefix or b"holes" in prefix else 0.0


LAB = Lab(
    name="tetris",
    category="decide",
    question="How does a bot choose a move, and learn to choose better?",
    try_this="Watch the simple bot bury itself, then open Tune and grow a far better one from nothing.",
    lesson="A bot with fixed weights is AI, but it is not learning: it plays as well on its first day as on "
    "its last. Let a search choose the weights by their results, and it becomes machine learning.",
    settings_class=TetrisSettings,
    create_task=create_task,
    create_presenter=create_presenter,
    create_tab=create_tab,
    tab_setting="mode",
    source_modules=SOURCE_MODULES,
    file_inputs=[
        FileInput("file", "A saved bot", (".npz", ".json"), accepts_objects=False, max_megabytes=(5, 5)),
        FileInput(
            "code", "A Python file that defines feature(board).", (), has_flag=True, max_megabytes=(1, 1)
        ),
    ],
    subcommands=[
        Subcommand(
            "play", "Play one game, or many at once.", {"mode": "play"}, (*BOT_FLAGS, "games", "pieces")
        ),
        Subcommand(
            "rate",
            "Estimate the mean lines of a game too long to play.",
            {"mode": "rate"},
            (*BOT_FLAGS, "budget"),
        ),
        Subcommand("tune", "Find weights from nothing.", {"mode": "tune"}, TUNING_FLAGS),
    ],
    derive_settings=derive_settings,
    score_file_match=score_file_match,
)
