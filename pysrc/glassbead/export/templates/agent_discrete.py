"""The entry template of an agent with discrete actions."""

from .agent_network import _compute_policy_outputs

POLICY_ACTIONS: list[object] = []  # @value


def predict(observation: object) -> object:
    """Return the best action, as the game's `step` takes it."""
    action_values = values(observation)
    return POLICY_ACTIONS[action_values.index(max(action_values))]


def values(observation: object) -> list[float]:
    """Return each action's expected discounted return."""
    return _compute_policy_outputs(observation)
