import pickle
from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.inputs.table_reader import convert_to_table
from glassbead.models.base import load_model
from glassbead.models.learner import METHOD_NAMES
from glassbead.serialization.archive import pack_archive
from tests.models.learner_support import train_ticket_model
from tests.models.synthetic_tickets import (
    CATEGORY_COLUMN,
    DATE_COLUMN,
    EDGE_CASE_ROWS,
    LABELS,
    NUMBER_COLUMN,
    TEXT_COLUMN,
    TOWN_COLUMN,
    generate_tickets,
)


def test_predict_ignores_column_order_and_reports_unusable_cells():
    model = train_ticket_model("linear")
    rows = generate_tickets(30, seed=2)
    assert model.predict([dict(reversed(row.items())) for row in rows]) == model.predict(rows)
    notes = model.predict_columns(convert_to_table([{**EDGE_CASE_ROWS[1], NUMBER_COLUMN: "big"}]))["note"]
    assert all(name in notes[0] for name in (NUMBER_COLUMN, CATEGORY_COLUMN, TEXT_COLUMN, TOWN_COLUMN))
    with pytest.raises(InputError, match="no column"):
        model.predict([{NUMBER_COLUMN: 1}])


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_pickle_preserves_probabilities(method):
    model, rows = train_ticket_model(method, round_count=3), generate_tickets(10, seed=2)
    expected = model.probabilities(rows)
    assert pickle.loads(pickle.dumps(model)).probabilities(rows) == expected


@pytest.mark.parametrize(
    ("method", "array_name", "value"),
    [
        ("tree", "yes", 1),
        ("tree", "column", 10**6),
        ("boosting", "value", np.nan),
        ("linear", "parameters", np.inf),
    ],
)
def test_load_rejects_invalid_array(method, array_name, value):
    archive = train_ticket_model(method, round_count=3).to_archive()
    archive.arrays[array_name][-1] = value
    with pytest.raises(InputError, match="damaged") as error:
        load_model(pack_archive(archive))
    assert str(error.value.__cause__).startswith(f"{array_name} must")


@pytest.mark.parametrize("file_name", ["learner-v1.npz", "learner-network-v1.npz"])
def test_released_model_file_predicts(file_name):
    model = glassbead.load(Path(__file__).parents[1] / "samples" / file_name)
    for class_index, keyword in enumerate(["refund", "crash", "login"]):
        row = {
            NUMBER_COLUMN: 2 * class_index,
            CATEGORY_COLUMN: ["toString", "b'c", "Ünï"][class_index],
            TEXT_COLUMN: f"please {keyword}",
            DATE_COLUMN: f"2023-05-0{1 + 2 * class_index}",
            TOWN_COLUMN: None,
        }
        assert model.predict(row) == LABELS[class_index]
