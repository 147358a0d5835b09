"""Links round-trip a lab's settings, and reject invalid queries."""

import base64
import zlib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassbead import InputError, labs
from glassbead.host.form import get_page_controls
from glassbead.host.links import read_query, write_query
from glassbead.inputs.file import File

PROPERTY_SETTINGS = settings(max_examples=30, deadline=None, derandomize=True)
FIT_LAB = labs.load_lab("fit")
QUERY_KEYS = ["degree", "x", "v", "file.file", "rate", "?"]
OVERSIZED_FILE_DATA = base64.urlsafe_b64encode(zlib.compress(bytes(6_000_000))).decode()


def create_value_strategy(control):
    if control.choices:
        strategy = st.sampled_from(list(control.choices))
    elif control.type == "int":
        strategy = st.integers(int(control.minimum or 0), int(control.maximum or 10**6))
    elif control.type == "float":
        strategy = st.floats(control.minimum, control.maximum, allow_nan=False, allow_infinity=False)
    elif control.type == "bool":
        strategy = st.booleans()
    else:
        strategy = st.text(min_size=control.multiple, max_size=12)
    if control.multiple:
        return st.lists(strategy, max_size=3)
    return strategy | st.none() if control.optional else strategy


@pytest.mark.parametrize("lab_name", labs.LAB_SUMMARIES)
@PROPERTY_SETTINGS
@given(data=st.data())
def test_link_round_trips_settings(lab_name, data):
    lab = labs.load_lab(lab_name)
    controls = get_page_controls(lab.settings_class)
    strategies = {name: create_value_strategy(control) for name, control in controls.items()}
    expected = lab.settings_class().with_changes(data.draw(st.fixed_dictionaries({}, optional=strategies)))
    changes, files = read_query(lab, write_query(lab, expected, {}, include_user_input=True))
    assert lab.resolve_settings(lab.settings_class(), changes) == expected
    assert files == []


@PROPERTY_SETTINGS
@given(st.text(max_size=20), st.binary(max_size=300))
def test_link_includes_file_only_on_request(file_name, content):
    fit_settings = FIT_LAB.resolve_settings(FIT_LAB.settings_class(), {"y": "salary", "degree": 2})
    files = {"file": [File(file_name, content)]}
    assert write_query(FIT_LAB, fit_settings, files) == "degree=2&v=1"
    query = write_query(FIT_LAB, fit_settings, files, include_user_input=True)
    changes, [(input_name, file)] = read_query(FIT_LAB, query)
    assert (changes["y"], input_name, file.name, file.data) == ("salary", "file", file_name, content)


@PROPERTY_SETTINGS
@given(st.lists(st.tuples(st.sampled_from(QUERY_KEYS), st.text(max_size=8))))
def test_read_query_returns_valid_settings_or_raises_input_error(parameters):
    with suppress(InputError):
        changes, _ = read_query(FIT_LAB, "&".join(f"{key}={value}" for key, value in parameters))
        assert FIT_LAB.settings_class().with_changes(changes).degree >= 1


def test_read_query_accepts_format_version_1():
    query = "degree=2&x=a%20b&x=c&intercept=false&seed=7&file.file=t.csv%2FeNqr0KnkMtQx4jLWMeECABKAAl4%3D&v=1"
    changes, [(_, file)] = read_query(FIT_LAB, query)
    restored = FIT_LAB.settings_class().with_changes(changes)
    assert (restored.degree, restored.x, restored.intercept, restored.seed) == (2, ("a b", "c"), False, 7)
    assert (file.name, file.data) == ("t.csv", b"x,y\n1,2\n3,4\n")


@pytest.mark.parametrize(
    ("query", "expected_message"),
    [
        pytest.param("degree=2&v=2", "newer glassbead", id="newer version"),
        pytest.param("degree=99", "at most", id="out of range"),
        pytest.param("colour=red", "'colour'", id="unknown setting"),
        pytest.param("y=" + "a" * 100_000, "limit", id="too long"),
        pytest.param("file.file=t.csv/eNqr0KnkMtQx", "truncated", id="truncated file"),
        pytest.param("file.file=t.csv/" + OVERSIZED_FILE_DATA, "too large", id="oversized file"),
    ],
)
def test_read_query_rejects_invalid_link(query, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_query(FIT_LAB, query)
