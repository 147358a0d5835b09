"""Why a training did not beat random play or reach its target."""

from glassbead.engines.reinforcement.trainer import AgentTrainer
from glassbead.formatting import format_count, format_list, format_number
from glassbead.inputs.games.environment import GameEnvironment

MAX_SPARSE_REWARD_FRACTION = 0.002
MIN_SUFFICIENT_STEPS = 10_000


def _has_missed_target(trainer: AgentTrainer) -> bool:
    target, score = trainer.target_score, trainer.score
    return target is not None and score is not None and score < target


def explain_failure(trainer: AgentTrainer, environment: GameEnvironment) -> list[str]:
    """Return a sentence or two for each likely cause, or [] if the finished training succeeded."""
    facts, interface = trainer.get_diagnostics(), environment.interface
    if facts.is_better_than_random and not _has_missed_target(trainer):
        return []
    if facts.is_better_than_random and trainer.stop_reason == "target":
        return [
            "It reached the target on the episodes that selected it, but not in the test. Set a higher target."
        ]
    causes = []
    if facts.has_diverged:
        causes.append(
            "The network's values diverged. Keep the rewards and observations within a steady range."
        )
    is_short = trainer.step_count < MIN_SUFFICIENT_STEPS
    if trainer.stop_reason == "steps" and (facts.is_still_improving or is_short):
        progress = "which is too few for most games" if is_short else "while it was still improving"
        causes.append(f"It ran out of steps at {trainer.step_count:,}, {progress}. Allow more steps.")
    if is_short and causes:
        return causes
    if facts.min_reward == facts.max_reward and not facts.is_better_than_random:
        causes.append(
            f"The reward was {format_number(facts.min_reward)} at every step of training, so only the length of "
            "an episode could guide it. Give a reward for progress."
        )
    elif 0 < facts.rewarded_fraction < MAX_SPARSE_REWARD_FRACTION:
        causes.append(
            f"The reward is sparse: it came once in {format_count(round(1 / facts.rewarded_fraction), 'step')}. "
            "Give a small reward for progress, such as getting nearer to the goal."
        )
    constant_indices = [] if interface.observation_categories else facts.constant_observation_indices
    if len(constant_indices) == interface.observation_length:
        causes.append(
            "The observation never changed, so it cannot see the game. Return the current state from step."
        )
    elif constant_indices:
        names = format_list([f"observation[{index}]" for index in constant_indices])
        causes.append(f"{names} never changed. Check that step returns the current values.")
    if facts.is_better_than_random and environment.longest_episode_steps >= trainer.max_episode_steps:
        causes.append(
            f"Episodes are cut off after {trainer.max_episode_steps:,} steps, which may cap the score. "
            "Allow longer episodes."
        )
    if causes:
        return causes
    if facts.is_better_than_random:
        return [
            "It stopped improving below the target. The target may be out of reach, or the observation may lack "
            "something that good play needs, such as a velocity."
        ]
    return [
        "It found no link from what it observes and does to the reward. Check that the actions change the game, "
        "and that the observation holds all that a player needs, such as velocities and the offset to the goal."
    ]
