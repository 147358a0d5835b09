from pathlib import Path

import pytest

import glassbead
from glassbead.engines.lander import IDLE, LEFT, MAIN
from glassbead.host.session import Session
from glassbead.inputs.file import File
from glassbead.labs.base import Event
from glassbead.labs.lander import LAB
from tests.support import run_command_json

SAMPLE_DIRECTORY = Path(__file__).parent.parent / "samples"


def open_session(**changes):
    session = Session(LAB)
    session.change_settings(changes)
    return session


def reload_session(settings, checkpoint):
    session = Session(LAB)
    session.settings = settings
    session.restore_progress(checkpoint, 40, False)
    return session


def run_steps(session, step_count):
    task = session.active_player.task
    for _ in range(step_count):
        task.step()
    return task


def test_saved_model_gives_same_scores_in_command_python_and_page(tmp_path):
    path = tmp_path / "pilot.npz"
    result = run_command_json("lander", "train", "--most-episodes", 12, "--save", path)
    assert (result["solved"], result["episodes"], len(result["scores"])) == (False, 12, 12)
    scores = run_command_json("lander", "fly", "--weights", path, "--episodes", 2)["scores"]
    assert scores == glassbead.lander("fly", weights=path, episodes=2).scores
    assert max(scores) < 200 < min(glassbead.lander("fly", episodes=2).scores)
    session = open_session()
    session.set_files("file", [File("pilot.npz", path.read_bytes())])
    task = session.active_player.task
    while not task.state.results:
        task.step()
    assert task.get_result()["scores"] == pytest.approx(scores[:1])
    assert task.get_model().to_bytes() == path.read_bytes()


@pytest.mark.parametrize("mode", ["watch", "compare", "play", "train"])
def test_tab_renders_throughout_episode(mode):
    session = open_session(mode=mode, wind=10)
    for _ in range(12):
        assert session.render_frame()
        run_steps(session, 5 if mode == "train" else 30)


def test_reward_components_sum_to_score():
    task = open_session().active_player.task
    episode = task.state.episodes[0]
    while not episode.lander.ending:
        task.step()
    assert sum(episode.reward_components) == pytest.approx(episode.score)
    assert episode.reward_components[-1] == 100 and episode.reward_components[-2] < 0


@pytest.mark.parametrize("direction", ["left", "right"])
@pytest.mark.parametrize("seed", range(3))
def test_pretrained_model_lands_after_impulse(direction, seed):
    presenter = open_session(seed=seed).active_player.presenter
    lander = presenter.task.state.episodes[0].lander
    initial_vx = lander.vx
    presenter.handle_event(Event("action", direction))
    assert (lander.vx - initial_vx) * (1 if direction == "right" else -1) > 1
    while not lander.ending:
        presenter.task.step()
    assert lander.ending == "landed"


def test_keys_select_actions_on_same_terrain_as_model():
    session = open_session(mode="play")
    presenter = session.active_player.presenter
    model_episode, user_episode = presenter.task.state.episodes
    assert model_episode.lander.terrain.heights == user_episode.lander.terrain.heights
    assert run_steps(session, 5).state.episodes[1].lander.step_count == 0

    def collect_actions(step_count):
        return [run_steps(session, 1).state.episodes[1].action for _ in range(step_count)]

    presenter.handle_event(Event("press", "ArrowLeft"))
    assert presenter.autorun
    presenter.handle_event(Event("release", "ArrowLeft"))
    assert collect_actions(2) == [LEFT, IDLE]
    presenter.handle_event(Event("press", "ArrowUp"))
    assert collect_actions(3) == [MAIN] * 3
    presenter.handle_event(Event("press", "ArrowLeft"))
    assert set(collect_actions(8)) == {MAIN, LEFT}


@pytest.mark.parametrize("wind", [0, 5])
def test_training_survives_tab_switch_reset_wind_change_and_reload(wind):
    session = open_session(mode="train")
    step_count = run_steps(session, 40).get_result()["steps"]
    session.change_settings({"mode": "watch", "trained": True})
    session.change_settings({"wind": wind})
    session.restart_task()
    assert session.active_player.task.get_model().metadata["steps"] == step_count
    reloaded_session = reload_session(session.settings, session.create_checkpoint())
    assert reloaded_session.active_player.task.get_model().metadata["steps"] == step_count
    for current_session in session, reloaded_session:
        current_session.change_settings({"mode": "train"})
        assert current_session.active_player.task.get_result()["steps"] == step_count
        assert current_session.active_player.task.trainer.base_wind == wind


def test_watch_tab_uses_latest_trained_model():
    session = open_session(trained=True)
    for _ in range(2):
        session.change_settings({"mode": "train"})
        step_count = run_steps(session, 5).get_result()["steps"]
        session.change_settings({"mode": "watch"})
        assert session.active_player.task.get_model().metadata["steps"] == step_count
    session.change_settings({"trained": False})
    assert session.active_player.task.get_model() is glassbead.load("lander")


def test_v1_checkpoint_loads_into_train_tab():
    checkpoint = (SAMPLE_DIRECTORY / "lander-training-v1.npz").read_bytes()
    session = reload_session(LAB.settings_class(trained=True), checkpoint)
    assert len(session.active_player.task.get_model().scores) == 15
