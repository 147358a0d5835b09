from dataclasses import dataclass

import pytest

from glassbead import InputError, labs
from glassbead.tasks.settings import Settings, define_setting, get_controls


@dataclass(frozen=True, kw_only=True)
class SampleSettings(Settings):
    count: int = define_setting(2, "Count", "", minimum=1, maximum=9)
    rate: float | None = define_setting(None, "Rate", "", minimum=0)
    method: str = define_setting("exact", "Method", "", choices=["exact", "grid"])
    columns: tuple[str, ...] = define_setting((), "Columns", "")
    scaled: bool = define_setting(True, "Scaled", "")


def test_text_values_are_parsed_to_field_types():
    changes = {"count": "3", "rate": "1e-3", "method": " GRID", "columns": "a", "scaled": "False"}
    assert SampleSettings().with_changes(changes) == SampleSettings(
        count=3, rate=0.001, method="grid", columns=("a",), scaled=False
    )
    assert SampleSettings(rate=1.0).with_changes({"rate": ""}).rate is None


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"count": "2.5"}, "Count must be a whole number"),
        ({"count": 10}, "at most 9"),
        ({"count": 10**400}, "whole number"),
        ({"rate": "nan"}, "Rate must be a number"),
        ({"rate": -1}, "at least 0"),
        ({"method": "luck"}, "one of exact, grid"),
        ({"scaled": "perhaps"}, "true or false"),
        ({"columns": 3}, "must be a list"),
        ({"cuont": 1}, "no setting called 'cuont'"),
    ],
)
def test_invalid_value_error_names_the_setting(changes, cause):
    with pytest.raises(InputError, match=cause):
        SampleSettings().with_changes(changes)


@pytest.mark.parametrize("name", labs.LAB_SUMMARIES)
def test_lab_controls_are_consistent(name):
    lab = labs.load_lab(name)
    lab_controls = get_controls(lab.settings_class)
    assert lab.lesson and lab.try_this and lab.question
    for control in lab_controls.values():
        assert control.label and control.help, control.name
        assert control.parse_value(control.default) == control.default
        assert control.when.keys() <= {"file", *lab_controls}
        assert control.widget != "slider" or None not in (control.minimum, control.maximum)
