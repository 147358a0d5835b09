"""An agent's observation scaling and network. Flag: `categories`, for discrete observations.

It does not use mlp.py, whose annotations need imports.
"""


def _compute_policy_outputs(observation: object) -> list[float]:
    inputs = _flatten_observation(observation)
    if len(inputs) != OBSERVATION_LENGTH or not all(abs(value) < float("inf") for value in inputs):
        raise ValueError(f"observation must be {OBSERVATION_LENGTH} finite numbers; got {inputs}.")
    # @if categories
    inputs = [bit for index, value in enumerate(inputs) for bit in _encode_one_hot(value, index)]
    # @endif
    outputs = [
        (value - offset) * scale
        for value, offset, scale in zip(inputs, OBSERVATION_OFFSETS, OBSERVATION_SCALES, strict=True)
    ]
    for layer_index, (weights, biases) in enumerate(zip(POLICY_WEIGHTS, POLICY_BIASES, strict=True)):
        inputs, outputs = outputs, biases
        for value, row in zip(inputs, weights, strict=True):
            if value > 0 or layer_index == 0:  # ReLU
                outputs = [total + value * weight for total, weight in zip(outputs, row, strict=True)]
    return list(outputs)


def _flatten_observation(value: object) -> list[float]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if hasattr(value, "__iter__") and not isinstance(value, str):
        return [number for item in value for number in _flatten_observation(item)]
    return [float(value if hasattr(value, "__float__") else "nan")]


# @if categories
def _encode_one_hot(value: float, index: int) -> list[float]:
    start, count = OBSERVATION_CATEGORIES[index]
    if value not in range(start, start + count):
        raise ValueError(
            f"observation[{index}] must be an integer from {start} to {start + count - 1}; got {value}."
        )
    return [float(start + position == value) for position in range(count)]


# The first value and the count of values of each number.
OBSERVATION_CATEGORIES: list[list[int]] = []  # @value
# @endif
OBSERVATION_LENGTH = 0  # @value
OBSERVATION_OFFSETS: list[float] = []  # @value
OBSERVATION_SCALES: list[float] = []  # @value
# Each layer has a row of weights for each input, and a bias for each output.
POLICY_WEIGHTS: list[list[list[float]]] = []  # @value
POLICY_BIASES: list[list[float]] = []  # @value
