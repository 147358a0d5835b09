"""The Python calls: signatures, results and pickling."""

import inspect
import pickle

import pytest

import glassbead
from glassbead import labs
from glassbead.tasks.base import Task
from glassbead.tasks.settings import get_controls


@pytest.mark.parametrize("lab_name", labs.LAB_SUMMARIES)
def test_function_declares_and_documents_every_setting(lab_name):
    function = getattr(glassbead, lab_name)
    parameters = inspect.signature(function).parameters
    for name, control in get_controls(labs.load_lab(lab_name).settings_class).items():
        if control.interface != "page":
            assert parameters[name].annotation is not inspect.Parameter.empty
            assert f"{name}: " in function.__doc__
            assert not control.optional or control.default is None, "None must select the default"


def test_unknown_setting_raises_input_error():
    with pytest.raises(glassbead.InputError, match="no setting called 'dergee'"):
        glassbead.fit(dergee=2)


class TaskRejectingPickler(pickle.Pickler):
    def reducer_override(self, value):
        assert not isinstance(value, Task), f"the result references {value!r}"
        return NotImplemented


@pytest.mark.parametrize("lab_name", labs.LAB_SUMMARIES)
def test_result_survives_pickling_and_references_no_task(lab_name, tmp_path):
    options = {"tetris": {"pieces": 20}, "lander": {"episodes": 1}, "agent": {"steps": 100}}.get(lab_name, {})
    result = getattr(glassbead, lab_name)(**options)
    with (tmp_path / "result.pickle").open("wb") as stream:
        TaskRejectingPickler(stream).dump(result)
    restored = pickle.loads((tmp_path / "result.pickle").read_bytes())
    assert restored.to_dict() == result.to_dict()
    assert str(restored) == str(result)
    assert repr(restored.numbers()) == repr(result.numbers())
    assert restored.export("js") == result.export("js")
