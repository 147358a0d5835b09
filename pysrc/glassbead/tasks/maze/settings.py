"""The Maze lab's settings."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from glassbead.engines.reinforcement.maze import MAX_MAZE_SIZE, Rewards
from glassbead.engines.reinforcement.q_learning import QLearningConfig
from glassbead.tasks.maze.examples import EXAMPLES
from glassbead.tasks.settings import Settings, define_setting

WHEN_Q_LEARNING = {"method": ["all", "q"]}
DEFAULT_REWARDS = Rewards()
DEFAULT_CONFIG = QLearningConfig()


@dataclass(frozen=True, kw_only=True)
class MazeSettings(Settings):
    method: str = define_setting(
        "all",
        "Method",
        "Breadth-first search, value iteration, Q-learning, or all three side by side.",
        choices={"all": "Side by side", "bfs": "Search", "value": "Value iteration", "q": "Q-learning"},
        widget="tabs",
    )
    example: str = define_setting(
        "rooms",
        "Example",
        "The maze to use when there is no file.",
        choices={name: example.label for name, example in EXAMPLES.items()},
        primary=True,
        when={"file": [False]},
    )
    size: int = define_setting(
        15,
        "Size",
        "The rows and columns of a generated maze.",
        minimum=3,
        maximum=MAX_MAZE_SIZE,
        primary=True,
        when={"file": [False], "example": ["generated"]},
    )
    slip: float = define_setting(
        0.0,
        "Slipperiness",
        "The chance that a move goes to one side or the other instead.",
        minimum=0,
        maximum=0.9,
        step=0.05,
        widget="slider",
        primary=True,
        file_specific=True,
    )
    exploration: float = define_setting(
        DEFAULT_CONFIG.epsilon,
        "Exploration",
        "The chance, at first, that Q-learning makes a random move.",
        minimum=0,
        maximum=1,
        step=0.05,
        widget="slider",
        primary=True,
        when=WHEN_Q_LEARNING,
        file_specific=True,
    )
    decay: float = define_setting(
        DEFAULT_CONFIG.epsilon_decay,
        "Exploration decay",
        "Exploration is multiplied by this after each walk.",
        minimum=0,
        maximum=1,
        step=0.001,
        when=WHEN_Q_LEARNING,
        file_specific=True,
    )
    rate: float = define_setting(
        DEFAULT_CONFIG.learning_rate,
        "Learning rate",
        "How far a value moves towards its target. On a slippery floor it fades as the walks go by.",
        minimum=0.01,
        maximum=1,
        step=0.01,
        when=WHEN_Q_LEARNING,
    )
    discount: float = define_setting(
        DEFAULT_REWARDS.discount,
        "Discount",
        "What a reward is worth one move sooner.",
        minimum=0.1,
        maximum=0.9999,
        step=0.0001,
    )
    step_reward: float = define_setting(
        DEFAULT_REWARDS.step,
        "Reward for a move",
        "What an ordinary move earns.",
        minimum=-1e6,
        maximum=1e6,
        file_specific=True,
    )
    goal_reward: float = define_setting(
        DEFAULT_REWARDS.goal, "Reward for the goal", "What reaching it earns.", minimum=-1e6, maximum=1e6
    )
    pit_reward: float = define_setting(
        DEFAULT_REWARDS.pit, "Reward for a pit", "What falling in earns.", minimum=-1e6, maximum=1e6
    )
    hope: float | None = define_setting(
        None,
        "Starting value",
        "What Q-learning expects of an untried move. By default it is the goal's reward, so that all are "
        "tried.",
        minimum=-1e6,
        maximum=1e6,
        when=WHEN_Q_LEARNING,
        file_specific=True,
    )
    walks: int = define_setting(
        DEFAULT_CONFIG.max_episodes,
        "Walks",
        "The most walks that Q-learning may take. It stops sooner if nothing surprises it any more.",
        minimum=1,
        maximum=1_000_000,
        when=WHEN_Q_LEARNING,
    )
    moves: int = define_setting(
        DEFAULT_CONFIG.max_steps,
        "Moves",
        "The most moves that Q-learning may make.",
        minimum=1,
        maximum=10**9,
        when=WHEN_Q_LEARNING,
    )
    encoding: str = define_setting(
        "",
        "Encoding",
        "The file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.",
        interface="command",
    )
    brush: str = define_setting(
        "wall",
        "Brush",
        "What a touch on the maze does.",
        choices=["wall", "pit", "floor", "start", "goal", "inspect"],
        widget="hidden",
        live=True,
        interface="page",
    )
    painted: str = define_setting(
        "",
        "Painted maze",
        "The maze as it was painted, with / between rows.",
        widget="hidden",
        live=True,
        interface="page",
        file_specific=True,
        private=True,
    )


def derive_settings(settings: MazeSettings, changed_names: Collection[str]) -> dict[str, Any]:
    """Return the settings of a newly selected example, and clear `painted` when the base maze changes."""
    if "size" in changed_names and "example" not in changed_names:
        return {"example": "generated", "painted": ""}
    if "example" in changed_names:
        defaults = {
            name: getattr(MazeSettings, name) for example in EXAMPLES.values() for name in example.settings
        }
        return {**defaults, **EXAMPLES[settings.example].settings, "painted": ""}
    return {"painted": ""} if "seed" in changed_names and settings.example == "generated" else {}
