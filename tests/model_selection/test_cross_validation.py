import numpy as np
import pytest

from glassbead.inputs.table_reader import convert_to_table
from glassbead.model_selection.dataset import Hyperparameters, SupervisedDataset
from glassbead.model_selection.learner_specs import LEARNER_SPECS
from tests.models.learner_support import generate_blobs, run_selection
from tests.models.synthetic_tickets import generate_tickets

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("method", LEARNER_SPECS)
def test_evaluated_model_is_independent_of_test_rows(method):
    def train_on_records(records):
        table = convert_to_table([{**record, "row": index} for index, record in enumerate(records)])
        inputs = [column for column in table.columns if column.name not in ("label", "amount")]
        return run_selection(SupervisedDataset(inputs, table.column("label")), method)

    records, other_records = generate_tickets(120), generate_tickets(120, seed=5)
    first = train_on_records(records)
    for row in first.dataset.test_rows:
        records[row] = {**other_records[row], "label": records[row]["label"]}
    second = train_on_records(records)
    query_rows = [{**record, "row": 3} for record in other_records]
    assert (first.dataset.test_rows == second.dataset.test_rows).all()
    expected = first.evaluated_snapshot.model.predict_array(convert_to_table(query_rows))
    assert second.evaluated_snapshot.model.predict_array(convert_to_table(query_rows)) == pytest.approx(
        expected, abs=1e-6
    )
    assert first.best_snapshot.model.probabilities(query_rows) != second.best_snapshot.model.probabilities(
        query_rows
    )


@pytest.mark.slow
@pytest.mark.parametrize("method", ["tree", "boosting", "network"])
def test_learners_fit_numeric_target(method):
    x = np.random.default_rng(0).uniform(-3, 3, 600)
    table = convert_to_table({"x": x, "y": 1e6 + 100 * np.sin(2 * x)})
    dataset = SupervisedDataset([table.column("x")], table.column("y"))
    selection = run_selection(dataset, method)
    errors = selection.evaluated_snapshot.test_predictions - dataset.target_values[dataset.test_rows]
    assert errors.std() < 12
    assert selection.best_snapshot.model.predict({"x": np.pi / 4}) == pytest.approx(1e6 + 100, abs=15)
    in_range_note, out_of_range_note = selection.best_snapshot.model.predict_columns(
        convert_to_table({"x": [0, 4]})
    )["note"]
    assert not in_range_note
    assert "extrapolates" in out_of_range_note


@pytest.mark.parametrize(("round_count", "has_extra_trees"), [(None, True), (20, False)])
def test_final_boosting_model_has_more_trees_only_after_early_stopping(round_count, has_extra_trees):
    table = convert_to_table(generate_blobs(1200))
    dataset = SupervisedDataset(table.columns[:2], table.column("label"))
    selection = run_selection(dataset, "boosting", Hyperparameters(round_count=round_count))
    tree_count = len(selection.best_snapshot.model.estimator) - 1  # the first is the base score
    best_round = selection.best_candidate.best_round
    assert (best_round < tree_count < 2 * best_round) if has_extra_trees else tree_count == round_count
