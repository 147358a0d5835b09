import copy

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.inputs.file import File
from glassbead.labs.base import Event
from glassbead.labs.classify import LAB
from glassbead.labs.classify.presenter import ClassifyPresenter
from glassbead.labs.tabs import TabSet
from glassbead.model_selection.learner_specs import LEARNER_SPECS
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.classify.settings import EXAMPLE_TITLES
from glassbead.views import Chart3D, Scene
from glassbead.views.layout import FrameEncoder
from tests.models.learner_support import generate_blobs

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def open_tab(table=None, **settings) -> ClassifyPresenter:
    return TabSet(LAB).activate(
        LAB.settings_class().with_changes(settings), TaskInputs(objects={"file": table})
    )


def run_with_frames(presenter: ClassifyPresenter, frame_interval=40):
    """Step to completion, rendering every `frame_interval` steps. Return the last frame's serialised parts."""
    task, step_count = presenter.task, 0
    while not task.done:
        if step_count % frame_interval == 0:
            FrameEncoder().create_patch(presenter.render_frame())
        task.step()
        step_count += 1
        assert 0 <= task.get_progress() <= 1
    presenter.get_choices(), presenter.get_hidden_settings(), presenter.build_report()
    return " ".join(part for _, part in FrameEncoder().create_patch(presenter.render_frame()))


@pytest.mark.parametrize("example", EXAMPLE_TITLES)
@pytest.mark.parametrize("model", LEARNER_SPECS)
def test_example_renders_with_every_model(example, model):
    presenter = open_tab(example=example, model=model, rounds=6)
    assert presenter.task.has_model()
    assert "Confusion matrix" in run_with_frames(presenter, 5)


@pytest.mark.slow
def test_request_buttons_select_line_plane_and_hyperplane():
    buttons = open_tab().render_frame().main_views[1].views[0].buttons
    for button, column_count in zip(buttons, (2, 3, 6), strict=True):
        presenter = open_tab(**button.changes)
        assert "made-up" in run_with_frames(presenter, 200)
        result = presenter.task.get_result()
        assert (result["model"], len(result["columns"])) == ("linear", column_count)
        assert result["interval"][0] > result["baseline"]
        assert any(isinstance(view, Chart3D) for view in presenter.render_frame().main_views) == (
            column_count == 3
        )
    assert min(result["importance"], key=result["importance"].get) == "hour of day"


def test_query_marker_shows_predicted_class():
    presenter = open_tab(model="linear")
    run_with_frames(presenter)
    for x, y, label in (800, 30, "LGTM"), (40, 3, "reviewed"):
        changes = presenter.handle_event(Event("down", "slice", x, y))
        presenter.task.settings = presenter.task.settings.with_changes(changes)
        assert presenter.render_frame().main_views[0].marks[-1].label.startswith(f"new: {label}")


def test_stroke_adds_points_and_eraser_preserves_two_classes():
    presenter = open_tab(example="paint", brush=2)
    assert presenter.handle_event(Event("down", "slice", 3, 3)) is None
    assert presenter.handle_event(Event("move", "slice", 3.5, 3)) is None
    painted = open_tab(example="paint", brush=-2, **presenter.handle_event(Event("up", "slice", 4, 3)))
    assert (painted.task.dataset.row_count, painted.task.dataset.classes) == (11, ["A", "B", "C"])
    assert painted.handle_event(Event("up", "slice", 4.2, 3))["points"].count(";") == 9
    minimal = open_tab(example="paint", points="0,0,0;3,3,1", brush=-2)
    assert minimal.handle_event(Event("up", "slice", 3, 3)) is None
    with pytest.raises(InputError, match="painted points"):
        open_tab(example="paint", points="1,2;nan")


def test_tree_and_network_have_inspection_views():
    assert "else:" in run_with_frames(open_tab(example="xor", model="tree"))
    presenter = open_tab(example="xor", model="network", layers="3 x 2")
    titles = [view.title for view in presenter.render_frame().main_views if isinstance(view, Scene)]
    assert titles == ["What each neuron sees"]
    assert presenter.task.get_model().estimator.sizes == (2, 3, 2, 1)
    with pytest.raises(InputError, match="Layers"):
        open_tab(model="network", layers="8, 0")


def test_restored_state_and_headless_task_give_same_result():
    presenter = open_tab(generate_blobs(60))
    task = presenter.task
    for _ in range(50):
        task.step()
    saved_state = copy.deepcopy(task.state)
    run_with_frames(presenter, 200)
    expected, task.state = task.get_result(), saved_state
    run_with_frames(presenter, 200)
    assert task.get_result() == expected
    assert glassbead.classify(generate_blobs(60)).to_dict() == expected


@pytest.mark.parametrize("seed", range(24))
def test_edge_case_table_trains_renders_and_saves(seed, tmp_path):
    rng = np.random.default_rng(seed)
    row_count = int(rng.choice([2, 3, 5, 12, 40]))
    value_sets = [
        [1e300, -1e300, 0, 1e-300, None],
        [5, None],
        [1.5, 2.5, 1e15 + 1],
        ["<b>", "é", None, "a b c d"],
        ["1901-01-01", "2024-02-29 13:00", None],
        ["... - -", "; ; ;", "/ / /"],
        [None],
    ]
    table = {
        f"c{index}": rng.choice(np.array(value_sets[index], object), row_count).tolist()
        for index in rng.choice(7, 3)
    }
    labels = ["x", "y", *rng.choice(["x", "y", "z"], row_count - 2).tolist()]
    presenter = open_tab(
        {**table, "label": labels}, y="label", x=list(table), model=list(LEARNER_SPECS)[seed % 4], rounds=4
    )
    run_with_frames(presenter, 3)
    presenter.task.get_model().save(tmp_path / "model.npz")
    for probabilities in glassbead.load(tmp_path / "model.npz").probabilities(table):
        assert sum(probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("model", LEARNER_SPECS)
def test_text_column_trains_spam_filter(model):
    rng = np.random.default_rng(0)
    keywords = {"spam": ["WIN", "prize", "£", "free"], "ham": ["lunch", "meeting", "mum", "later"]}
    labels = rng.choice(list(keywords), 300).tolist()
    noise_words = [f"w{index}" for index in range(600)]
    texts = [" ".join([*rng.choice(noise_words, 6), *rng.choice(keywords[label], 2)]) for label in labels]
    presenter = open_tab({"label": labels, "message": texts}, model=model)
    run_with_frames(presenter, 100)
    assert presenter.task.get_result()["accuracy"] > 0.9
    predictions = presenter.task.get_model().predict({"message": ["Win a FREE prize!", "Lunch later, Mum?"]})
    assert predictions == ["spam", "ham"]


def test_file_match_score_prefers_final_label_column():
    assert LAB.score_file_match(File("a.csv", b"a,b\n1.5,x\n2.5,y\n3.5,x\n4.5,y\n")) > 0.9
    assert LAB.score_file_match(File("a.csv", b"a,b\n1.5,2.5\n2.5,3.1\n3.5,7.7\n")) < 0.3
