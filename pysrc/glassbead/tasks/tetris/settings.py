"""The settings of the Tetris tasks."""

from dataclasses import dataclass

from glassbead.engines.tetris.board import MAX_HEIGHT, MIN_HEIGHT
from glassbead.engines.tetris.features import FEATURES
from glassbead.models.tetris import MAX_LOOKAHEAD_WIDTH
from glassbead.tasks.executor import WorkerSettings
from glassbead.tasks.settings import define_setting

MODE_LABELS = {"play": "Watch", "yourself": "Play it yourself", "rate": "Rate", "tune": "Tune"}
BOT_LABELS = {
    "glassbead": "glassbead",
    "dt20": "DT-20 (published record)",
    "dt10": "DT-10 (published)",
    "bcts": "BCTS (published)",
    "dellacherie": "Dellacherie (published)",
    "simple": "Simple",
}
METHOD_LABELS = {"cross-entropy": "Cross-entropy", "swarm": "Particle swarm", "random": "Random search"}
WHEN_TUNING = {"mode": ["tune"]}


@dataclass(frozen=True, kw_only=True)
class TetrisSettings(WorkerSettings):
    mode: str = define_setting(
        "play",
        "Mode",
        "What to do with the bot.",
        choices=MODE_LABELS,
        widget="tabs",
        live=True,
        interface="page",
    )
    weights: str = define_setting(
        "glassbead",
        "Bot",
        "Which bot plays. A saved bot can be given as a file instead.",
        choices=BOT_LABELS,
        primary=True,
        live=True,
        when={"file": [False], "mode": ["play", "yourself", "rate"]},
        file_input_name="file",
    )
    features: tuple[str, ...] = define_setting(
        (),
        "Features",
        f"The features to use in place of the bot's own: {', '.join(FEATURES)}.",
        widget="hidden",
        live=True,
    )
    weight: tuple[str, ...] = define_setting(
        (), "Weights", "Weights to change or add, such as holes=-4.", widget="hidden", live=True
    )
    method: str = define_setting(
        "cross-entropy",
        "Search",
        "The optimiser that tunes.",
        choices=METHOD_LABELS,
        primary=True,
        when=WHEN_TUNING,
    )
    height: int = define_setting(
        20,
        "Board height",
        "Rows on the board. Each row fewer makes a good bot's games less than half as long.",
        minimum=MIN_HEIGHT,
        maximum=MAX_HEIGHT,
        widget="slider",
        primary=True,
        live=True,
        when={"mode": ["play", "yourself", "rate"]},
    )
    look_ahead: int | None = define_setting(
        None,
        "Moves given a second look",
        "When the stack is high, this many of the best moves are judged by the seven pieces that might "
        "come next. 1 is no look-ahead. Left out, it is the bot's own, and 1 for a newly tuned bot.",
        minimum=1,
        maximum=MAX_LOOKAHEAD_WIDTH,
        live=True,
    )
    own_feature: str = define_setting(
        "",
        "Your own feature",
        "Python that defines feature(board), which returns a number. A board is rows of 0 and 1, top first.",
        widget="code",
        primary=True,
    )
    games: int | None = define_setting(
        None,
        "Games",
        "How many games to play, each to its end.",
        minimum=1,
        maximum=1_000_000,
        interface="command",
    )
    pieces: int | None = define_setting(
        None,
        "Pieces",
        "The most pieces in each game. With neither this nor --games, one game stops at 10,000.",
        minimum=1,
        maximum=10**15,
        interface="command",
    )
    budget: int | None = define_setting(
        None,
        "Budget",
        "How many pieces to play in all. Left out, it suits the bot and the task.",
        minimum=1000,
        maximum=10**12,
        live=True,
        when={"mode": ["rate", "tune"]},
    )
    generations: int = define_setting(
        25,
        "Generations",
        "The rounds that the budget is shared among.",
        minimum=1,
        maximum=1000,
        when=WHEN_TUNING,
    )
    population: int | None = define_setting(
        None,
        "Population",
        "Candidates in a generation. Left out, it is 40 for the swarm and 100 otherwise.",
        minimum=4,
        maximum=1000,
        when=WHEN_TUNING,
    )
    practice_height: int = define_setting(
        12,
        "Practice height",
        "Rows on the board that candidates are tried on. Short games tell them apart sooner.",
        minimum=MIN_HEIGHT,
        maximum=MAX_HEIGHT,
        widget="slider",
        primary=True,
        when=WHEN_TUNING,
    )
    awkward: int = define_setting(
        3,
        "Awkward pieces",
        "How many times as often S and Z come in practice.",
        minimum=1,
        maximum=10,
        when=WHEN_TUNING,
    )
