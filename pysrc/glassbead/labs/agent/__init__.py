"""The Agent lab: teach it your own game, and put the trained player back in it."""

import re
from typing import TYPE_CHECKING, Any

from glassbead.labs.base import Argument, FileInput, Lab, Presenter, Subcommand, TaskLookup
from glassbead.tasks.agent import create_task
from glassbead.tasks.agent.settings import AgentSettings
from glassbead.tasks.base import TaskInputs

if TYPE_CHECKING:
    from glassbead.inputs.file import File

GAME_EXTENSIONS = (".js", ".mjs", ".cjs", ".py")
COST_PATTERN = re.compile(rb"\b(?:def|function|const) cost\b")
GAME_HELP = "A .js, .mjs or .py file that defines Game, or gymnasium:ID. Without one, an example runs."


def create_presenter(task: Any) -> Presenter[Any]:
    from glassbead.labs.agent.presenter import ReportPresenter

    return ReportPresenter(task)


def create_tab(settings: AgentSettings, inputs: TaskInputs, tabs: TaskLookup) -> Presenter[Any]:
    if settings.mode == "train":
        from glassbead.labs.agent.training_presenter import TrainingPresenter

        return TrainingPresenter(settings, inputs)
    from glassbead.labs.agent.playback_presenter import ManualControlPresenter, PlaybackPresenter

    return (PlaybackPresenter if settings.mode == "watch" else ManualControlPresenter)(settings, inputs, tabs)


def score_file_match(file: File) -> float:
    """Return 1 for an agent or a game, and 0 for a cost. Code with both or neither may be meant for either lab."""
    if not file.name.lower().endswith(GAME_EXTENSIONS):
        return float(b'"kind": "agent' in file.data[:1000])
    words = set(re.findall(rb"\b(?:Game|reset|step)\b", file.data))
    has_game = b"Game" in words or {b"reset", b"step"} <= words
    return 0.4 if has_game == bool(COST_PATTERN.search(file.data)) else float(has_game)


LAB = Lab(
    name="agent",
    category="decide",
    question="Can it learn to play my game?",
    try_this="Delete the ball's velocity from what Paddle observes, and see how much of the score is left.",
    lesson=(
        "The lander's way of learning needs nothing of the lander: only something to observe, actions to take "
        "and a reward. What it can learn depends on what you let it see, and on what you reward."
    ),
    settings_class=AgentSettings,
    create_task=create_task,
    create_presenter=create_presenter,
    create_tab=create_tab,
    tab_setting="mode",
    checkpoint_tab="train",
    source_modules=[
        "glassbead.engines.reinforcement.trainer",
        "glassbead.engines.reinforcement.q_learner",
        "glassbead.engines.reinforcement.sac_learner",
        "glassbead.engines.reinforcement.collector",
        "glassbead.engines.reinforcement.replay_buffer",
        "glassbead.engines.reinforcement.scaling",
        "glassbead.engines.reinforcement.selection",
        "glassbead.engines.reinforcement.policy",
        "glassbead.engines.reinforcement.evaluation",
        "glassbead.kernels.reinforcement",
    ],
    file_inputs=[
        FileInput(
            "file",
            "Open a file",
            GAME_EXTENSIONS,
            target_setting="code",
            max_megabytes=(1, 1),
            reference_prefix="gymnasium:",
        ),
        FileInput("model", "Open a model", [".npz"], max_megabytes=(20, 20)),
    ],
    subcommands=[
        Subcommand(
            "train",
            "Train an agent on a game.",
            {"mode": "train"},
            ("steps", "target", "episode_steps", "check_reward", "timeout", "example"),
            [Argument("game", "file", GAME_HELP)],
        ),
        Subcommand(
            "play",
            "Score a trained agent on a game, beside random play.",
            {"mode": "watch"},
            ("episodes", "episode_steps", "timeout", "example"),
            [
                Argument("model", "model", "The model file that training saved."),
                Argument("game", "file", GAME_HELP),
            ],
        ),
    ],
    score_file_match=score_file_match,
)
