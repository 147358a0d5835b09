"""The entry template of an agent with continuous actions."""

from .agent_network import _compute_policy_outputs

ACTION_BOUNDS: list[list[float]] = []  # @value


def predict(observation: object) -> list[float]:
    """Return the action, as the game's `step` takes it: a number within each pair of ACTION_BOUNDS."""
    outputs = _compute_policy_outputs(observation)
    return [
        min(high, low + (high - low) * _compute_sigmoid(2 * output))
        for output, (low, high) in zip(outputs, ACTION_BOUNDS, strict=True)
    ]


def _compute_sigmoid(value: float) -> float:
    return 1 / (1 + float(2.718281828459045 ** min(-value, 700)))
