from collections import Counter

import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.inputs.examples import load_example
from tests.engines.text.naive_ngrams import measure_overlap
from tests.support import run_command, run_command_json

DOGS_TEXT = "Dogs bark at night. Old dogs sleep all day."
SPEECHES_TEXT = load_example("speeches.txt").data.decode()


def generate_texts(text="", **settings):
    return [record["text"] for record in glassbead.write(text=text, **settings).texts]


def test_prompt_matches_any_case_and_position():
    assert {text.split()[1] for text in generate_texts(DOGS_TEXT, start="dogs", count=30)} == {
        "bark",
        "sleep",
    }
    result = glassbead.write(text=DOGS_TEXT, start="NIGHT")
    assert all(record["text"].startswith("NIGHT. ") for record in result.texts)
    assert not any("not in the source" in note for note in result.notes)


def test_unseen_prompt_backs_off_with_note():
    result = glassbead.write(text=DOGS_TEXT, start="Purple old dogs", order=3)
    assert all(record["text"].startswith("Purple old dogs sleep") for record in result.texts)
    assert (
        "“Purple old dogs” is not in the source, so the text goes on from “old dogs” alone." in result.notes
    )
    assert "“cats” is not in the source" in glassbead.write(text=DOGS_TEXT, start="cats").notes[0]


def test_prompt_may_be_shorter_than_order():
    source = "Why not go home? Why not stay here?"
    for text in generate_texts(source, order=3, start="Why"):
        assert text.startswith("Why not") and set(text.split()) <= set(source.split())


def test_quotes_and_brackets_are_preserved():
    source = '[Door opens] "Who is there?" (Nobody speaks.)'
    assert set(" ".join(generate_texts(source)).split()) == set(source.split())


def test_lines_are_sentences_by_default():
    assert set(generate_texts("rain again today\nsun again tomorrow\nrain all week", order=1, count=40)) == {
        "rain again tomorrow",
        "sun again today",
    }


def test_order_1_recombines_where_order_2_copies():
    source = "we eat rice\ncats eat fish"
    assert set(generate_texts(source, order=1)) == {"we eat fish", "cats eat rice"}
    result = glassbead.write(text=source, order=2)
    assert {record["text"] for record in result.texts} == set(source.split("\n"))
    assert "can only repeat" in result.notes[0] and result.notes[0].endswith("order: 1.")


def test_prose_has_default_length_and_exact_overlap():
    source = SPEECHES_TEXT[:60_000]
    for record in glassbead.write(text=source, count=15).texts:
        assert len(record["text"].split()) >= 20 and not record["mostly_copied"]
        assert record["copied"] == measure_overlap(record["text"].split(), source.split())


def test_small_max_words_gives_complete_sentences():
    assert all(
        len(text.split()) <= 12 and text[-1] in '.?!"' for text in generate_texts(max_words=12, count=20)
    )


def test_unsegmented_text_starts_at_any_word():
    words = [word.strip(".,;:?!").lower() for word in SPEECHES_TEXT.split()[:5000]]
    texts = generate_texts(" ".join(words), count=20)
    assert len({text.split()[0] for text in texts}) > 8
    assert all(20 <= len(text.split()) <= 50 for text in texts)


def test_generated_names_are_not_in_source():
    names = generate_texts(example="names", count=200)
    assert not set(names) & set(load_example("names.txt").data.decode().split("\n"))
    assert len(set(names)) > 150


def test_names_satisfy_length_and_prompt():
    names = generate_texts(example="names", count=300, min_words=5, max_words=7, start="Ma")
    assert all(name.startswith("Ma") and name.isalpha() and 5 <= len(name) <= 7 for name in names)
    assert not set(names) & set(load_example("names.txt").data.decode().split("\n"))


def test_overlap_limit_holds_across_sentences():
    texts = glassbead.write(count=1500, order=1, copy_words=3, min_words=30).texts
    assert max(record["copied"] for record in texts) == 3


def test_verse_lengths_match_source():
    lengths = Counter(len(text.split("\n")) for text in generate_texts(example="sonnets", count=20))
    assert lengths[14] > 15 and set(lengths) <= {12, 14, 15}  # Sonnets 99 and 126 are the exceptions.
    assert {len(text.split("\n")) for text in generate_texts(example="sonnets", verse_lines=4, count=5)} == {
        4
    }


def test_verse_rarely_repeats_a_line():
    verses = [
        text.split("\n")
        for text in generate_texts("we eat rice\ncats eat fish", order=1, verse_lines=2, count=200)
    ]
    assert sum(first == second for first, second in verses) < 20


def test_weights_set_text_frequencies():
    result = glassbead.write(
        [b"tea for two", b"jam for all"], weights=[3, 1], count=2000, min_words=1, allow_copies=True
    )
    assert Counter(record["text"] for record in result.texts)["tea for two"] == pytest.approx(1500, abs=70)


def test_stemming_merges_contexts_and_preserves_words():
    source = "he walks home\nthey walked far"
    assert set(generate_texts(source, order=1, stem=True)) == {"he walks far", "they walked home"}


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        (b"", {}, "no words"),
        (b"PK\3\4\0\0\0binary", {}, "not (plain )?text"),
        (b"a b", {"min_words": 9, "max_words": 3}, "above the maximum"),
        (b"a b", {"start": "a b c", "max_words": 2}, "more than the maximum"),
        (b"a b", {"weights": ["-1"]}, "negative"),
        (b"a b", {"count": 10**6, "min_words": 1000}, "limit"),
    ],
)
def test_invalid_input_raises_specific_error(source, settings, message):
    with pytest.raises(InputError, match=message):
        glassbead.write(source, **settings)


@pytest.mark.slow
def test_command_reads_utf16_and_warns_on_save(tmp_path):
    (tmp_path / "song.txt").write_bytes("we eat crêpes\r\ncats eat fish\r\n".encode("utf-16"))
    texts = run_command_json(
        "write", tmp_path / "song.txt", "--lines", "--order", 1, "--start", "we", "--count", 1
    )["texts"]
    assert texts == [{"text": "we eat fish", "copied": 2, "mostly_copied": False}]
    assert (
        "holds its whole source text"
        in run_command("write", "-", "--save", tmp_path / "m.npz", stdin=DOGS_TEXT).stderr
    )
