"""Tetris play: scoring moves, looking one piece ahead, and playing games.

`boards` is a workspace for three boards: the current one at offset 0, its afterstate at BOARD_SIZE, and
the afterstate of a lookahead after that.
"""

from glassbead.kernels.bits import count_bits
from glassbead.kernels.runtime import Float64Array, Int32Array, UInt8Array, UInt32Array, kernel
from glassbead.kernels.tetris_bounds import (
    INVALID_SCORE,
    UNBOUNDED,
    BoardSummary,
    Weights,
    bound_moves,
    summarise_board,
)
from glassbead.kernels.tetris_features import (
    BOARD_SIZE,
    CORNERS,
    ERODED_CELLS,
    FEATURE_COUNT,
    PROFILE_SIZE,  # noqa: F401 (in a size expression)
    WIDTH,
    count_corners,
    measure_board,
)
from glassbead.kernels.tetris_moves import (
    MOVE_COUNT,
    PIECE_COUNT,
    POSE_SIZE,  # noqa: F401 (in a size expression)
    find_top_row,
    locate_pose,
    make_move,
)

# Lookahead parameters. The margin and the penalty are multiples of the L1 norm of the weights.
WORST_PIECE_WEIGHT = 4  # the weight of the lowest-scoring next piece in the mean over all seven
PRUNING_MARGIN = 0.5  # a move that scores more than this below the best is not expanded
GAME_OVER_PENALTY = 2.0  # for a next piece with no valid placement

#: `boards`, `profile`, `poses`, and `features` of the latest move.
type Workspace = tuple[Int32Array, Int32Array, Int32Array, Float64Array]
#: A bot's weights, the indices of its features in the order of summation, and their count.
type Policy = tuple[Weights, Int32Array, int]


def sum_weighted_features(policy: Policy, features: Float64Array, feature_limit: int) -> float:
    """Return the sum of weight × feature, over the features whose index is less than `feature_limit`."""
    bot, feature_indices, feature_count = policy
    score = 0.0
    for index in range(feature_count):
        feature = feature_indices[index]
        if feature_limit == FEATURE_COUNT or feature < feature_limit:
            score += bot[0][bot[1] + feature] * features[feature]
    return score


def score_move(workspace: Workspace, policy: Policy, board: int, piece: int, move: int, height: int) -> float:
    boards, profile, poses, features = workspace
    weights, first, _ = policy[0]
    make_move(boards, board, poses, piece, move, height, features)
    measure_board(boards, board + BOARD_SIZE, height, features, profile)
    if weights[first + CORNERS]:
        features[CORNERS] = count_corners(boards, board + BOARD_SIZE, (1 << height) - 1)
    return sum_weighted_features(policy, features, FEATURE_COUNT)


def find_best_move(
    workspace: Workspace,
    policy: Policy,
    board: int,
    summary: BoardSummary,
    piece: int,
    height: int,
    margin: float,
    scores: Float64Array,
) -> int:
    """Return the first move of `piece` with the best score, or -1 if none is valid.

    `scores` receives the score of every move within `margin` of the best. Any other move may instead get
    an upper bound on its score, which is also more than `margin` below the best.
    """
    bound_moves((workspace[0], board, height, policy[0], workspace[1], summary), workspace[2], piece, scores)
    first_move, max_bound = -1, INVALID_SCORE
    for move in range(MOVE_COUNT):
        if scores[move] > max_bound:
            first_move, max_bound = move, scores[move]
    if first_move < 0:
        return -1
    best_move = first_move
    scores[first_move] = best_score = score_move(workspace, policy, board, piece, first_move, height)
    for move in range(MOVE_COUNT):
        if scores[move] >= best_score - margin and move != first_move:
            scores[move] = score = score_move(workspace, policy, board, piece, move, height)
            if score > best_score or (score == best_score and move < best_move):
                best_move, best_score = move, score
    return best_move


def average_next_scores(
    workspace: Workspace, policy: Policy, height: int, game_over_score: float, scores: Float64Array
) -> float:
    """Return the mean best score of the seven pieces on the afterstate, with extra weight on the lowest."""
    summary = summarise_board(workspace[0], BOARD_SIZE, height, policy[0], workspace[1], workspace[3])
    total, lowest = 0.0, UNBOUNDED
    for piece in range(PIECE_COUNT):
        move = find_best_move(workspace, policy, BOARD_SIZE, summary, piece, height, 0.0, scores)
        score = scores[move] if move >= 0 else game_over_score
        total += score
        lowest = min(lowest, score)
    return (total + (WORST_PIECE_WEIGHT - 1) * lowest) / (PIECE_COUNT - 1 + WORST_PIECE_WEIGHT)


def is_candidate(scores: Float64Array, move: int, min_score: float, lookahead_width: int) -> bool:
    """Return whether `move` scores at least `min_score`, and is among the `lookahead_width` best."""
    if scores[move] < min_score:
        return False
    rank = 0
    for other in range(MOVE_COUNT):
        rank += int(scores[other] > scores[move] or (scores[other] == scores[move] and other < move))
    return rank < lookahead_width


def look_ahead(
    workspace: Workspace,
    policy: Policy,
    piece: int,
    height: int,
    lookahead_width: int,
    best_move: int,
    scores: Float64Array,
    values: Float64Array,
    next_scores: Float64Array,
) -> int:
    """Value the best-scoring moves by what the next piece can score, and return the best of them."""
    boards, _, poses, features = workspace
    weight_norm = policy[0][2]
    min_score = scores[best_move] - PRUNING_MARGIN * weight_norm
    candidate_count = 0
    for move in range(MOVE_COUNT):
        candidate_count += int(scores[move] >= min_score)
    if candidate_count == 1:
        return best_move
    best_value = INVALID_SCORE
    for move in range(MOVE_COUNT):
        values[move] = INVALID_SCORE
        if is_candidate(scores, move, min_score, lookahead_width):
            make_move(boards, 0, poses, piece, move, height, features)
            move_score = sum_weighted_features(policy, features, ERODED_CELLS + 1)
            game_over_score = scores[move] - GAME_OVER_PENALTY * weight_norm
            values[move] = move_score + average_next_scores(
                workspace, policy, height, game_over_score, next_scores
            )
            if values[move] > best_value:
                best_move, best_value = move, values[move]
    return best_move


def load_board(games: UInt32Array, game_count: int, game: int, height: int, boards: Int32Array) -> None:
    """Copy a board of `games`, which has shape (column, game), into the workspace."""
    for index in range(BOARD_SIZE):
        boards[index] = games[index * game_count + game] & ((1 << height) - 1) | 1 << height


def store_board(games: UInt32Array, game_count: int, game: int, height: int, boards: Int32Array) -> None:
    for index in range(BOARD_SIZE):
        position = index * game_count + game
        games[position] = games[position] >> height << height | boards[index]


@kernel(
    games="BOARD_SIZE",
    boards="2 * BOARD_SIZE",
    profile="PROFILE_SIZE",
    poses="4 * PIECE_COUNT * POSE_SIZE",
    features="FEATURE_COUNT",
    top_rows="MOVE_COUNT",
    full_rows="MOVE_COUNT",
    afterstates="BOARD_SIZE * MOVE_COUNT",
    feature_table="MOVE_COUNT * FEATURE_COUNT",
)
def enumerate_placements(
    games: UInt32Array,
    piece: int,
    height: int,
    boards: Int32Array,
    profile: Int32Array,
    poses: Int32Array,
    features: Float64Array,
    top_rows: Int32Array,
    full_rows: Int32Array,
    afterstates: UInt32Array,
    feature_table: Float64Array,
) -> None:
    """Describe each move of `piece` on one board. The outputs for an invalid move are left unchanged."""
    for move in range(MOVE_COUNT):
        pose, left = locate_pose(piece, move // WIDTH), move % WIDTH
        if poses[pose] == 0 or left + poses[pose] > WIDTH:
            continue
        load_board(games, 1, 0, height, boards)
        top_rows[move] = find_top_row(boards, 0, poses, pose, left)
        if top_rows[move] >= 0:
            full_rows[move] = make_move(boards, 0, poses, piece, move, height, features)
            measure_board(boards, BOARD_SIZE, height, features, profile)
            features[CORNERS] = count_corners(boards, BOARD_SIZE, (1 << height) - 1)
            for index in range(FEATURE_COUNT):
                feature_table[move * FEATURE_COUNT + index] = features[index]
            for index in range(BOARD_SIZE):
                boards[index] = boards[BOARD_SIZE + index]
            store_board(afterstates, MOVE_COUNT, move, height, boards)


@kernel(
    games="BOARD_SIZE * game_count",
    pieces="turn_count * sequence_count",
    weights="-(-game_count // games_per_bot) * FEATURE_COUNT",
    weight_norms="-(-game_count // games_per_bot)",
    feature_indices="feature_count",
    boards="3 * BOARD_SIZE",
    profile="PROFILE_SIZE",
    poses="4 * PIECE_COUNT * POSE_SIZE",
    features="FEATURE_COUNT",
    scores="MOVE_COUNT",
    values="MOVE_COUNT",
    next_scores="MOVE_COUNT",
    counts="3 * game_count",
)
def play_games(
    games: UInt32Array,
    game_count: int,
    height: int,
    pieces: UInt8Array,
    turn_count: int,
    sequence_count: int,
    restart: bool,
    weights: Float64Array,
    weight_norms: Float64Array,
    games_per_bot: int,
    feature_indices: Int32Array,
    feature_count: int,
    lookahead_width: int,
    lookahead_headroom: int,
    min_margin: float,
    boards: Int32Array,
    profile: Int32Array,
    poses: Int32Array,
    features: Float64Array,
    scores: Float64Array,
    values: Float64Array,
    next_scores: Float64Array,
    counts: Int32Array,
) -> None:
    """Play `turn_count` turns of each game, and add its lines, pieces and losses to the rows of `counts`.

    `pieces` has shape (turn, sequence), and the games use the sequences cyclically. A lost game stops, or
    with `restart` continues on an empty board. `scores` and `values` end as those of the last turn, and
    the scores within `min_margin` of the best are exact.
    """
    workspace = (boards, profile, poses, features)
    for game in range(game_count):
        bot_index, sequence = game // games_per_bot, game % sequence_count
        bot = (weights, bot_index * FEATURE_COUNT, weight_norms[bot_index])
        policy = (bot, feature_indices, feature_count)
        load_board(games, game_count, game, height, boards)
        for turn in range(turn_count):
            piece = int(pieces[turn * sequence_count + sequence])
            summary = summarise_board(boards, 0, height, bot, profile, features)
            uses_lookahead = lookahead_width > 1 and summary[1] <= lookahead_headroom
            margin = max(min_margin, PRUNING_MARGIN * bot[2] if uses_lookahead else 0.0)
            move = find_best_move(workspace, policy, 0, summary, piece, height, margin, scores)
            if move >= 0 and uses_lookahead:
                move = look_ahead(
                    workspace, policy, piece, height, lookahead_width, move, scores, values, next_scores
                )
            if move >= 0:
                counts[game] += count_bits(make_move(boards, 0, poses, piece, move, height, features))
                counts[game_count + game] += 1
            else:
                counts[2 * game_count + game] += 1
                if not restart:
                    break
            for index in range(1, WIDTH + 1):
                boards[index] = boards[BOARD_SIZE + index] if move >= 0 else 1 << height
        store_board(games, game_count, game, height, boards)
