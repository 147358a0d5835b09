from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.inputs.file import File
from glassbead.serialization.archive import pack_archive, unpack_archive
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.forecast.settings import ForecastSettings
from glassbead.tasks.forecast.task import ForecastTask
from tests.forecast_support import (
    DAYS,
    HOURS,
    MONTH_ENDS,
    MONTHS,
    create_csv,
    create_shops_csv,
    create_values,
)
from tests.support import run_command_json

SAMPLE_DIRECTORY = Path(__file__).parents[1] / "samples"
VALUES = create_values(48)
YEARS, MONTH_NUMBERS = 2020 + np.arange(48) // 12, np.arange(48) % 12 + 1
MONTH_NAMES = [month.item().strftime("%b") for month in MONTHS]


def create_task(content, objects=None, **settings):
    return ForecastTask(
        ForecastSettings(**settings), TaskInputs({"file": [File("data.csv", content)]}, objects or {})
    )


@pytest.mark.parametrize(
    ("times", "frequency", "periods", "next_time"),
    [
        (MONTHS, "month", [12], "2024-01-01"),
        (MONTH_ENDS, "month", [12], "2024-01-31"),
        (MONTHS[::3], "quarter", [4], "2024-01-01"),
        ([f"{2020 + index // 4}-Q{index % 4 + 1}" for index in range(15)], "quarter", [4], "2023-10-01"),
        (range(1950, 1969), "year", [], "1969-01-01"),
        (YEARS * 100 + MONTH_NUMBERS, "month", [12], "2024-01-01"),
        (DAYS, "day", [7], "2024-05-20"),
        ([f"{day}T00:00:00+02:00" for day in DAYS], "day", [7], "2024-05-20"),
        (DAYS[np.is_busday(DAYS)], "working day", [5], "2024-05-20"),
        (DAYS[5] + np.arange(110).astype("m8[W]"), "week", [52], "2026-02-14"),
        (HOURS, "hour", [24, 168], "2024-01-22T00:00:00"),
        (
            HOURS.astype("M8[s]") + (np.arange(504) % 7 - 3).astype("m8[s]"),
            "hour",
            [24, 168],
            "2024-01-22T00:00:00",
        ),
        (HOURS.reshape(-1, 24)[:, 9:17].ravel(), "hour", [8, 56], "2024-01-22T09:00:00"),
        (range(10, 200, 5), "step", [], 200),
    ],
)
def test_frequency_seasons_and_next_time_are_inferred(times, frequency, periods, next_time):
    result = glassbead.forecast(create_csv("time,sold", times, 200 + np.arange(len(times))))
    assert (result.frequency, result.periods, result.forecast[0]["time"]) == (frequency, periods, next_time)


@pytest.mark.parametrize(
    "content",
    [
        create_csv("month,sold", MONTHS[::-1], VALUES[::-1]),
        create_csv("Year,Month,sold", YEARS, MONTH_NUMBERS, VALUES),
        create_csv("sold,month,year", VALUES, MONTH_NAMES, YEARS),
        create_csv("month,sold", MONTHS.repeat(2), VALUES.repeat(2) / 2),
        create_csv("month,price", MONTHS.repeat(2), VALUES.repeat(2)),
        create_csv(",".join(["Year", *MONTH_NAMES[:12]]), range(2020, 2024), *VALUES.reshape(4, 12).T),
        create_csv("month,sold", [*MONTHS, "2024-01"], [*VALUES, 70]),
    ],
    ids=["unsorted", "two columns", "month names", "summed", "averaged", "wide", "unfinished"],
)
def test_layouts_of_one_series_give_one_forecast_and_a_note(content):
    result = glassbead.forecast(content)
    assert result.forecast == glassbead.forecast(create_csv("month,sold", MONTHS, VALUES)).forecast
    assert len(result.notes) == 1


def test_incomplete_first_and_last_months_are_left_out():
    days = np.arange("2023-01-20", "2024-06-11", dtype="M8[D]")
    dataset = create_task(create_csv("date,sold", days, [2] * len(days)), frequency="month").dataset
    assert dataset.values[0, [0, -1]].tolist() == [56, 62]
    assert dataset.grid.format_times(dataset.next_index, 1) == ["2024-06-01"]


def test_missing_period_is_zero_for_transactions_and_otherwise_unknown():
    counts = np.random.default_rng(0).poisson(2, 140) + np.isin(np.arange(140), [0, 139])
    content = create_csv("date,amount", DAYS.repeat(counts), [10] * counts.sum())
    assert create_task(content).dataset.values[0].tolist() == (10 * counts).tolist()
    content = create_csv("month,sold", np.delete(MONTHS, 9), np.delete(VALUES, 9))
    assert np.isnan(create_task(content).dataset.values[0, 9])
    assert create_task(content, gaps="zero").dataset.values[0, 9] == 0


@pytest.mark.parametrize("has_offset", [True, False])
def test_daylight_saving_keeps_the_local_hour(has_offset):
    change = datetime(2024, 10, 27, 1, tzinfo=UTC)
    times = [
        (change + timedelta(hours=hour)).astimezone(timezone(timedelta(hours=1 + (hour < 0))))
        for hour in range(-400, 100)
    ]
    texts = [time.isoformat()[: 25 if has_offset else 19] for time in times]
    result = glassbead.forecast(create_csv("time,load", texts, [10 + time.hour for time in times]))
    assert [row["value"] for row in result.forecast] == pytest.approx(
        [10 + int(row["time"][11:13]) for row in result.forecast], abs=0.3
    )
    assert "daylight saving" in " ".join(result.notes)


def test_short_series_gets_the_baseline_and_a_note():
    result = glassbead.forecast({"sold": [3, 9, 4]})
    assert (result.method, result.forecast[0]["value"]) == ("last-season", 4)
    assert "Too short" in result.notes[-1]


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (b"date,sold\n2024-01-01,3", {}, "two or more different times"),
        (b"date,sky\n2024-01-01,sun\n2024-01-02,rain", {}, "no column of numbers"),
        (create_shops_csv(), {"time": "shop"}, "neither dates nor whole numbers"),
        (create_shops_csv(), {"y": "sold", "by": "sold"}, "names the series"),
        (create_csv("date,sold", [*DAYS, "2204-01-01"], range(141)), {}, "mistyped date"),
    ],
    ids=["one row", "no numbers", "bad time", "same column", "mistyped year"],
)
def test_bad_input_names_its_cause(content, settings, message):
    with pytest.raises(InputError, match=message):
        glassbead.forecast(content, **settings)


def test_each_series_matches_its_own_run_with_an_executor_and_after_resuming():
    expected = glassbead.forecast(create_shops_csv(), by="shop").forecast
    alone = glassbead.forecast(create_csv("month,sold", MONTHS, VALUES)).forecast
    assert [row for row in expected if row["series"] == "north"] == [
        {"series": "north", **row} for row in alone
    ]
    interrupted = create_task(create_shops_csv(), by="shop")
    interrupted.step()
    checkpoint = unpack_archive(pack_archive(interrupted.create_checkpoint()))
    with ThreadPoolExecutor(2) as executor:
        task = create_task(create_shops_csv(), {"executor": executor}, by="shop")
        task.load_checkpoint(checkpoint)
        assert task.state.completed_count == 1
        task.step()
    assert task.get_result()["forecast"] == expected
    with pytest.raises(InputError, match="horizon=12"):
        create_task(create_shops_csv(), by="shop", horizon=3).load_checkpoint(checkpoint)


@pytest.mark.slow
def test_command_with_workers_and_checkpoint_matches_python(tmp_path):
    (tmp_path / "shops.csv").write_bytes(create_shops_csv())
    arguments = [tmp_path / "shops.csv", "--by", "shop", "--workers", 2, "--checkpoint", tmp_path / "run.npz"]
    assert (
        run_command_json("forecast", *arguments)
        == glassbead.forecast(create_shops_csv(), by="shop").to_dict()
    )


def test_sample_model_and_checkpoint_still_load():
    row = glassbead.load(SAMPLE_DIRECTORY / "forecast-v1.npz").predict(series="north")[0]
    assert row == pytest.approx(
        {"time": "2024-01-01", "value": 224.43421, "low": 219.84281, "high": 229.02561}
    )
    task = create_task(create_shops_csv(), by="shop")
    task.load_checkpoint(unpack_archive((SAMPLE_DIRECTORY / "forecast-run-v1.npz").read_bytes()))
    assert task.done and task.get_model().predict(series="north")[0] == row


@pytest.mark.parametrize("period", [0, -3, 10**6])
def test_model_with_invalid_period_is_refused(period):
    archive = glassbead.forecast().to_archive()
    archive.arrays["layout"][0, 1] = period
    with pytest.raises(InputError, match="damaged"):
        glassbead.load(pack_archive(archive))


@pytest.mark.parametrize(
    "content",
    [
        create_csv("month,sold", MONTH_NUMBERS, VALUES),
        create_csv("Month,sold", MONTH_NAMES, VALUES),
        create_csv("month,sold", MONTH_NUMBERS[::-1], VALUES[::-1]),
        create_csv("year,month,sold", YEARS - 2019, MONTH_NUMBERS, VALUES),
    ],
    ids=["numbers", "names", "descending", "numbered years"],
)
def test_months_without_a_year_forecast_as_dated_months_do(content):
    expected = glassbead.forecast(create_csv("month,sold", MONTHS, VALUES), horizon=1).forecast[0]["value"]
    (row,) = glassbead.forecast(content, horizon=1).forecast
    assert (row["time"], row["value"]) == (49, pytest.approx(expected))


def test_month_and_day_without_a_year_are_daily_steps():
    days = np.arange("2023-11-20", "2024-03-10", dtype="M8[D]")
    dates, values = days.tolist(), 100 + 9 * (np.arange(len(days)) % 7)
    content = create_csv(
        "sold,Month,Day", values, [date.month for date in dates], [date.day for date in dates]
    )
    result = glassbead.forecast(content, horizon=7)
    assert [row["value"] for row in result.forecast] == pytest.approx(values[-7:], rel=0.01)


def test_months_that_repeat_for_each_shop_are_one_year():
    content = create_csv(
        "shop,month,sold", np.repeat(["north", "south"], 12), MONTH_NUMBERS[:24], VALUES[:24]
    )
    for by in ("", "shop"):
        assert glassbead.forecast(content, by=by).forecast[0]["time"] == 13


@pytest.mark.parametrize(
    ("header", "time_columns", "period"),
    [
        ("day", [["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"] * 8], 7),
        ("day", [[*range(1, 8)] * 8], 7),
        ("day", [[*range(1, 32), *range(1, 29), *range(1, 32)]], 7),
        ("hour", [[*range(24)] * 5], 24),
        ("day,hour", [np.arange(1, 6).repeat(24), [*range(24)] * 5], 24),
    ],
    ids=["weekday names", "weekday numbers", "days of the month", "hours", "days and hours"],
)
def test_days_and_hours_without_a_date_keep_their_order_and_season(header, time_columns, period):
    values = 100 + 9 * (np.arange(len(time_columns[0])) % period)
    result = glassbead.forecast(create_csv(f"{header},sold", *time_columns, values), horizon=period)
    assert [row["value"] for row in result.forecast] == pytest.approx(values[-period:], rel=0.01)


def test_unordered_day_numbers_are_summed_by_day():
    days = np.random.default_rng(0).permutation(np.arange(1, 21).repeat(3))
    (row,) = glassbead.forecast(create_csv("day,sold", days, np.full(60, 5)), horizon=1).forecast
    assert (row["time"], row["value"]) == (21, pytest.approx(15))


@pytest.mark.parametrize(
    ("name", "steps"), [("month", range(1, 15)), ("week", range(1, 58)), ("day", range(30))]
)
def test_counter_that_leaves_the_calendar_range_keeps_every_row(name, steps):
    result = glassbead.forecast(create_csv(f"{name},sold", steps, np.full(len(steps), 5)))
    assert result.forecast[0]["time"] == steps.stop and not any("Left out" in note for note in result.notes)
