import itertools

import pytest

from glassbead.models.base import load_model
from glassbead.models.learner import METHOD_NAMES
from glassbead.serialization.archive import pack_archive
from tests.models.learner_support import train_ticket_model
from tests.models.synthetic_tickets import EDGE_CASE_ROWS, INPUT_COLUMNS, generate_tickets
from tests.support import run_export


@pytest.mark.parametrize("method", METHOD_NAMES)
@pytest.mark.parametrize(("target", "class_count"), [("label", 3), ("label", 2), ("amount", 3)])
def test_exports_and_model_file_match_model(method, target, class_count, tmp_path):
    model = train_ticket_model(method, target, class_count, activation="tanh" if class_count == 2 else "relu")
    feature_types = {transformer.feature_type for transformer in model.preprocessor.transformers}
    assert feature_types == {"number", "label", "date", "weekday", "month", "hour", "words"}
    rows = [
        {name: row[name] for name in INPUT_COLUMNS} for row in generate_tickets(80, seed=1)
    ] + EDGE_CASE_ROWS
    expected, calls = model.predict(rows), [[row] for row in rows]
    assert len(set(expected)) >= class_count
    assert load_model(pack_archive(model.to_archive())).predict(rows) == expected
    for language in "js", "py":
        source = model.export(language)
        assert "</script" not in source or language == "py"
        assert run_export(source, language, "predict", calls, tmp_path) == pytest.approx(expected)
        if target == "label":
            actual = run_export(source, language, "probabilities", calls, tmp_path)
            assert actual == [pytest.approx(row, abs=1e-12) for row in model.probabilities(rows)]


@pytest.mark.parametrize(("method", "column"), list(itertools.product(METHOD_NAMES, INPUT_COLUMNS)))
def test_single_column_export_includes_its_readers(method, column, tmp_path):
    model = train_ticket_model(method, inputs=[column], round_count=8)
    rows = [{column: row[column]} for row in [*generate_tickets(20, seed=1), *EDGE_CASE_ROWS]]
    for language in ("js", "py") if method in ("tree", "network") else ("py",):
        actual = run_export(
            model.export(language), language, "probabilities", [[row] for row in rows], tmp_path
        )
        assert actual == [pytest.approx(row, abs=1e-12) for row in model.probabilities(rows)]
