"""The Lander lab: a deep Q-network learns to land a spacecraft from reward alone."""

from typing import Any

from glassbead.labs.base import FileInput, Lab, Presenter, Subcommand, TaskLookup
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.lander import create_task
from glassbead.tasks.lander.settings import IMPROVEMENT_SETTINGS, PHYSICS_SETTINGS, LanderSettings


def create_presenter(task: Any) -> Presenter[Any]:
    from glassbead.labs.lander.presenter import EvaluationPresenter, TrainingPresenter

    return TrainingPresenter(task) if task.settings.mode == "train" else EvaluationPresenter(task)


def create_tab(settings: LanderSettings, inputs: TaskInputs, tabs: TaskLookup) -> Presenter[Any]:
    if settings.mode == "train":
        from glassbead.labs.lander.training_presenter import PreviewTrainingPresenter

        return PreviewTrainingPresenter(settings, inputs)
    from glassbead.labs.lander.playback_presenter import PRESENTER_CLASSES

    return PRESENTER_CLASSES[settings.mode](settings, inputs, tabs)


LAB = Lab(
    name="lander",
    category="decide",
    question="Can a machine learn a skill from reward alone?",
    try_this="Shove the craft and see it recover. Then train a pilot of your own, from nothing.",
    lesson=(
        "A spacecraft is never in quite the same state twice, so the maze's table would have no end of rows. "
        "A network takes its place, and carries what it learns in one state over to those like it."
    ),
    settings_class=LanderSettings,
    create_task=create_task,
    create_presenter=create_presenter,
    create_tab=create_tab,
    tab_setting="mode",
    checkpoint_tab="train",
    source_modules=[
        "glassbead.engines.reinforcement.dqn",
        "glassbead.engines.reinforcement.q_learner",
        "glassbead.engines.lander_dqn",
        "glassbead.engines.reinforcement.replay_buffer",
        "glassbead.engines.reinforcement.compiled_network",
        "glassbead.kernels.reinforcement",
        "glassbead.kernels.backpropagation",
        "glassbead.kernels.mlp",
        "glassbead.kernels.matrix_product",
        "glassbead.engines.lander",
        "glassbead.engines.reinforcement.policy_evaluation",
    ],
    file_inputs=[FileInput("file", "Open a file", [".npz"], accepts_objects=False, max_megabytes=(20, 20))],
    subcommands=[
        Subcommand(
            "fly",
            "Fly a trained pilot, and print its scores.",
            {"mode": "watch"},
            ("weights", "episodes", *PHYSICS_SETTINGS),
        ),
        Subcommand(
            "train",
            "Train a pilot from nothing.",
            {"mode": "train"},
            ("recipe", "most_episodes", *PHYSICS_SETTINGS, *IMPROVEMENT_SETTINGS),
        ),
    ],
)
