"""The Agent lab's tabs, through a session without a browser."""

import pytest

import glassbead
from glassbead import labs
from glassbead.host.session import Session
from glassbead.inputs.file import File
from glassbead.inputs.games.interface import parse_actions
from glassbead.labs.agent.colours import map_colour
from glassbead.labs.agent.controls import KeyboardControls
from glassbead.labs.agent.shapes import convert_shapes, parse_shapes
from glassbead.serialization.archive import pack_archive
from glassbead.tasks.agent.examples import EXAMPLE_SOURCES
from tests.game_support import PYTHON_GAME

LAB = labs.load_lab("agent")


@pytest.fixture
def open_session():
    sessions = []

    def create_session(checkpoint=None, **changes):
        sessions.append(session := Session(LAB))
        session.settings = session.settings.with_changes(changes)
        session.restore_progress(checkpoint, 0, False)
        return session

    yield create_session
    for session in sessions:
        session.close()


def run_until_done(session):
    while not session.player.task.done:
        session.player.task.step()
    return session.player.task.get_result()


def render_text(session):
    session.layout.clear_cache()
    return " ".join(text for _, text in session.render_frame())


def test_preview_does_not_change_the_result_and_tabs_share_the_model(open_session):
    session = open_session(code=PYTHON_GAME, target=2.9)
    assert not session.player.running
    result = run_until_done(session)
    assert result == glassbead.agent("train", PYTHON_GAME.encode(), target=2.9).to_dict()
    assert "It learnt to play" in render_text(session) and "step by step" in render_text(session)

    restored = open_session(session.create_checkpoint(), code=PYTHON_GAME, target=2.9)
    assert restored.player.task.done and restored.player.task.get_result() == result
    restored.change_settings({"mode": "watch"})
    for _ in range(100):
        restored.player.step()
    assert restored.player.task.get_result()["score"] > 2.5
    restored.change_settings({"code": PYTHON_GAME + "# edited"})
    assert "no trained agent yet" in render_text(restored)
    model_file = File("saved.npz", pack_archive(session.player.task.get_model().to_archive()))
    restored.set_files("model", [model_file])
    assert "the agent in saved.npz" in render_text(restored)


def test_raising_the_step_limit_continues_training(open_session):
    session = open_session(code=PYTHON_GAME, steps=1200)
    run_until_done(session)
    session.change_settings({"steps": 2000})
    assert session.player.running and run_until_done(session)["steps"] >= 2000


def test_training_continues_after_step_back(open_session):
    session = open_session(code=PYTHON_GAME, target=2.9)
    for _ in range(20):
        for _ in range(3):
            session.player.step()
        session.player.step_back()
    assert run_until_done(session)["score"] > 2.9


@pytest.mark.parametrize("filename", ["paddle.py", "paddle.js"])
def test_user_plays_by_keyboard_and_step_back_replays(open_session, filename):
    session = open_session(code=EXAMPLE_SOURCES[filename], mode="play")
    session.dispatch_event("press", "ArrowLeft", (), {})
    assert session.player.running
    player, paddle_positions = session.player, []
    for advance in (player.step, player.step, player.step_back, player.step):
        advance()
        paddle_positions.append(player.task.state.episode.drawing[0]["x"])
    assert paddle_positions == [148, 136, 148, 136]


def test_faulty_draw_is_reported_and_does_not_stop_training(open_session):
    session = open_session(code=f"{PYTHON_GAME}\n    def draw(self):\n        return [{{'type': 'star'}}]\n")
    session.player.step()
    assert "Shape 0 from draw()" in render_text(session) and "line 21" in render_text(session)


def test_shape_spellings_are_equivalent():
    drawings = [
        [{"type": "rect", "x": 1, "y": 2, "width": 3, "height": 4, "color": "red"}],
        [{"x": 1, "y": 2, "w": 3, "h": 4, "fill": "red"}, None],
        [["rect", 1, 2, 3, 4, "red"]],
    ]
    for drawing in drawings:
        [mark] = convert_shapes(parse_shapes(drawing), (0, 0, 100, 100))
        assert (mark.x0, mark.y0, mark.x1, mark.y1, mark.colour) == ((1,), (2,), (4,), (6,), "red")


@pytest.mark.parametrize(
    ("css_colour", "background", "expected"),
    [
        ("#fff", "black", "ink"),
        ("white", None, "ink"),
        ("#222", "#000", "faint"),
        ("limegreen", None, "green"),
        ("rgb(255, 0, 0)", None, "red"),
        ("hsl(220 90% 50%)", None, "blue"),
        ("url(x)", None, "blue"),
    ],
)
def test_css_colours_map_to_the_palette(css_colour, background, expected):
    assert map_colour(css_colour, background) == expected


@pytest.mark.parametrize(
    ("actions", "key", "expected_pressed", "expected_released"),
    [
        (["turnLeft", "straight", "turnRight"], "ArrowRight", 2, 1),
        (["up", "down", "left", "right"], "ArrowLeft", 2, 2),
        (3, "1", 1, 1),
        ([[-2, 2], [1, 5]], "ArrowDown", [0, 5], [0, 1]),
    ],
)
def test_keys_follow_action_names(actions, key, expected_pressed, expected_released):
    controls = KeyboardControls(parse_actions(actions))
    assert key in [binding.key for binding in controls.bindings]
    controls.set_key_state(key, True)
    assert controls.get_action() == expected_pressed
    controls.set_key_state(key, False)
    assert controls.get_action() == expected_released


def test_home_page_routes_games_here_and_costs_to_optimise():
    game, cost = (
        File("game.py", PYTHON_GAME.encode()),
        File("job.py", b"def cost(step=(0, 1), reset=(0, 1)): ..."),
    )
    optimise = labs.load_lab("optimise")
    assert LAB.score_file_match(game) > optimise.score_file_match(game)
    assert LAB.score_file_match(cost) < optimise.score_file_match(cost)
