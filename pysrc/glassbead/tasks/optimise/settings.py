"""The settings of Optimise."""

from dataclasses import dataclass

from glassbead.engines.optimisers.registry import METHOD_LABELS
from glassbead.tasks.executor import WorkerSettings
from glassbead.tasks.optimise.examples import COOKIE_RANGES, TANK_SOURCE
from glassbead.tasks.settings import define_setting

DEFAULT_BUDGET = 1000
DEFAULT_BAYESIAN_BUDGET = 100
MAX_BUDGET = 1_000_000
MIN_TARGET_DISTANCE = 10  # metres
MAX_TARGET_DISTANCE = 95
STAGE_LABELS = {
    "angles": "1. Five angles",
    "aim": "2. Any angle",
    "wall": "3. A wall",
    "wind": "4. Gusts",
    "few": "5. Few shots",
    "own": "Your function",
    "hand": "By hand",
}
CANNON_CONDITION = {"stage": ["angles", "aim", "wall", "wind", "few"]}
SEARCH_CONDITION = {"stage": [*CANNON_CONDITION["stage"], "own"]}
EXPERIMENT_CONDITION = {"stage": ["hand"]}
EDITED_TABLE_PREFIX = '{"edited_columns":'  # of `tries`, after an edit in the page
USER_FUNCTION_CONDITION = {"stage": ["own"]}


@dataclass(frozen=True, kw_only=True)
class OptimiseSettings(WorkerSettings):
    stage: str = define_setting(
        "angles",
        "Stage",
        "With no file: a stage of the cannon, or an example function.",
        choices=STAGE_LABELS,
        widget="tabs",
        live=True,
    )
    code: str = define_setting(
        TANK_SOURCE,
        "Your function",
        "Python that defines cost, with a range as each default; or JavaScript that defines cost and space.",
        widget="code",
        primary=True,
        when=USER_FUNCTION_CONDITION,
        interface="page",
    )
    command: str = define_setting(
        "",
        "Command",
        "A program to run in place of a function, with {NAME} where each value goes. "
        "Its cost is the last number that it prints.",
        interface="command",
    )
    space: tuple[str, ...] = define_setting(
        (),
        "Space",
        "NAME=RANGE for each parameter: x=0.0..1.5, n=1..9, rate=1e-5..1:log or mode=fast,small.",
        interface="command",
    )
    timeout: float = define_setting(
        3600.0,
        "Timeout",
        "Kill a call of a program or of JavaScript after this many seconds, and count it as failed.",
        minimum=0.001,
        maximum=1_000_000,
        interface="command",
    )
    method: str = define_setting(
        "auto",
        "Method",
        "Auto tries everything if the budget allows, is Bayesian if the budget is small, "
        "and otherwise runs several methods in turn.",
        choices={**METHOD_LABELS, "race": "A race"},
        primary=True,
        when=SEARCH_CONDITION,
    )
    racers: tuple[str, ...] = define_setting(
        ("auto", "random", "nelder-mead", "swarm"),
        "Racers",
        "The methods in a race. They share the budget equally.",
        choices=METHOD_LABELS,
        primary=True,
        when={"method": ["race"], **SEARCH_CONDITION},
    )
    distance: float = define_setting(
        70.0,
        "Target distance",
        "How far from the cannon its target stands, in metres.",
        minimum=MIN_TARGET_DISTANCE,
        maximum=MAX_TARGET_DISTANCE,
        step=0.5,
        widget="slider",
        primary=True,
        live=True,
        when=CANNON_CONDITION,
    )
    budget: int | None = define_setting(
        None,
        "Budget",
        "The most evaluations to make. Unless there is a time limit, it is 1,000 for your function, "
        "and at most 100 for a program or the Bayesian method.",
        when=SEARCH_CONDITION,
        minimum=1,
        maximum=MAX_BUDGET,
        live=True,
        primary=True,
    )
    maximise: bool = define_setting(
        False,
        "Maximise",
        "Look for the highest value, not the lowest.",
        primary=True,
        when=USER_FUNCTION_CONDITION,
    )
    seconds: float | None = define_setting(
        None,
        "Time limit",
        "Start no more calls after this many seconds.",
        minimum=0.001,
        live=True,
        when=USER_FUNCTION_CONDITION,
    )
    target: float | None = define_setting(
        None, "Good enough", "Stop at a cost as good as this.", live=True, when=USER_FUNCTION_CONDITION
    )
    repeats: int = define_setting(
        1,
        "Repeats",
        "Average this many calls for each point tried, to see through noise. Each counts.",
        minimum=1,
        maximum=1000,
        when={"stage": ["wind", "own"]},
    )
    across: str = define_setting(
        "",
        "Across",
        "The parameter along the map's bottom.",
        file_specific=True,
        live=True,
        when=USER_FUNCTION_CONDITION,
        interface="page",
    )
    up: str = define_setting(
        "",
        "Up",
        "The parameter up the map's side.",
        file_specific=True,
        live=True,
        when=USER_FUNCTION_CONDITION,
        interface="page",
    )
    ranges: str = define_setting(
        COOKIE_RANGES,
        "Ranges",
        "One setting on each line: sugar=50..200, salt=0.0..2.5, dose=0.1..100:log or flour=plain,rye. "
        "To round to fives, write 50..200:5.",
        widget="lines",
        primary=True,
        private=True,
        live=True,
        when=EXPERIMENT_CONDITION,
        interface="page",
    )
    goal: str = define_setting(
        "highest",
        "Best result",
        "Whether a higher or a lower result is better.",
        choices={"highest": "Highest", "lowest": "Lowest"},
        primary=True,
        live=True,
        when=EXPERIMENT_CONDITION,
        interface="page",
    )
    result_column: str = define_setting(
        "",
        "Result column",
        "The spreadsheet's column of results. By default, one named like a result, or else the last that holds numbers.",
        private=True,
        live=True,
        when=EXPERIMENT_CONDITION,
        interface="page",
    )
    tries: str = define_setting(
        "",
        "Tries",
        "The table of past experiments.",
        widget="hidden",
        private=True,
        live=True,
        when=EXPERIMENT_CONDITION,
        interface="page",
    )
