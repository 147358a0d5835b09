"""The inner loop of tabular Q-learning. `q_table` and `neighbours` have shape (cell, action)."""

from glassbead.kernels.runtime import Float64Array, Int32Array, UInt8Array, kernel

ACTION_COUNT = 4
MAX_SAMPLES_PER_STEP = 3
TRAIL_LENGTH = 40
TD_ERROR_TOLERANCE = 1e-6

# Indices into `state`.
CELL = 0
SAMPLE_INDEX = 1
HAS_TD_ERROR = 2
EPISODE_LENGTH = 3


def find_max_value(q_table: Float64Array, cell: int) -> float:
    row = cell * ACTION_COUNT
    return float(max(max(q_table[row], q_table[row + 1]), max(q_table[row + 2], q_table[row + 3])))


def draw_sample(samples: Float64Array, state: Int32Array) -> float:
    """Return the next uniform random number from 0 up to 1."""
    state[SAMPLE_INDEX] += 1
    return float(samples[state[SAMPLE_INDEX] - 1])


def select_greedy_action(q_table: Float64Array, cell: int, samples: Float64Array, state: Int32Array) -> int:
    """Return the best action. Ties are broken at random, or a uniform table would always give action 0."""
    max_value = find_max_value(q_table, cell)
    tie_count = 0
    for action in range(ACTION_COUNT):
        tie_count += int(q_table[cell * ACTION_COUNT + action] == max_value)
    tie_index = int(draw_sample(samples, state) * tie_count) if tie_count > 1 else 0
    best_action = 0
    for action in range(ACTION_COUNT):
        if q_table[cell * ACTION_COUNT + action] == max_value:
            best_action = action if tie_index == 0 else best_action
            tie_index -= 1
    return best_action


@kernel(
    neighbours="ACTION_COUNT * cell_count",
    rewards="cell_count",
    is_terminal="cell_count",
    q_table="ACTION_COUNT * cell_count",
    samples="state[SAMPLE_INDEX] + MAX_SAMPLES_PER_STEP * step_count",
    state="4",
    trail="TRAIL_LENGTH",
    last_update="10",
)
def run_steps(
    neighbours: Int32Array,
    rewards: Float64Array,
    is_terminal: UInt8Array,
    cell_count: int,
    slip_probability: float,
    discount: float,
    q_table: Float64Array,
    epsilon: float,
    learning_rate: float,
    step_count: int,
    samples: Float64Array,
    state: Int32Array,
    trail: Int32Array,
    last_update: Float64Array,
) -> None:
    """Take up to `step_count` epsilon-greedy actions in one episode, and update `q_table` after each."""
    for _ in range(step_count):
        cell = int(state[CELL])
        is_exploratory = draw_sample(samples, state) < epsilon
        if is_exploratory:
            action = int(draw_sample(samples, state) * ACTION_COUNT)
        else:
            action = select_greedy_action(q_table, cell, samples, state)

        direction = action
        if slip_probability > 0:
            sample = draw_sample(samples, state)
            if sample < slip_probability:
                direction = (action + (1 if sample < slip_probability / 2 else 3)) % ACTION_COUNT
        next_cell = int(neighbours[cell * ACTION_COUNT + direction])

        next_value = 0.0 if is_terminal[next_cell] else find_max_value(q_table, next_cell)
        td_target = rewards[next_cell] + discount * next_value
        old_value = float(q_table[cell * ACTION_COUNT + action])
        new_value = old_value + learning_rate * (td_target - old_value)
        q_table[cell * ACTION_COUNT + action] = new_value

        if abs(td_target - old_value) >= TD_ERROR_TOLERANCE:
            state[HAS_TD_ERROR] = 1
        state[CELL] = next_cell
        state[EPISODE_LENGTH] += 1
        trail[state[EPISODE_LENGTH] % TRAIL_LENGTH] = next_cell
        last_update[0], last_update[1], last_update[2] = cell, action, is_exploratory
        last_update[3], last_update[4], last_update[5] = next_cell, rewards[next_cell], next_value
        last_update[6], last_update[7], last_update[8] = td_target, learning_rate, old_value
        last_update[9] = new_value
        if is_terminal[next_cell]:
            break
