"""The Write lab's settings."""

from dataclasses import dataclass
from typing import Any

from glassbead.models.write import CONFIG_BOUNDS
from glassbead.tasks.settings import Settings, define_setting

EXAMPLE_FILE_NAMES = {
    "speeches": ("speeches.txt",),
    "sonnets": ("sonnets.txt",),
    "names": ("names.txt",),
    "mixed": ("speeches.txt", "sonnets.txt"),
}


def _get_bounds(name: str) -> dict[str, Any]:
    return dict(zip(("minimum", "maximum"), CONFIG_BOUNDS[name], strict=True))


@dataclass(frozen=True, kw_only=True)
class WriteSettings(Settings):
    example: str = define_setting(
        "speeches",
        "Example",
        "The text to learn from when you give none.",
        choices={"speeches": "Speeches", "sonnets": "Sonnets", "names": "Names", "mixed": "Two voices"},
        widget="tabs",
        when={"file": [False]},
    )
    order: int = define_setting(
        2,
        "Order",
        "How many of the last words or letters decide the next.",
        **_get_bounds("order"),
        widget="slider",
        primary=True,
        live=True,
        file_specific=True,
    )
    temperature: float = define_setting(
        1.0,
        "Temperature",
        "Below 1 favours the usual word; above 1 gives rare ones more of a chance.",
        **_get_bounds("temperature"),
        step=0.1,
        widget="slider",
        primary=True,
        live=True,
    )
    start: str = define_setting(
        "",
        "Opening words",
        "Begin with these, in any case, from anywhere in the source.",
        primary=True,
        private=True,
    )
    count: int | None = define_setting(
        None,
        "Texts",
        "How many to write. Without it: 3 of prose, 1 verse or 12 single lines.",
        minimum=1,
        maximum=1_000_000,
    )
    unit: str = define_setting(
        "auto",
        "Learn by",
        "Words, or letters for inventing names. Left automatic, a list of single words goes by letter.",
        choices={"auto": "Automatic", "word": "Word", "letter": "Letter"},
        file_specific=True,
    )
    form: str = define_setting(
        "auto",
        "Form",
        "Read the text as prose, or as lines and verses. Otherwise its layout decides.",
        choices={"auto": "Automatic", "prose": "Prose", "lines": "Lines and verses"},
        choices_as_flags=True,
        file_specific=True,
    )
    min_words: int | None = define_setting(
        None,
        "Minimum length",
        "In words, or letters if learning by letter; reached by adding sentences. Without it, prose has "
        "20 words.",
        **_get_bounds("min_words"),
    )
    max_words: int | None = define_setting(
        None, "Maximum length", "In words, or letters if learning by letter.", **_get_bounds("max_words")
    )
    verse_lines: int | None = define_setting(
        None,
        "Lines in a verse",
        "Without it, as many as a verse of the source has.",
        **_get_bounds("verse_lines"),
    )
    weights: tuple[str, ...] = define_setting(
        (),
        "Weights",
        "What each text's words count for: one weight for each, or NAME=WEIGHT.",
        file_specific=True,
    )
    lower: bool = define_setting(
        False, "Fold to lower case", "Treat The and the as one word, and write in lower case."
    )
    stem: bool = define_setting(
        False,
        "Group by stem",
        "In a context, treat walk, walks and walking as one. The output stays real words.",
    )
    language: str = define_setting(
        "english", "Language", "The language whose stems are meant.", when={"stem": [True]}
    )
    allow_copies: bool = define_setting(False, "Allow copies", "Keep sentences that mostly copy the source.")
    copy_share: float = define_setting(
        0.7,
        "Most copied share",
        "A sentence mostly copies if one run from the source is more than this share of it.",
        **_get_bounds("copy_share"),
        step=0.05,
    )
    copy_words: int = define_setting(
        15,
        "Longest copied run",
        "It also does if such a run is longer than this many words.",
        **_get_bounds("copy_words"),
    )
    text: str = define_setting(
        "", "Your own text", "Text to learn from, beside any files.", widget="lines", private=True
    )
    encoding: str = define_setting(
        "",
        "Encoding",
        "For text not in UTF-8, UTF-16 or Windows-1252, such as shift_jis.",
        file_specific=True,
        when={"file": [True]},
    )
