"""The Lander lab's settings."""

from dataclasses import dataclass

from glassbead.tasks.settings import Settings, define_setting

IMPROVEMENT_SETTINGS = ("double", "lookahead", "hold", "mirror", "scale", "impatience")
PHYSICS_SETTINGS = ("gravity", "wind")
WHEN_TRAINING = {"mode": ["train"]}


def define_improvement(label: str, help_text: str) -> bool:
    """Return the field for a switch that disables one improvement over the textbook DQN."""
    return define_setting(True, label, help_text, when={**WHEN_TRAINING, "recipe": ["fast", "long"]})


@dataclass(frozen=True, kw_only=True)
class LanderSettings(Settings):
    mode: str = define_setting(
        "watch",
        "Mode",
        "Watch the pilot, compare it with its younger selves, take the controls, or train a new one.",
        choices={"watch": "Watch", "compare": "Early to late", "play": "Fly it yourself", "train": "Train"},
        widget="tabs",
        live=True,
        file_specific=True,
    )
    trained: bool = define_setting(
        False,
        "Fly the trained pilot",
        "Fly the pilot that was trained in this page.",
        widget="hidden",
        live=True,
        interface="page",
        file_specific=True,
    )
    recipe: str = define_setting(
        "fast",
        "Recipe",
        "Fast has every improvement and textbook has none; both stop once solved. Long goes on to polish.",
        choices={"fast": "Fast", "textbook": "Textbook", "long": "Long"},
        primary=True,
        when=WHEN_TRAINING,
    )
    wind: float = define_setting(
        0.0,
        "Wind",
        "The strongest gust, in newtons. It twists the craft as well.",
        minimum=0,
        maximum=20,
        step=1,
        widget="slider",
        primary=True,
        live=True,
    )
    gravity: float = define_setting(
        10.0,
        "Gravity",
        "In metres per second squared.",
        minimum=1,
        maximum=12,
        step=0.5,
        widget="slider",
        primary=True,
        live=True,
    )
    episodes: int = define_setting(
        10, "Episodes", "How many flights to make.", minimum=1, maximum=1_000_000, interface="command"
    )
    weights: str = define_setting(
        "",
        "Weights",
        "A model file to fly in place of the shipped pilot.",
        interface="command",
        file_input_name="file",
    )
    most_episodes: int | None = define_setting(
        None,
        "Most episodes",
        "Stop training after this many, solved or not. Fast and textbook allow 2,000.",
        minimum=1,
        maximum=100_000,
        live=True,
        when=WHEN_TRAINING,
    )
    double: bool = define_improvement(
        "Double Q-learning", "One network picks the next action, and another values it."
    )
    lookahead: bool = define_improvement(
        "Look ahead", "Learn from the rewards of several decisions, not one."
    )
    hold: bool = define_improvement("Hold each decision", "In training, keep to an action for a few steps.")
    mirror: bool = define_improvement("Mirror", "Learn from each flight's mirror image too.")
    scale: bool = define_improvement("Scale", "Bring inputs and rewards near to 1 in size.")
    impatience: bool = define_improvement("Impatience", "The learner charges itself a little for every step.")
