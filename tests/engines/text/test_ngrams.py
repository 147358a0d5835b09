import numpy as np
import pytest

from glassbead.engines.text import ngrams
from glassbead.engines.text.corpus import END
from glassbead.engines.text.generation import GenerationConstraints, TextGenerator, estimate_overlap
from glassbead.engines.text.ngrams import NGramModel
from glassbead.engines.text.source_overlap import OverlapLimit, find_copied_spans
from tests.engines.text.naive_ngrams import (
    compute_next_probabilities,
    create_corpus,
    generate_random_text,
    measure_overlap,
)

RNG = np.random.default_rng(0)
TEXTS = [generate_random_text(RNG, 40, 4, 12), generate_random_text(RNG, 30, 6, 12)]
PROSE = generate_random_text(RNG, 300, 40, 16)
STEM_IDS = np.array([0, 1, 1, 2, 2, 3, 3], np.int32)


@pytest.mark.parametrize("order", [1, 2, 3, 8])
@pytest.mark.parametrize(
    ("weights", "temperature", "stem_ids"),
    [
        ((1, 1), 1.0, None),
        ((3, 0.5), 1.0, None),
        ((1, 0), 0.4, None),
        ((1, 1), 1.0, STEM_IDS),
        ((2, 1), 3.0, STEM_IDS),
    ],
)
def test_candidates_and_samples_match_reference_counts(order, weights, temperature, stem_ids, monkeypatch):
    monkeypatch.setattr(ngrams, "CACHE_THRESHOLD", 20)  # so that both sampling paths are used
    model = NGramModel(create_corpus(*TEXTS, stem_ids=stem_ids), order, temperature, weights)
    get_stem = (lambda token: token) if stem_ids is None else stem_ids.__getitem__
    sentence = [END, *max(TEXTS[0], key=len)]
    uniforms = (np.arange(1000) + 0.5) / 1000
    for length in (1, 2, 4, len(sentence)):
        context = sentence[:length][-order:]
        expected = compute_next_probabilities(TEXTS, weights, context, temperature, get_stem)
        tokens, _, distribution = model.get_candidates(sentence[:length])
        assert dict(zip(tokens.tolist(), distribution.probabilities, strict=True)) == pytest.approx(expected)
        # A second context in the same batch must not affect the first one's samples.
        other_context = [END, *sorted(TEXTS[0], key=len)[-2]][:length][-order:]
        if len(other_context) == len(context):
            samples = model.sample_tokens(np.array([context, other_context] * 1000), uniforms.repeat(2))[::2]
            frequencies = {
                token: np.mean(samples == token) for token in set(samples.tolist()) | set(expected)
            }
            assert frequencies == pytest.approx(expected, abs=0.02)


def test_unseen_context_backs_off_to_longest_suffix():
    model = NGramModel(create_corpus([[1, 2, 3], [4, 2, 5]], [[3, 2, 1]]), 3, text_weights=(1, 0))
    assert model.find_backoff_context([5, 4, 2]) == [4, 2]
    assert model.find_backoff_context([3, 2]) == [2]
    assert sorted(model.get_candidates([3, 2])[0].tolist()) == [3, 5]


@pytest.mark.parametrize("order", [1, 2])
def test_sentences_follow_ngrams_and_overlap_limit(order):
    corpus = create_corpus(PROSE)
    source = corpus.tokens.tolist()
    passages = TextGenerator(
        NGramModel(corpus, order), GenerationConstraints(), np.random.default_rng(1)
    ).generate_passages(60)
    for passage in passages:
        padded = [END, *passage.tokens, END]
        assert all(
            measure_overlap(padded[i : i + order + 1], source) == order + 1
            for i in range(len(padded) - order)
        )
        assert passage.overlap == measure_overlap(passage.tokens, source)
        assert passage.overlap <= min(15, 0.7 * passage.length + 0.5) and not passage.is_copy


@pytest.mark.parametrize(("min_length", "max_length"), [(20, 10**6), (20, 24), (20, 20), (1, 3), (300, 310)])
def test_passages_satisfy_length_constraints(min_length, max_length):
    generator = TextGenerator(
        NGramModel(create_corpus(PROSE), 1),
        GenerationConstraints(min_length, max_length),
        np.random.default_rng(2),
    )
    assert all(min_length <= passage.length <= max_length for passage in generator.generate_passages(20))


def test_cross_sentence_overlap_excludes_end_tokens():
    corpus = create_corpus([[1, 2, 3], [4, 5]])
    passages = TextGenerator(
        NGramModel(corpus, 2), GenerationConstraints(5, token_budget=100), np.random.default_rng(0)
    ).generate_passages(30)
    for passage in passages:
        assert passage.overlap == measure_overlap(
            [token for token in passage.tokens if token], [1, 2, 3, 4, 5]
        )
    assert max(passage.overlap for passage in passages) == 5


def test_exhausted_budget_returns_flagged_copies():
    generator = TextGenerator(
        NGramModel(create_corpus(PROSE), 8),
        GenerationConstraints(token_budget=2000),
        np.random.default_rng(0),
    )
    passages = generator.generate_passages(5)
    assert all(passage.is_copy and passage.tokens in PROSE for passage in passages)
    assert generator.sentence_sampler.token_count < 4000


def test_copied_spans_have_correct_source_positions():
    corpus = create_corpus(PROSE)
    first, second = [sentence for sentence in PROSE if len(sentence) > 9][:2]
    text = [*first[1:8], corpus.unknown_token, *second[2:8]]
    spans = find_copied_spans(corpus, text)
    assert [(span.start, span.stop) for span in spans] == [(0, 7), (8, 14)]
    for span in spans:
        assert (
            corpus.tokens[span.source_position :][: span.stop - span.start].tolist()
            == text[span.start : span.stop]
        )


def test_overlap_ratio_increases_with_order():
    corpus = create_corpus(PROSE)
    ratios = [
        estimate_overlap(NGramModel(corpus, order), OverlapLimit(), np.random.default_rng(0))[0]
        for order in (1, 2, 8)
    ]
    assert ratios[0] < ratios[1] < ratios[2] == 1
