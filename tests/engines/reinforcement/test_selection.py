"""The race between two policies, in a game whose score for each seed is known."""

from types import SimpleNamespace

import pytest

from glassbead.engines.reinforcement.environment import SerialVectorEnvironment, Spaces
from glassbead.engines.reinforcement.selection import FIRST_SELECTION_SEED, Candidate, Race

LUCKY_SCORES = [26, 18, 26, 18] + [8] * 124
STEADY_SCORES = [20] * 128


class LookupGame:
    """One step, whose reward is the score that the action's table has for the seed."""

    spaces = Spaces(1, action_count=2)

    def reset(self, *, seed=None):
        self.index = seed - FIRST_SELECTION_SEED
        return [0.0], {}

    def step(self, action):
        return [0.0], (LUCKY_SCORES, STEADY_SCORES)[action][self.index], True, False, {}


def create_candidate(action, scores=()):
    policy = SimpleNamespace(predict_batch=lambda observations: [action] * len(observations))
    return Candidate(policy, 0, list(scores))


@pytest.mark.parametrize("played_count", [4, 8, 64])
def test_incumbent_that_was_lucky_on_the_first_seeds_loses(played_count):
    lucky, steady = create_candidate(0, LUCKY_SCORES[:played_count]), create_candidate(1)
    race = Race(steady, lucky, SerialVectorEnvironment(LookupGame), 10, is_tie_extended=False)
    while race.winner is None:
        race.step(None)
    assert race.winner is steady
