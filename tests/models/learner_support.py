"""Tables and trained models for the tests of the supervised learners."""

import numpy as np

from glassbead.inputs.table_reader import convert_to_table
from glassbead.model_selection.cross_validation import ModelSelection
from glassbead.model_selection.dataset import Hyperparameters, SupervisedDataset
from tests.models.synthetic_tickets import INPUT_COLUMNS, generate_tickets


def generate_blobs(row_count=200, seed=0, separation=2.0):
    """Return columns in which only "a" separates the two labels."""
    rng = np.random.default_rng(seed)
    classes = np.arange(row_count) % 2
    a, b = rng.normal(separation * classes).round(3), rng.normal(size=row_count).round(3)
    return {"a": a.tolist(), "b": b.tolist(), "label": [["cat", "dog"][index] for index in classes]}


def run_selection(dataset, method, hyperparameters=None) -> ModelSelection:
    selection = ModelSelection(dataset, [method], hyperparameters)
    while not selection.done:
        selection.step()
    return selection


def train_ticket_model(
    method, target="label", class_count=3, inputs=INPUT_COLUMNS, round_count=25, activation="relu"
):
    table = convert_to_table(generate_tickets(300, class_count))
    dataset = SupervisedDataset([table.column(name) for name in inputs], table.column(target))
    return run_selection(
        dataset, method, Hyperparameters(round_count=round_count, activation=activation)
    ).best_snapshot.model
