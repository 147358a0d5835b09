"""Loading games as people write them, and the errors for those that break the contract."""

import random
import sys
from contextlib import closing

import numpy as np
import pytest

from glassbead.errors import InputError
from glassbead.inputs.games.loader import load_game_object, load_game_source
from glassbead.inputs.games.runner import GameTimeoutError
from tests.game_support import GAME_SOURCES, JAVASCRIPT_GAME, PYTHON_GAME, edit_source

CLOSURE_BODY = """{
  let time;
  return {
    actions: 2,
    reset() { time = 0; return Float32Array.of(time, 0); },
    step: (action) => ({ observation: [[++time], [action === 1]], reward: action === 1, done: time === 3 }),
  };
}"""


def play_episodes(environment, seeds, action):
    """Return the observations and rewards of three steps of interleaved episodes."""
    indices = list(range(len(seeds)))
    history = [environment.reset(indices, seeds).tolist()]
    for _ in range(3):
        result = environment.step(indices, [action] * len(seeds))
        history += [result.observations.tolist(), result.rewards.tolist()]
    assert result.terminated.all()
    return history


@pytest.mark.parametrize(
    "source",
    [
        f"export function Game() {CLOSURE_BODY}",
        f"export const Game = () => {CLOSURE_BODY};",
        f"export default function createGame() {CLOSURE_BODY}",
        f"export default () => {CLOSURE_BODY};",
        f"export default (() => {CLOSURE_BODY})();",
        f"export default class {{ constructor() {CLOSURE_BODY} }}",
        f"class Pong {{ constructor() {CLOSURE_BODY} }}\nexport {{ Pong as Game }};",
        f"module.exports = function () {CLOSURE_BODY};",
    ],
    ids=lambda source: source[:32],
)
def test_javascript_export_forms_typed_arrays_and_booleans(source):
    with closing(load_game_source(source)) as environment:
        assert play_episodes(environment, [1, 2], 1)[-2:] == [[[3, 1], [3, 1]], [1, 1]]


@pytest.mark.parametrize(
    ("language", "replacements"),
    [
        ("js", {"this.time": "time", "export class": "let time;\nexport class"}),
        ("py", {"self.time": "state.time", "class Game": "class state: pass\nclass Game"}),
    ],
)
def test_instances_do_not_share_top_level_state(language, replacements):
    with closing(load_game_source(edit_source(GAME_SOURCES[language], replacements))) as environment:
        assert [row[1] for row in play_episodes(environment, [1, 2, 3], 0)[-2]] == [3, 3, 3]


@pytest.mark.parametrize("language", GAME_SOURCES)
def test_seed_determines_global_random_numbers(language):
    state_before = random.getstate()
    histories = []
    for seeds in ([1, 2], [1, 2], [3, 4]):
        with closing(load_game_source(GAME_SOURCES[language])) as environment:
            histories.append(play_episodes(environment, seeds, 0))
    assert histories[0] == histories[1] != histories[2]
    assert random.getstate() == state_before


@pytest.mark.parametrize("language", GAME_SOURCES)
@pytest.mark.parametrize(
    ("replacements", "expected_values"),
    [
        ({}, ("left", "right")),
        ({'= "right")': "= 1)"}, (0, 1)),
        ({'= "right")': "= -1)", '["left", "right"]': "[5, -1]"}, (5, -1)),
    ],
)
def test_step_receives_names_or_indices_as_it_expects(language, replacements, expected_values):
    with closing(load_game_source(edit_source(GAME_SOURCES[language], replacements))) as environment:
        assert environment.resolve_interface().action_values == expected_values


@pytest.mark.parametrize("language", GAME_SOURCES)
def test_repeated_action_sums_rewards_and_stops_at_the_end(language):
    source = edit_source(GAME_SOURCES[language], {"(), reward": "(), 2"})
    with closing(load_game_source(source)) as environment:
        environment.reset([0], [0])
        results = [environment.step([0], [0], 2) for _ in range(2)]
    assert [(result.rewards[0], result.step_counts[0], result.terminated[0]) for result in results] == [
        (4, 2, False),
        (2, 1, True),
    ]


@pytest.mark.parametrize(
    ("language", "replacements", "expected_parts"),
    [
        (
            "js",
            {"[this.x, this.time]": "[this.x, 1 / (2 - this.time)]"},
            ["step 2", "inf at index 1", "line 9"],
        ),
        (
            "js",
            {"[this.x, this.time]": "[this.x, this.tim]"},
            ["from reset()", "no value at index 1", "line 9"],
        ),
        ("js", {"[this.x, this.time]": "{ x: this.x }"}, ["expected a list of numbers", "line 5"]),
        (
            "js",
            {"[this.x, this.time]": "Array(this.time + 1).fill(0)"},
            ["length 2; expected length 1", "line 14"],
        ),
        ("js", {"this.time += 1": "this.clock.time += 1"}, ["step('left')", "TypeError", "line 13"]),
        ("js", {"(), reward,": "(), reward * this.bonus,"}, ["reward at step 1", "NaN", "line 14"]),
        ("js", {", reward, this": ", this"}, ["expected a list of observation, reward and done", "line 14"]),
        ("js", {"  step(": "  async step("}, ["Remove async"]),
        ("js", {"  step(": "  update("}, ["no step method"]),
        ("js", {"class Game": "class Snake"}, ["Rename the class Snake"]),
        ("js", {"this.time = 0": "this.time = = 0"}, ["SyntaxError", "line 4"]),
        ("js", {'["left", "right"]': "[[1, 0]]"}, ["actions[0]", "line 2"]),
        ("py", {"[self.x, self.time]": "[self.x, 0 * 1e999 ** self.time]"}, ["NaN at index 1", "line 13"]),
        ("py", {"[self.x, self.time]": "[0] * (self.time + 1)"}, ["length 2; expected length 1", "line 18"]),
        ("py", {"[self.x, self.time]": "[0] * 2000"}, ["limit of 1,024"]),
        ("py", {"self.time += 1": "self.time += 1 / 0"}, ["ZeroDivisionError", "line 17"]),
        ("py", {"self.time += 1": "raise SystemExit(3)"}, ["SystemExit", "line 17"]),
        ("py", {"(), reward,": "(), None,"}, ["no value as the reward", "line 18"]),
        ("py", {"        return self.get_observation()\n": ""}, ["from reset() is no value", "line 7"]),
        ("py", {'["left", "right"]': "1"}, ["count of actions is 1", "line 5"]),
        ("py", {"actions =": "moves ="}, ["actions is no value"]),
    ],
)
def test_fault_is_reported_with_its_line(language, replacements, expected_parts):
    source = edit_source(GAME_SOURCES[language], replacements)
    with pytest.raises(InputError) as error_info, closing(load_game_source(source)) as environment:
        play_episodes(environment, [1, 2], 0)
    assert [part for part in expected_parts if part not in str(error_info.value)] == [], str(error_info.value)


@pytest.mark.native
@pytest.mark.parametrize(
    "source",
    [
        JAVASCRIPT_GAME.replace("this.time += 1", "while (true);"),
        pytest.param(
            PYTHON_GAME.replace("self.time += 1", "while True: pass"),
            marks=pytest.mark.skipif(sys.platform == "win32", reason="Windows has no interval timer"),
        ),
    ],
    ids=["js", "py"],
)
def test_endless_loop_times_out(source):
    with (
        pytest.raises(GameTimeoutError, match="endless loop"),
        closing(load_game_source(source, timeout_seconds=0.5)) as environment,
    ):
        play_episodes(environment, [1], 0)


def test_printing_is_limited_and_does_not_disturb_replies(capsys):
    source = JAVASCRIPT_GAME.replace(
        "this.time += 1", 'this.time += 1; console.error("[1]".repeat(200), this)'
    )
    with closing(load_game_source(source)) as environment:
        play_episodes(environment, list(range(8)), 0)
    output = capsys.readouterr()
    assert output.out.startswith("[1][1]") and len(output.out + output.err) < 2100
    assert "time" in environment.output.text


def test_canvas_calls_are_recorded_as_shapes():
    draw_method = (
        "draw(c) { c.translate(10, 0); c.fillStyle = 'red'; c.fillRect(0, 0, 2, 3); c.drawImage(); }"
    )
    with closing(
        load_game_source(JAVASCRIPT_GAME.replace("reset() {", f"{draw_method} reset() {{"))
    ) as environment:
        corners = [[10, 0], [12, 0], [12, 3], [10, 3], [10, 0]]
        assert environment.draw_game(0) == [{"type": "polygon", "points": corners, "color": "red"}]


@pytest.mark.native
@pytest.mark.parametrize("name", ["CartPole-v1", "Pendulum-v1"])
def test_gymnasium_environment_matches_gymnasium(name):
    import gymnasium

    reference = gymnasium.make(name)
    action = 1 if name == "CartPole-v1" else [0.5]
    for game in (f"gymnasium:{name}", reference, lambda: gymnasium.make(name)):
        with closing(load_game_object(game)) as environment:
            np.testing.assert_array_equal(environment.reset([3], [7])[0], reference.reset(seed=7)[0])
            result, expected = environment.step([3], [action]), reference.step(action)
            np.testing.assert_allclose(
                [*result.observations[0], result.rewards[0]], [*expected[0], expected[1]], 1e-6
            )


@pytest.mark.native
def test_discrete_observations_are_one_hot():
    import gymnasium

    player_sum, dealer_card, has_ace = gymnasium.make("Blackjack-v1").reset(seed=7)[0]
    with closing(load_game_object("gymnasium:Blackjack-v1")) as environment:
        [encoded] = environment.reset([0], [7])
    assert encoded.nonzero()[0].tolist() == [player_sum, 32 + dealer_card, 43 + has_ace]
