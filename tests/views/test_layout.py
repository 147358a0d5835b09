import json
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassbead.views import Axis, Chart, Frame, Paragraph, Scene
from glassbead.views.layout import FrameEncoder, paths
from glassbead.views.layout.figures import ViewportState, lay_out_figure
from glassbead.views.layout.scales import WIDTH, compute_ticks, fit_scale
from glassbead.views.marks import Line, Points


def parse_positions(path):
    return np.array(re.findall(r"[ML](-?\d+) (-?\d+)", path), dtype=int)


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (Axis(low=0, high=1), ["0", "0.2", "0.4", "0.6", "0.8", "1.0"]),
        (Axis(low=1990, high=2020), ["1990", "1995", "2000", "2005", "2010", "2015", "2020"]),
        (Axis(low=-2e6, high=2e6), ["−2M", "−1M", "0", "1M", "2M"]),
        (Axis(low=0.01, high=100, log=True), ["0.01", "0.1", "1", "10", "100"]),
        (Axis(low=18262, high=19724, is_date=True), ["2020", "2021", "2022", "2023", "2024"]),
    ],
)
def test_ticks_are_round_values(axis, labels):
    assert [text for _, text in compute_ticks(axis, fit_scale(axis, [], [], 0, WIDTH), 5)] == labels


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.floats(), max_size=5), st.booleans())
def test_chart_of_arbitrary_floats_contains_its_points(values, log):
    figure = lay_out_figure(
        Chart([Points(values, 1), Line(values, values)], Axis(log=log), alt=""), ViewportState()
    )
    json.dumps(figure, allow_nan=False)
    if values and all(1e-200 < value < 1e200 for value in values):
        x = parse_positions(figure["strokes"][0][1])[:, 0]
        assert len(x) == len(values) and x.min() >= 0 and x.max() <= WIDTH


def test_scene_preserves_aspect_ratio_and_inverts_y():
    figure = lay_out_figure(Scene([Points([0, 10], [0, 5])], (0, 20, 10, 0), alt=""), ViewportState())
    assert figure["height"] == 2 * WIDTH
    assert parse_positions(figure["strokes"][0][1]).tolist() == [[0, 0], [WIDTH, WIDTH // 2]]


def test_large_chart_is_subsampled_and_preserves_extremes():
    x, y = np.arange(100_000.0), np.zeros(100_000)
    y[54_321] = 1
    figure = lay_out_figure(Chart([Points(x, y), Line(x, y)], y=Axis(low=0, high=1), alt=""), ViewportState())
    points, line = (parse_positions(command[1]) for command in figure["strokes"])
    assert figure["note"] == f"A sample of {len(points):,} of the 100,000 points is shown."
    assert len(line) < 4000 and line[:, 1].min() == 0


def test_contour_of_a_cone_is_a_circle():
    rows, columns = np.indices((41, 41))
    segments = paths.trace_contours(np.hypot(rows - 20, columns - 20), np.array([10.3]))
    np.testing.assert_allclose(np.hypot(*(segments.reshape(-1, 2) - 20).T), 10.3, atol=0.02)
    assert np.hypot(*(segments[:, :2] - segments[:, 2:]).T).sum() == pytest.approx(
        2 * math.pi * 10.3, rel=0.002
    )


def test_patch_contains_only_changed_parts():
    layout = FrameEncoder()

    def get_patched_keys(text):
        frame = Frame("story", ("m", "c", "s"), [Chart([Line([0, 1], [0, 1])], alt="")], [Paragraph(text)])
        return [key for key, part in layout.create_patch(frame) if part]

    assert {"story", "stage.0", "result.0"} <= set(get_patched_keys("one"))
    assert get_patched_keys("two") == ["result.0"]
