"""Write: new text in the style of a source, from an n-gram model of its words or letters."""

from collections.abc import Collection
from typing import Any

from glassbead.inputs.file import File
from glassbead.labs.base import FileInput, Lab, Presenter, TaskLookup
from glassbead.labs.write.command_presenter import CommandPresenter
from glassbead.models.write import PRIVACY_WARNING
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.write import create_task
from glassbead.tasks.write.generation import DEFAULT_LIMITS, GenerationLimits
from glassbead.tasks.write.settings import WriteSettings
from glassbead.views import Changes

#: The small token budget keeps the order slider responsive.
PAGE_LIMITS = GenerationLimits(
    max_megabytes=30, max_total_tokens=50_000, max_text_count=200, token_budget=8_000
)


def create_tab(settings: WriteSettings, inputs: TaskInputs, _: TaskLookup) -> Presenter[Any]:
    from glassbead.labs.write.presenter import create_page_presenter

    return create_page_presenter(settings, inputs, PAGE_LIMITS)


def derive_settings(settings: WriteSettings, changed_names: Collection[str]) -> Changes:
    """Return the order and weights that suit a newly selected example."""
    derived: dict[str, Any] = {}
    if "example" in changed_names:
        derived = {
            "order": 3 if settings.example == "names" else 2,
            "weights": ("1", "10") if settings.example == "mixed" else (),
            "start": "",
        }
    if "text" in changed_names and settings.example in ("names", "mixed"):
        derived = {"example": "speeches", "weights": (), "order": 2}
    return {name: value for name, value in derived.items() if name not in changed_names}


def score_file_match(file: File) -> float:
    """Score text highly. A table or maze saved as .txt has few letters, or a delimiter on every line."""
    sample = file.data[:4000]
    lines = sample.splitlines()[:-1]
    letter_count = sum(byte > 127 or chr(byte).isalpha() for byte in sample)
    letter_ratio = letter_count / max(1, len(sample) - sample.count(0))
    delimiter_counts = ({line.count(delimiter) for line in lines} for delimiter in b",;\t|")
    is_delimited = len(lines) > 1 and any(len(counts) == 1 and counts != {0} for counts in delimiter_counts)
    return 0.1 if is_delimited or letter_ratio < 0.6 else 0.8


LAB = Lab(
    name="write",
    category="generate",
    question="What would more of this text sound like?",
    try_this="Slide the order from 1 to 5, and find where nonsense turns into copying.",
    lesson=(
        "Learn a loaded die for every few words of a text, and throwing them writes more of it. "
        "A longer memory reads better, until it only recites: overfitting that you can hear."
    ),
    settings_class=WriteSettings,
    create_task=create_task,
    create_presenter=CommandPresenter,
    create_tab=create_tab,
    source_modules=[
        "glassbead.engines.text.ngrams",
        "glassbead.engines.text.suffix_array",
        "glassbead.kernels.suffix_sort",
        "glassbead.engines.text.source_overlap",
        "glassbead.engines.text.generation",
        "glassbead.engines.text.prompt_matching",
        "glassbead.engines.text.token_sampler",
        "glassbead.engines.text.corpus",
    ],
    file_inputs=[
        FileInput(
            "file",
            "Open a file",
            (".txt", ".text", ".md"),
            multiple=True,
            paste_name="pasted text.txt",
            max_megabytes=(PAGE_LIMITS.max_megabytes, DEFAULT_LIMITS.max_megabytes),
        )
    ],
    derive_settings=derive_settings,
    score_file_match=score_file_match,
    export_warning=PRIVACY_WARNING,
)
