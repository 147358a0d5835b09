import pytest

import glassbead
from glassbead.errors import InputError
from tests.support import run_command, run_command_json

WEATHER_ROWS = [
    "2024-06-01,sun",
    "2024-06-02,Sun",
    "2024-06-03,rain",
    "2024-06-04,",
    "2024-06-05,rain",
    "2024-06-06,rain",
]


def create_csv(header, rows):
    return "\n".join([header, *rows]).encode()


def test_examples_have_expected_weights():
    assert glassbead.chance().weights == {"rain": 8, "dry": 22}
    assert sum(glassbead.chance(example="coin").weights.values()) == 100
    dice = glassbead.chance(example="dice")
    assert dice.probabilities["1"] == 2 / 3 and len(dice.draws) == 10**6
    assert (dice.tally["1"], dice.fair_tally["1"]) == pytest.approx((2e6 / 3, 1e6 / 6), abs=2000)


@pytest.mark.parametrize("source", [{"rain": 1, "dry": 3}, b'{"rain": 1, "dry": 3}', b"rain;dry\n0,5;1,5\n"])
def test_single_numeric_row_is_read_as_weights(source):
    assert glassbead.chance(source).probabilities == {"rain": 0.25, "dry": 0.75}


def test_negative_weight_error_names_outcome():
    with pytest.raises(InputError, match=r"'dry'.*negative"):
        glassbead.chance({"rain": 1, "dry": -3})


def test_command_prints_distribution_and_rejects_negative_weight():
    result = run_command_json("chance", "--weights", "a=1", "never=0", "b=3", "--draws", 500)
    assert result["probabilities"] == {"a": 0.25, "never": 0, "b": 0.75}
    assert result["cumulative"] == {"a": 0.25, "never": 0.25, "b": 1}
    assert len(result["draws"]) == 500 and set(result["draws"]) == {"a", "b"}
    process = run_command("chance", "--weights", "a=-1")
    assert process.returncode == 2 and "'a' is negative" in process.stderr


def test_column_is_counted_and_missing_rows_are_reported():
    result = glassbead.chance(create_csv("day,Sky", WEATHER_ROWS), column=" sky")
    assert {name.lower(): probability for name, probability in result.probabilities.items()} == {
        "sun": 0.4,
        "rain": 0.6,
    }
    assert "Left out 1 row with no 'Sky'." in result.notes


def test_constant_column_is_not_inferred():
    assert list(glassbead.chance(b"sky,state\nrain,seen\nsun,seen\nsun,seen").probabilities) == [
        "rain",
        "sun",
    ]


def test_numeric_outcomes_are_sorted():
    assert list(glassbead.chance({"throw": [10, 2, 2, 1.5]}).cumulative.items()) == [
        ("1.5", 0.25),
        ("2", 0.75),
        ("10", 1),
    ]


def test_count_column_supplies_weights():
    assert glassbead.chance(b"fruit;sold\nfig;1,5\nplum;4,5").probabilities == {"fig": 0.25, "plum": 0.75}
    assert glassbead.chance(b"fruit,sold\nfig,1\nplum,2\nfig,1", counts="sold").weights == {
        "fig": 2,
        "plum": 2,
    }


@pytest.mark.parametrize("rows", [WEATHER_ROWS, WEATHER_ROWS[::-1]])
def test_chain_follows_date_order_and_breaks_at_missing_values(rows):
    result = glassbead.chance(
        create_csv("day,sky", [row.lower() for row in rows]), chain=True, start="SUN", ahead=2
    )
    assert result.transitions == {"sun": {"sun": 0.5, "rain": 0.5}, "rain": {"sun": 0, "rain": 1}}
    assert result.forecast == {"sun": 0.25, "rain": 0.75}
    assert result.long_run == pytest.approx({"sun": 0, "rain": 1})


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        (b"fruit,sold\nfig,1\nplum,-2", {}, "'plum' in the column 'sold' is negative"),
        (b"fruit,sold\nfig,1\nplum,lots", {"column": "fruit", "counts": "sold"}, "'plum'.*not a number"),
        (b"fruit,sold\nfig,0\nplum,0", {}, "All the weights are zero"),
        (b"fruit\nfig", {"column": "nut"}, "no column called 'nut'"),
        (b"fruit\nfig", {"weights": ["a=1"]}, "just one"),
        (None, {"column": "fruit"}, "no table"),
        (None, {"weights": ["a=1"], "chain": True}, "sequence of observed outcomes"),
        (None, {"observed": "a", "chain": True}, "at least two"),
        (
            None,
            {"observed": "a b a", "chain": True, "start": "c"},
            "start state must be one of a, b; got 'c'",
        ),
        ({"n": list(range(300))}, {"chain": True}, "up to 200"),
    ],
)
def test_invalid_input_raises_specific_error(source, settings, message):
    with pytest.raises(InputError, match=message):
        glassbead.chance(source, **settings)
