"""An object that a Python caller passes instead of a file is used or rejected, never ignored."""

import pytest

import glassbead
from glassbead.errors import InputError


@pytest.mark.parametrize("lab", ["fit", "classify", "optimise", "chance", "write", "maze"])
@pytest.mark.parametrize("source", [42, 0, [], object()])
def test_source_of_wrong_type_raises_input_error(lab, source):
    with pytest.raises(InputError):
        getattr(glassbead, lab)(source)


@pytest.mark.parametrize(("lab", "command"), [("tetris", "play"), ("lander", "fly")])
@pytest.mark.parametrize("keyword", ["file", "weights"])
def test_model_object_instead_of_path_suggests_saving(lab, command, keyword):
    with pytest.raises(InputError, match="Save the model first"):
        getattr(glassbead, lab)(command, **{keyword: glassbead.load(lab)})
