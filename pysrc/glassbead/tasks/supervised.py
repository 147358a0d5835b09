"""The settings that Fit and Classify share."""

from dataclasses import dataclass

from glassbead.tasks.prediction import PredictSettings
from glassbead.tasks.settings import define_setting


@dataclass(frozen=True, kw_only=True)
class SupervisedSettings(PredictSettings):
    split: str = define_setting(
        "auto",
        "Rows to test on",
        "Automatic tests on the latest rows if a date orders them, and on whole groups if an identifier repeats.",
        choices={"auto": "Automatic", "random": "Random rows", "time": "The latest", "group": "Whole groups"},
        when={"file": [True]},
        file_specific=True,
    )
    group: str = define_setting(
        "",
        "Group column",
        "Rows with the same value in this column, such as one patient's, are held out together.",
        when={"file": [True]},
        file_specific=True,
    )
    time: str = define_setting(
        "",
        "Time column",
        "The dates or numbers that order the rows. The latest rows are held out.",
        when={"file": [True]},
        file_specific=True,
    )
    words_only: bool = define_setting(
        False,
        "Words only",
        "Match text by its exact words, without the text encoder. The exported code is much smaller.",
        when={"file": [True]},
    )
    workers: int | None = define_setting(
        None,
        "Workers",
        "How many threads share the folds and models. By default, one for each core. The result is the same.",
        minimum=1,
        maximum=256,
        interface="command",
    )
