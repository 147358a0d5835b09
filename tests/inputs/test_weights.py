import pytest

from glassbead.errors import InputError
from glassbead.inputs.weights import parse_observations, parse_outcome_weights, parse_text_weights


@pytest.mark.parametrize(
    "entries",
    [
        ["rain=8", "dry=22"],
        ["rain = 8, dry = 22"],
        ["rain=8,dry=22"],
        ["rain=8 dry=22"],
        ["rain: 8; dry: 22;"],
        ["rain\t8\r\n\r\ndry\t22"],
        ["rain 8", "dry 22"],
        ["rain,8", "dry,22"],
        ["rain;8", "dry;22"],
        ["rain=||||| |||", "dry=44/2"],
        ["rain=3", "dry=22,0", "rain=500%"],
    ],
)
def test_parse_outcome_weights_accepts_common_formats(entries):
    assert parse_outcome_weights(entries) == {"rain": 8, "dry": 22}


@pytest.mark.parametrize(
    "entries", [["10", "1", "½"], ["10 1 0.5"], ["10,1,0.5"], ["10, 1, 0.5"], ["10;1;0,5"]]
)
def test_unnamed_weights_are_numbered(entries):
    assert parse_outcome_weights(entries) == {"1": 10, "2": 1, "3": 0.5}


def test_names_may_contain_delimiters_and_spaces():
    entries = ["x=y=2", "cold, wet=1,000,000", "12:30=0", "light rain 3"]
    assert parse_outcome_weights(entries) == {"x=y": 2, "cold, wet": 1e6, "12:30": 0, "light rain": 3}


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["a=1", "b=-2"], "'b' is negative"),
        (["a=0", "b=0"], "All the weights are zero"),
        (["a=many"], "'a' is 'many', which is not a number"),
        (["a=nan"], "not a number"),
        (["a=inf"], "not a number"),
        (["a=1/0"], "not a number"),
        (["a="], "not a number"),
        (["rain"], "'rain' has no weight"),
        (["a=1,500"], "1500 or 1.500"),
        (["a=1e308", "a=1e308"], "Scale them down"),
    ],
)
def test_invalid_weights_raise_specific_errors(entries, message):
    with pytest.raises(InputError, match=message):
        parse_outcome_weights(entries)


@pytest.mark.parametrize("text", ["HTTH", "H T T h", "H, T,T ,H", "H\nT\n\nT\nH", "H T T\nH"])
def test_parse_observations_accepts_common_separators(text):
    assert parse_observations(text) == list("HTTH")


def test_observations_may_contain_spaces():
    assert (
        parse_observations("light rain\nsun")
        == parse_observations("light rain, sun")
        == ["light rain", "sun"]
    )


def test_parse_text_weights_by_position_or_name():
    names = ["a.txt", "B.txt"]
    assert parse_text_weights([], names) == (1, 1)
    assert parse_text_weights(["2", "0"], names) == (2, 0)
    assert parse_text_weights(["songs/b.txt=3"], names) == parse_text_weights(["b=3"], names) == (1, 3)
    for entries, message in ((["2"], "one value for each"), (["c=2"], "'c', but no text")):
        with pytest.raises(InputError, match=message):
            parse_text_weights(entries, names)


@pytest.mark.parametrize("separator", [" ", ",", ", ", ";", "\t", ":"])
def test_line_of_two_numbers_is_an_outcome_and_its_weight(separator):
    entries = [f"{face}{separator}{weight}" for face, weight in [(1, 10), (2, 1), (3, 1)]]
    assert parse_outcome_weights(entries) == {"1": 10, "2": 1, "3": 1}


@pytest.mark.parametrize(
    ("entries", "expected_weights"),
    [
        (["10:1:1:1:1:1"], [10, 1, 1, 1, 1, 1]),
        (["3 : 1"], [3, 1]),
        (["1:10,2:5"], [10, 5]),
        (["0,5", "0,25", "0,25"], [0.5, 0.25, 0.25]),
    ],
)
def test_ratios_and_decimal_commas_are_not_names(entries, expected_weights):
    assert list(parse_outcome_weights(entries).values()) == expected_weights


@pytest.mark.parametrize("entries", [["1,5", "2,5"], ["1 10", "1 5"]])
def test_ambiguous_lines_are_rejected(entries):
    with pytest.raises(InputError, match="is ambiguous"):
        parse_outcome_weights(entries)


@pytest.mark.parametrize("text", ["1 2 3\n4 5 6", "1 2 3, 4 5 6", "H T\nT H", "sun rain\nrain sun"])
def test_line_may_hold_several_observations(text):
    assert parse_observations(text) == text.replace(",", "").split()
