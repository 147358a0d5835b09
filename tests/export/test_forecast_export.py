import numpy as np
import pytest

import glassbead
from tests.forecast_support import HOURS, MONTH_ENDS, create_csv, create_shops_csv, create_values
from tests.support import run_export

WORKING_DAYS = np.busday_offset("1965-01-04", np.arange(700))
CASES = {
    "month ends": (create_csv("month,sold", MONTH_ENDS, create_values(48) ** 3), {}),
    "annual": (create_csv("date,sold", WORKING_DAYS, create_values(700, 261) ** 3), {}),
    "hourly": (
        create_csv("time,net", HOURS[:400], create_values(400, 24) - 300),
        {},
    ),
    "short": (b"sold\n3\n9\n4", {}),
    "by": (create_shops_csv(["__proto__", "</script>"]), {"by": "shop"}),
}


@pytest.mark.parametrize("language", ["js", "py"])
@pytest.mark.parametrize("case", CASES)
def test_export_matches_saved_model_with_and_without_observations(case, language, tmp_path):
    content, settings = CASES[case]
    result = glassbead.forecast(content, **settings)
    result.save(tmp_path / "model.npz")
    model = glassbead.load(tmp_path / "model.npz")
    series = {"series": "__proto__"} if settings else {}
    assert model.predict(**series) == [
        {key: row[key] for key in ("time", "value", "low", "high")}
        for row in result.forecast
        if row.get("series") == series.get("series")
    ]
    level = model.predict(1, **series)[0]["value"]
    calls = [[30, series | {"observations": values}] for values in ([], [level * 1.1, None, level], [0, -5])]
    exported = run_export(model.export(language), language, "forecast", calls, tmp_path)
    for rows, (horizon, options) in zip(exported, calls, strict=True):
        assert rows == [pytest.approx(row) for row in model.predict(horizon, **options)]
    assert exported[1][0]["time"] == exported[0][3]["time"]
