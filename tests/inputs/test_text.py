import textwrap
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassbead.errors import InputError
from glassbead.inputs import text as text_module
from glassbead.inputs.text import build_corpus, stem_corpus

PARAGRAPHS = [
    "The ferry left at dawn, and nobody on the quay waved to it. Gulls followed it as far as the light. "
    "By noon the island was a smudge, and by evening it was a rumour that the cook refused to repeat.",
    "We ate in silence. Somebody had packed the plates but not the forks, so it was a slow meal.",
]


def split_sentences(text, **options):
    corpus = build_corpus([("text", text)], **options)
    decoded = "".join(corpus.vocabulary[token] or "\n" for token in corpus.tokens.tolist())
    return [sentence.strip() for sentence in decoded.strip("\n").split("\n")]


@pytest.mark.parametrize(
    "delimited_text",
    [
        '[Door opens] "Who is there?"| (Nobody speaks.)',
        "* the kettle sings.| the cat waits .| - the door shuts.",
        "Mr. Brown met Dr. J. R. Smith in the U.S. Senate.| They talked, e.g. about No. 10.",
        "I said no.| So did I.| Fine.",
        "Bring pens, ink, etc. and paper.| Bring food, etc.| Then go at 5 p.m. sharp.| It cost 3.50 in all.",
        '"Who is there?" she asked.| “Nobody.”| Well... perhaps.',
        "Привет, мир!| Как дела?| Καλημέρα κόσμε.| यह घर है।| هل أنت هنا؟| ¿Qué tal?",
        "今日は晴れです。|「明日は雨ですか？」|他用Python写了3个程序。",
        "ฉันชอบกินข้าว เขาชอบดื่มน้ำ",
        "no full stop at all",
    ],
)
def test_sentence_segmentation_preserves_text(delimited_text):
    assert split_sentences(delimited_text.replace("|", "")) == [
        sentence.strip() for sentence in delimited_text.split("|")
    ]


def test_unspaced_scripts_tokenise_by_character_with_marks():
    assert build_corpus([("text", "猫は、寝る。น้ำ")]).vocabulary == ["", "猫", "は、", "寝", "る。", "น้ำ"]


@pytest.mark.parametrize("width", [25, 40, 72])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n", "\n\n", "\r\r\n"])
def test_segmentation_ignores_hard_wrapping(width, line_end):
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in PARAGRAPHS).replace("\n", line_end)
    assert split_sentences(wrapped) == split_sentences(" ".join(PARAGRAPHS))
    assert len(split_sentences(wrapped)) == 5


def test_unwrapping_chinese_inserts_no_spaces():
    assert split_sentences("今天天气很\n好。我们去公\n园散步。他在\n家里看书。") == [
        "今天天气很好。",
        "我们去公园散步。",
        "他在家里看书。",
    ]


def test_heading_is_a_separate_sentence():
    assert split_sentences("Chapter One\n\n" + "\n\n".join(PARAGRAPHS))[:2] == [
        "Chapter One",
        PARAGRAPHS[0][:59],
    ]


def test_lines_and_verses_are_detected():
    song = "The tide is out,\nThe boats lie low.\nWe wait\n\nThe tide is in,\nAnd off we go\n"
    corpus = build_corpus([("song", song)])
    assert (corpus.is_line_based, corpus.verse_lengths, corpus.sentence_count) == (True, [3, 2], 5)
    assert not build_corpus([("song", song)], form="prose").is_line_based
    assert not build_corpus([("prose", "One sentence a line.\nHere is another.")]).is_line_based


def test_lowercase_lyrics_with_one_full_stop_are_line_based():
    song = "oh river, why?\nyou know the way\nyou know the sea.\noh river\n\ncarry me!\ncarry me down"
    assert build_corpus([("song", song)]).verse_lengths == [4, 2]


def test_name_list_defaults_to_character_level():
    corpus = build_corpus([("names", "Ann\nZoë\n\nAnna\n")])
    assert (corpus.is_character_level, corpus.token_count, corpus.verse_lengths) == (True, 10, [])
    assert corpus.get_line_number(9) == 4
    assert not build_corpus([("names", "Ann\nZoë")], unit="word").is_character_level


def test_unicode_normalisation_merges_accented_words():
    assert build_corpus([("text", "café " + unicodedata.normalize("NFD", "café"))]).vocabulary == [
        "",
        "café ",
    ]


def test_lowercasing_follows_segmentation():
    assert split_sentences("The cat saw J. Smith. the Cat ran.", lowercase=True) == [
        "the cat saw j. smith.",
        "the cat ran.",
    ]


def test_positions_map_to_text_index_and_line_number():
    corpus = build_corpus([("a", "\none two\nthree four\n"), ("b", "five six\n\nseven eight")])
    positions = {
        corpus.vocabulary[token].strip(): position for position, token in enumerate(corpus.tokens.tolist())
    }
    locations = [
        (corpus.get_text_index(positions[word]), corpus.get_line_number(positions[word]))
        for word in ("two", "three", "five", "seven")
    ]
    assert locations == [(0, 2), (0, 3), (1, 1), (1, 3)]


def test_stem_ids_distinguish_trailing_punctuation():
    corpus = stem_corpus(build_corpus([("text", "Walking walks walked. talks")]), "English")
    assert corpus.stem_ids.tolist() == [0, 1, 1, 2, 3]
    with pytest.raises(InputError, match=r"no stemmer for language 'elvish'.*french"):
        stem_corpus(corpus, "elvish")


@pytest.mark.parametrize("text", ["", " \n\t\n", "\ufeff"])
def test_empty_text_error_names_the_text(text):
    with pytest.raises(InputError, match="blank has no words"):
        build_corpus([("full", "some words"), ("blank", text)])


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.text('aZé1 .?"\n\r\t猫。น(', min_size=1).filter(str.strip), st.sampled_from(["word", "letter"]))
def test_tokenisation_preserves_characters_in_order(text, unit):
    sentences = split_sentences(text, unit=unit)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentences)


def test_chunk_size_does_not_affect_tokens(monkeypatch):
    text = "\r\n\r\n".join(textwrap.fill(paragraph, 30).replace("\n", "\r\n") for paragraph in PARAGRAPHS)
    expected = split_sentences(text), split_sentences(text, unit="letter")
    monkeypatch.setattr(text_module, "CHUNK_SIZE", 16)
    assert (split_sentences(text), split_sentences(text, unit="letter")) == expected
