"""The Chance lab's settings."""

from dataclasses import dataclass

from glassbead.tasks.settings import define_setting
from glassbead.tasks.tables import TableSettings


@dataclass(frozen=True, kw_only=True)
class ChanceSettings(TableSettings):
    example: str = define_setting(
        "rain",
        "Example",
        "What to draw from when you give nothing.",
        choices={"rain": "Rain", "coin": "Coin", "dice": "Dice", "weather": "Weather chain"},
        widget="tabs",
        when={"file": [False]},
    )
    weights: tuple[str, ...] = define_setting(
        (),
        "Your own weights",
        "NAME=WEIGHT for each outcome, as in rain=8. A weight may be 0.25, 1/6, 27% or ||||.",
        widget="lines",
        primary=True,
        file_specific=True,
        private=True,
        when={"file": [False]},
    )
    observed: tuple[str, ...] = define_setting(
        (),
        "Or what you saw",
        "Outcomes to tally, in order, as in H T T H.",
        widget="lines",
        primary=True,
        file_specific=True,
        private=True,
        when={"file": [False]},
    )
    column: str = define_setting(
        "",
        "Column",
        "The table's column of outcomes. Without it, the last one of labels.",
        primary=True,
        file_specific=True,
        when={"file": [True]},
    )
    counts: str = define_setting(
        "",
        "Counts",
        "A column that says how many times each row counts.",
        primary=True,
        file_specific=True,
        when={"file": [True], "chain": [False]},
    )
    chain: bool = define_setting(
        False,
        "Markov chain",
        "Learn what follows what, so that each draw depends on the last.",
        primary=True,
        file_specific=True,
    )
    start: str = define_setting(
        "",
        "Start from",
        "The state to walk and forecast from. Without it, the sequence's last.",
        primary=True,
        file_specific=True,
        when={"chain": [True]},
    )
    ahead: int = define_setting(
        2,
        "Steps ahead",
        "How far to forecast.",
        minimum=1,
        maximum=10_000,
        primary=True,
        live=True,
        when={"chain": [True]},
    )
    draws: int | None = define_setting(
        None,
        "Draws",
        "How many to draw. Without it the command draws 10, and the page goes on far longer.",
        minimum=0,
        maximum=10_000_000,
    )
