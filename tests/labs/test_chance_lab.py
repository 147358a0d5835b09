from copy import deepcopy

import pytest

import glassbead
from glassbead.labs.base import Event
from glassbead.labs.chance import LAB
from glassbead.labs.tabs import TabSet
from glassbead.tasks.base import TaskInputs

WEATHER_ROWS = [
    "2024-06-01,sun",
    "2024-06-02,Sun",
    "2024-06-03,rain",
    "2024-06-04,",
    "2024-06-05,rain",
    "2024-06-06,rain",
]


def open_page(*files, **changes):
    settings = LAB.resolve_settings(LAB.settings_class(), changes)
    return TabSet(LAB).activate(settings, TaskInputs({"file": files} if files else {}))


@pytest.mark.parametrize(
    "changes",
    [
        *({"example": name} for name in ("rain", "coin", "dice", "weather")),
        {"weights": "only=1"},
        {"weights": " ".join(map(str, range(500)))},
        {"observed": "a a", "chain": True},
        {"observed": "a b a c", "chain": True, "ahead": 500},
        {"observed": " ".join("abcdefghijklmnopqrstuvwxyz" * 2), "chain": True},
    ],
)
@pytest.mark.parametrize("draws", [0, 300])
def test_page_counts_match_command(changes, draws):
    presenter = open_page(draws=draws, **changes)
    while not presenter.task.done:
        previous_state = deepcopy(presenter.task.state)
        presenter.task.step()
        next_state, presenter.task.state = presenter.task.state, previous_state
        presenter.task.step()
        assert presenter.task.state.tallies[0].recent_samples == next_state.tallies[0].recent_samples
    assert presenter.render_frame().main_views
    assert presenter.task.get_result()["tally"] == glassbead.chance(draws=draws, **changes).tally


def test_probe_uniform_is_not_counted():
    presenter = open_page()
    tally = presenter.task.get_result()["tally"]
    presenter.handle_event(Event("down", "bar 0", x=0.25))
    assert "0.250 which falls on rain" in presenter.render_frame().main_views[0].views[2].alt
    assert presenter.task.get_result()["tally"] == tally


def test_add_action_increments_weight():
    changes = open_page().handle_event(Event("action", "add 0"))
    assert open_page(**changes).task.get_result()["weights"] == {"rain": 9, "dry": 22}
