"""Loads a task's corpus, and caches it so that most changes of settings do not tokenise or index again."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from glassbead.errors import InputError
from glassbead.inputs.decode import decode_file
from glassbead.inputs.examples import load_example
from glassbead.inputs.file import File
from glassbead.inputs.text import build_corpus, stem_corpus
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.write.settings import EXAMPLE_FILE_NAMES, WriteSettings

if TYPE_CHECKING:
    from glassbead.engines.text.corpus import Corpus
    from glassbead.engines.text.generation import OverlapEstimate
    from glassbead.models.write import WriteModel


@dataclass(eq=False)
class CorpusCache:
    """A corpus and the results derived from it. `key` holds the files and settings that it was built with."""

    key: Hashable
    corpus: Corpus
    stemmed_corpora: dict[str, Corpus] = field(default_factory=dict)
    overlap_estimates: dict[Hashable, dict[int, OverlapEstimate]] = field(default_factory=dict)

    def get_stemmed_corpus(self, language: str) -> Corpus:
        """Return the corpus with stem ids. Only the last `language` is cached."""
        if language not in self.stemmed_corpora:
            self.stemmed_corpora = {language: stem_corpus(self.corpus, language)}
            self.stemmed_corpora[language].suffix_array = self.corpus.suffix_array
        return self.stemmed_corpora[language]

    def get_overlap_estimates(self, model: WriteModel, language: str) -> dict[int, OverlapEstimate]:
        """Return the mutable cache of estimates, by order, that apply to `model`."""
        stem_language = None if model.corpus.stem_ids is None else language
        key = (tuple(model.config.weights), model.constraints.overlap_limit, stem_language)
        return self.overlap_estimates.setdefault(key, {})


_caches: WeakKeyDictionary[File, CorpusCache] = WeakKeyDictionary()


def load_corpus_cache(settings: WriteSettings, inputs: TaskInputs, max_megabytes: int) -> CorpusCache:
    """Return the cache for the user's texts, or else the example's. It lives as long as the last file."""
    files = _collect_files(settings, inputs, max_megabytes)
    last_file = files[-1]
    key = (tuple(files[:-1]), settings.unit, settings.form, settings.lower, settings.encoding)
    if last_file not in _caches or _caches[last_file].key != key:
        _caches.pop(last_file, None)
        user_files = inputs.files.get("file", ())
        texts = (
            (file.name, _decode_text(file, settings.encoding if file in user_files else "utf-8"))
            for file in files
        )
        _caches[last_file] = CorpusCache(
            key, build_corpus(texts, settings.unit, settings.form, settings.lower)
        )
    return _caches[last_file]


def _collect_files(settings: WriteSettings, inputs: TaskInputs, max_megabytes: int) -> Sequence[File]:
    if (source := inputs.objects.get("file")) is not None:
        raise InputError(
            f'The source must be paths or bytes; got {type(source).__name__}. Pass a string as text="…".'
        )
    files = list(inputs.files.get("file", ()))
    if settings.text.strip():
        files.append(_create_text_file(settings.text))
    megabytes = sum(len(file.data) for file in files) / 2**20
    if megabytes > max_megabytes:
        raise InputError(
            f"The texts total {megabytes:,.1f} MB, above the limit of {max_megabytes} MB. Use fewer of them."
        )
    return files or [load_example(name) for name in EXAMPLE_FILE_NAMES[settings.example]]


@lru_cache(maxsize=1)
def _create_text_file(text: str) -> File:
    return File("your text", text.encode(errors="replace"))


def _decode_text(file: File, encoding: str) -> str:
    text = decode_file(file, encoding)
    if text.count("\0", 0, 4096) > 2 or text.startswith(("%PDF-", "{\\rtf")):
        raise InputError(f"{file.name} is not plain text. Save it as a .txt file, or paste its text.")
    return text
