"""Models that release 0.1.0 saved have no schema, and predict the numbers that it predicted."""

from pathlib import Path

import pytest

import glassbead

SAMPLES = Path(__file__).parents[1] / "samples"
LEARNER_ROWS = (
    'size "*/ cm;__proto__;when\\n;</script> note;constructor;other\n'
    "1,250;ünï;03/04/2024;so good;town 3;2,5\n"
    "12;NA;25/04/2024 13:00;;town 99;1\n"
)
RELEASED_CASES = {
    "linear": 'area,side,since\n"1,250",NORTH,03.04.2024\n80 m²,east,2020-01-01\nn/a,,\n',
    "formula": "minutes;other\n1,250;2,5\n7;1\n",
    "learner": LEARNER_ROWS,
    "learner-network": LEARNER_ROWS,
}
#: From release 0.1.0: a regression's predictions, or the probabilities of a classifier's first class.
RELEASED_OUTPUTS = {
    "linear": [3125196.5, 12192.833333333334, 441.10222222222137],
    "formula": [81.77478318092167, 54.760971265398666],
    "learner": [0.4362900292904327, 0.5116258300306166],
    "learner-network": [0.656130131560869, 0.12886916782768268],
}


@pytest.mark.parametrize("name", RELEASED_CASES)
def test_released_model_predicts_same_numbers(name):
    model, content = glassbead.load(SAMPLES / f"{name}-v1.npz"), RELEASED_CASES[name].encode()
    if name.startswith("learner"):
        outputs = [probabilities[model.classes[0]] for probabilities in model.probabilities(content)]
    else:
        outputs = model.predict(content)
    assert model.schema is None and outputs == pytest.approx(RELEASED_OUTPUTS[name], rel=1e-9)
