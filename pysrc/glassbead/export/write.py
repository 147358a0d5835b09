"""Exports a Write model. The JavaScript and Python modules give the same text for the same seed."""

from typing import TYPE_CHECKING, Any

from glassbead.engines.text.generation import get_max_sentence_length
from glassbead.engines.text.source_overlap import ALLOWED_OVERLAP_LETTERS
from glassbead.export.renderer import ModuleSpec
from glassbead.inputs.text import WORD_PATTERN

if TYPE_CHECKING:
    from glassbead.models.base import Language
    from glassbead.models.write import WriteModel

USAGE = {
    "js": "  generate({ seed: 1 });  // DEFAULTS lists the other options",
    "py": "    generate(seed=1)  # DEFAULTS lists the other options",
}


def describe_module(model: WriteModel, language: Language) -> ModuleSpec:
    corpus, overlap_limit = model.corpus, model.constraints.overlap_limit
    header = [
        f"Writes text by {corpus.unit} in the voice of {', '.join(corpus.text_names)}.",
        "",
        "This file holds the whole of that source text: share it only where you could share the text.",
        "",
        USAGE[language],
    ]
    stems = (
        [] if corpus.stem_ids is None else list(zip(corpus.vocabulary, corpus.stem_ids.tolist(), strict=True))
    )
    values = {
        "DEFAULTS": _get_default_options(model, language),
        "MAX_OVERLAP_RATIO": overlap_limit.max_ratio,
        "MAX_OVERLAP_LENGTH": overlap_limit.max_words * corpus.tokens_per_word,
        "ALLOWED_OVERLAP_LENGTH": ALLOWED_OVERLAP_LETTERS if corpus.is_character_level else 0,
        "MAX_SENTENCE_LENGTH": get_max_sentence_length(corpus),
        "IS_CHARACTER_LEVEL": corpus.is_character_level,
        "IS_UNSEGMENTED": corpus.is_unsegmented,
        "IS_NAME_LIST": corpus.is_name_list,
        "SENTENCE_SEPARATOR": corpus.token_strings[0],
        "VERSE_LENGTHS": list(corpus.verse_lengths),
        "WORD_PATTERN": WORD_PATTERN,
        "STEMS": stems,
        "TEXTS": _serialise_texts(model),
    }
    return ModuleSpec("write", header, values)


def _get_default_options(model: WriteModel, language: Language) -> dict[str, Any]:
    config, constraints, is_javascript = model.config, model.constraints, language == "js"
    return {
        "seed": None,
        "order": config.order,
        "temperature": config.temperature,
        "start": config.start,
        "minWords" if is_javascript else "min_words": constraints.min_length,
        "maxWords" if is_javascript else "max_words": constraints.max_length,
        "verseLines" if is_javascript else "verse_lines": constraints.line_count,
        "allowCopies" if is_javascript else "allow_copies": config.allow_copies,
    }


def _serialise_texts(model: WriteModel) -> list[dict[str, Any]]:
    """Return the weight and sentences of each text of non-zero weight. A tab ends a word that has no space."""
    corpus = model.corpus
    token_strings = ["\n"]
    for word in corpus.vocabulary[1:]:
        token_strings.append(word if corpus.is_character_level or word[-1] == " " else word + "\t")
    texts, start = [], 1
    for stop, weight in zip(corpus.text_ends.tolist(), model.ngram_model.text_weights.tolist(), strict=True):
        if weight:
            text = "".join(map(token_strings.__getitem__, corpus.tokens[start : stop - 1].tolist()))
            texts.append({"weight": weight, "sentences": text.split("\n")})
        start = stop
    return texts
