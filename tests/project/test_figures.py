"""The figures in the docs are the benchmarks' stored output."""

import numpy as np
import pytest

from bench import publish, results_store
from bench.measure import Measurement


def test_docs_match_the_stored_results():
    for path, expected in publish.render_documents().items():
        assert path.read_text(encoding="utf-8") == expected, "run: python -m bench.publish"


def test_table_shows_the_selected_rows_and_marks_a_loss(tmp_path, monkeypatch):
    monkeypatch.setattr(results_store, "RESULTS_DIRECTORY", tmp_path)
    rows = [
        Measurement("small", "Python", np.float32(0.5), peer="other", peer_value=0.25),
        Measurement("large", "command", np.int64(0)),
    ]
    results_store.save_results("demo.timings", rows)
    assert results_store.load_results("demo.timings") == rows
    assert publish.format_table(["demo.timings: small"]).splitlines()[2:] == [
        "| small | Python | 500 ms | other: 250 ms | *0.50×* |"
    ]
    with pytest.raises(LookupError, match="medium"):
        publish.format_table(["demo.timings: medium"])
