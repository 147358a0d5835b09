import pytest

import glassbead
from tests.support import run_command, run_command_json


@pytest.mark.parametrize("method", ["bfs", "value", "q"])
def test_command_outputs_path(method):
    result = run_command_json("maze", "-", "--method", method, stdin="S#G\n.O.\n...\n")
    assert result["path"] == [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2]]


def test_unreachable_goal_is_reported():
    result = glassbead.maze(b"S.#G\n..O.")
    assert [method_result["path"] for method_result in result.methods.values()] == [None] * 3
    assert not result.reachable and "cannot be reached" in repr(result)


def test_command_reports_invalid_cell():
    process = run_command("maze", "-", stdin="S.x\n..G")
    assert process.returncode == 2 and "'X' in line 1" in process.stderr


def test_python_call_accepts_grid():
    assert glassbead.maze([["S", "."], ["#", "G"]]).path == [[0, 0], [0, 1], [1, 1]]


def test_q_learning_path_is_suboptimal_only_without_exploration():
    greedy_result = glassbead.maze(example="stuck")
    exploring_result = glassbead.maze(example="stuck", exploration=0.7)
    optimal_length = len(greedy_result.path)
    assert (
        len(greedy_result.methods["q"]["path"]) > optimal_length == len(exploring_result.methods["q"]["path"])
    )
    assert "settled for the first route" in " ".join(repr(greedy_result).split())


def test_longer_path_outscores_shortest_only_with_slip():
    search_result, *other_results = glassbead.maze(example="cliff").methods.values()
    for result in other_results:
        assert len(result["path"]) > len(search_result["path"])
        assert result["arrival"] > 0.95 > 0.7 > search_result["arrival"]
        assert result["score"] > search_result["score"]
    assert {len(result["path"]) for result in glassbead.maze(example="cliff", slip=0).methods.values()} == {
        11
    }


def test_rewards_that_favour_pit_are_reported():
    result = glassbead.maze(pit_reward=500)
    assert result.path is None and "With these rewards" in repr(result)
