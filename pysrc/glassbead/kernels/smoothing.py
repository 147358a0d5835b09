"""The exponential smoothing recursion, and the search for its weights.

    weights     alpha, beta, gamma, second gamma, damping, autocorrelation
    state       level, trend, previous error, `period` seasonal terms, `second_period` seasonal terms
    trace       for each step: prediction, level, trend, seasonal term

A NaN in `values` is replaced by its own prediction, so the same recursion fills gaps and forecasts.
"""

from glassbead.kernels.runtime import Float64Array, kernel

WEIGHT_COUNT = 6
SEASON_OFFSET = 3
TRACE_WIDTH = 4
MIN_SEASONAL_FACTOR = 0.001
INITIAL_STEP_SIZE = 0.25
MIN_STEP_SIZE = 0.01
MAX_SWEEPS = 40


def run_recursion(
    values: Float64Array,
    count: int,
    first_index: int,
    direction: int,
    period: int,
    second_period: int,
    multiplicative: bool,
    weights: Float64Array,
    state: Float64Array,
    trace: Float64Array,
) -> None:
    """Update `state` with each value, forward (`direction` 1) or backward and undamped (-1)."""
    level, trend, error = state[0], state[1], state[2]
    damping = weights[4] if direction > 0 else 1.0
    position = 0 if direction > 0 else count - 1
    phase = (first_index + position) % period
    second_phase = (first_index + position) % second_period
    for _ in range(count):
        first = state[SEASON_OFFSET + phase]
        second = state[SEASON_OFFSET + period + second_phase]
        trend *= damping
        level += trend
        season = first * second if multiplicative else first + second
        expected = level * season if multiplicative else level + season
        prediction = expected + weights[5] * error
        value = values[position]
        error = (value if value == value else prediction) - expected

        if not multiplicative:
            first += weights[2] * error
            second += weights[3] * error
        elif level > 0:
            first = max(MIN_SEASONAL_FACTOR, first + weights[2] * error / (level * second))
            second = max(MIN_SEASONAL_FACTOR, second + weights[3] * error * second / expected)
        level_error = error / season if multiplicative else error
        level += weights[0] * level_error
        trend += weights[1] * level_error

        state[SEASON_OFFSET + phase] = first
        state[SEASON_OFFSET + period + second_phase] = second
        trace[TRACE_WIDTH * position] = prediction
        trace[TRACE_WIDTH * position + 1] = level
        trace[TRACE_WIDTH * position + 2] = trend
        trace[TRACE_WIDTH * position + 3] = season
        position += direction
        phase = wrap_phase(phase + direction, period)
        second_phase = wrap_phase(second_phase + direction, second_period)
    state[0] = level
    state[1] = trend
    state[2] = error


def wrap_phase(phase: int, period: int) -> int:
    return 0 if phase == period else period - 1 if phase < 0 else phase


def compute_loss(
    values: Float64Array,
    error_scales: Float64Array,
    count: int,
    first_index: int,
    period: int,
    second_period: int,
    multiplicative: bool,
    weights: Float64Array,
    end_state: Float64Array,
    state: Float64Array,
    trace: Float64Array,
) -> float:
    """Return the sum of squared, scaled one-step errors, and leave the final state in `state`.

    The initial state is backcast: the recursion first runs backward from `end_state`, a rough estimate.
    """
    for index in range(SEASON_OFFSET + period + second_period):
        state[index] = end_state[index]
    for half in range(2):
        state[0] += state[1]
        state[1] = -state[1]
        state[2] = 0.0
        direction = 2 * half - 1
        run_recursion(
            values,
            count,
            first_index,
            direction,
            period,
            second_period,
            multiplicative,
            weights,
            state,
            trace,
        )
    loss = 0.0
    for index in range(count):
        error = (values[index] - trace[TRACE_WIDTH * index]) * error_scales[index]
        if error == error:
            loss += error * error
    return loss


def decode_weights(point: Float64Array, bounds: Float64Array, weights: Float64Array) -> None:
    """Map a point of the unit cube to weights. Squaring gives small weights a finer resolution.

    For stability, the bounds of beta are fractions of alpha, and those of each gamma of 1 - alpha.
    """
    for index in range(WEIGHT_COUNT):
        fraction = point[index] * point[index] if index < 4 else point[index]
        weights[index] = bounds[2 * index] + (bounds[2 * index + 1] - bounds[2 * index]) * fraction
    weights[1] *= weights[0]
    weights[2] *= 1.0 - weights[0]
    weights[3] *= 1.0 - weights[0]


@kernel(values="count", weights="6", state="3 + period + second_period", trace="4 * count")
def filter_values(
    values: Float64Array,
    count: int,
    first_index: int,
    period: int,
    second_period: int,
    multiplicative: bool,
    weights: Float64Array,
    state: Float64Array,
    trace: Float64Array,
) -> None:
    """Advance `state` through `values`. Both periods must be at least 1."""
    run_recursion(values, count, first_index, 1, period, second_period, multiplicative, weights, state, trace)


@kernel(
    values="count",
    error_scales="count",
    weights="6",
    end_state="3 + period + second_period",
    state="3 + period + second_period",
    trace="4 * count",
)
def evaluate_weights(
    values: Float64Array,
    error_scales: Float64Array,
    count: int,
    first_index: int,
    period: int,
    second_period: int,
    multiplicative: bool,
    weights: Float64Array,
    end_state: Float64Array,
    state: Float64Array,
    trace: Float64Array,
) -> float:
    """Return the loss of `weights`; see `compute_loss`."""
    return compute_loss(
        values,
        error_scales,
        count,
        first_index,
        period,
        second_period,
        multiplicative,
        weights,
        end_state,
        state,
        trace,
    )


@kernel(
    values="count",
    error_scales="count",
    weights="6",
    end_state="3 + period + second_period",
    state="3 + period + second_period",
    trace="4 * count",
    bounds="12",
    point="6",
)
def search_weights(
    values: Float64Array,
    error_scales: Float64Array,
    count: int,
    first_index: int,
    period: int,
    second_period: int,
    multiplicative: bool,
    weights: Float64Array,
    end_state: Float64Array,
    state: Float64Array,
    trace: Float64Array,
    bounds: Float64Array,
    point: Float64Array,
) -> None:
    """Minimise the loss by compass search from `point`, and write the best weights to `weights`."""
    decode_weights(point, bounds, weights)
    best_loss = compute_loss(
        values,
        error_scales,
        count,
        first_index,
        period,
        second_period,
        multiplicative,
        weights,
        end_state,
        state,
        trace,
    )
    step_size = INITIAL_STEP_SIZE
    for _ in range(MAX_SWEEPS):
        improved = False
        for move in range(2 * WEIGHT_COUNT):
            axis = move // 2
            previous = point[axis]
            candidate = min(1.0, max(0.0, previous + (step_size if move % 2 else -step_size)))
            if candidate == previous or bounds[2 * axis] == bounds[2 * axis + 1]:
                continue
            point[axis] = candidate
            decode_weights(point, bounds, weights)
            loss = compute_loss(
                values,
                error_scales,
                count,
                first_index,
                period,
                second_period,
                multiplicative,
                weights,
                end_state,
                state,
                trace,
            )
            if loss < best_loss * 0.99999:
                best_loss = loss
                improved = True
            else:
                point[axis] = previous
        if not improved:
            step_size /= 2
        if step_size < MIN_STEP_SIZE:
            break
    decode_weights(point, bounds, weights)
