"""The Agent lab's settings."""

from dataclasses import dataclass

from glassbead.models.agent import MAX_EPISODE_STEPS
from glassbead.tasks.agent.examples import DEFAULT_EXAMPLE, EXAMPLE_SOURCES
from glassbead.tasks.settings import Settings, define_setting

WHEN_TRAINING = {"mode": ["train"]}


@dataclass(frozen=True, kw_only=True)
class AgentSettings(Settings):
    mode: str = define_setting(
        "train",
        "Mode",
        "Train an agent, watch it play, or play the game yourself.",
        choices={"train": "Train", "watch": "Watch", "play": "Play it yourself"},
        widget="tabs",
        live=True,
        file_specific=True,
        interface="page",
    )
    code: str = define_setting(
        EXAMPLE_SOURCES[DEFAULT_EXAMPLE],
        "Your game",
        "JavaScript or Python that defines Game, with actions, reset(), step(action) and optionally draw().",
        widget="code",
        interface="page",
    )
    example: str = define_setting(
        DEFAULT_EXAMPLE,
        "Example",
        "The game to use if none is given.",
        choices=list(EXAMPLE_SOURCES),
        interface="command",
    )
    target: float | None = define_setting(
        None,
        "Target score",
        "Stop once the mean score over fresh episodes reaches this.",
        primary=True,
        live=True,
        file_specific=True,
        when=WHEN_TRAINING,
    )
    steps: int | None = define_setting(
        None,
        "Most steps",
        "Stop after this many steps of training. By default, it stops when it no longer improves.",
        minimum=1,
        maximum=1_000_000_000,
        primary=True,
        live=True,
        when=WHEN_TRAINING,
    )
    episodes: int = define_setting(
        100, "Episodes", "How many episodes to play.", minimum=1, maximum=1_000_000, interface="command"
    )
    episode_steps: int | None = define_setting(
        None,
        "Longest episode",
        "Cut each episode off after this many steps. The default is 1,000, or more if random play lasts longer.",
        minimum=1,
        maximum=MAX_EPISODE_STEPS,
        file_specific=True,
        when=WHEN_TRAINING,
    )
    check_reward: bool = define_setting(
        True,
        "Check the reward",
        "Refuse a game whose reward never varies in random play.",
        file_specific=True,
        when=WHEN_TRAINING,
    )
    timeout: float = define_setting(
        10.0,
        "Timeout",
        "Stop the game if a step of all its instances takes longer than this many seconds.",
        minimum=0.001,
        maximum=1_000_000,
        interface="command",
    )
    seed: int = define_setting(
        0, "Seed", "The same seed gives the same result.", minimum=0, maximum=2**32 - 1, when=WHEN_TRAINING
    )
