// A Tetris bot. Each feature has a flag with its name.

/** @typedef {"I" | "O" | "T" | "S" | "Z" | "J" | "L"} Piece */

/** @type {Record<string, number>} */
export const WEIGHTS = {}; // @value
/** @type {Record<string, string[][]>} */
export const SHAPES = {}; // @value
// @if lookahead
/** @type {number} The maximum number of moves that the lookahead expands. */
export const SHORTLIST = 1; // @value
/** @type {number} The lookahead applies when at most this many rows are free above the stack. */
export const HEADROOM = 0; // @value
/** @type {number} A move that scores more than this below the best is not expanded. */
export const MARGIN = 0; // @value
/** @type {number} The penalty for a next piece with no valid placement. */
export const DEAD_END = 0; // @value
/** @type {number} The weight of the lowest-scoring next piece in the mean over all seven. */
export const WORST_COUNTS = 1; // @value
/** @type {string[]} The features of the move itself. All others are functions of the resulting board. */
export const OF_THE_MOVE = []; // @value
// @endif

/**
 * A board. Bit x of a row is its cell in column x.
 * @typedef {object} Grid
 * @property {number} width
 * @property {number} height
 * @property {number} fullRow
 * @property {number[]} rows From the bottom to the top of the stack.
 * @property {number[]} holes For each of `rows`, its empty cells with a filled cell anywhere above them.
 * @property {number[]} heights By column.
 */

/**
 * One rotation of a piece.
 * @typedef {object} Shape
 * @property {number} rotation
 * @property {number[]} rows From the bottom.
 * @property {number[]} lowestRows By column.
 */

/**
 * A placement and its resulting board.
 * @typedef {object} Move
 * @property {Shape} shape
 * @property {number} column
 * @property {number} bottom The piece's lowest row, counted from the bottom.
 * @property {number} lineCount
 * @property {number} clearedCellCount
 * @property {Grid} grid
 */

const MAX_WIDTH = 29; // A row and its two walls fit in a positive 32-bit integer.

/** @type {(cells: ArrayLike<unknown>) => number} */
const encodeRow = (cells) => Array.from(cells, (cell, x) => (cell ? 1 << x : 0)).reduce((row, bit) => row | bit, 0);

/** @type {Map<string, Shape[]>} */
const ENCODED_SHAPES = new Map(Object.entries(SHAPES).map(([piece, shapes]) => [piece, shapes.map(encodeShape)]));

/**
 * @param {string[]} lines
 * @param {number} rotation
 * @returns {Shape}
 */
function encodeShape(lines, rotation) {
  const rows = lines.map((line) => encodeRow([...line].map((cell) => cell === "#"))).reverse();
  return { rotation, rows, lowestRows: [...lines[0]].map((_, x) => rows.findIndex((row) => (row >> x) & 1)) };
}

/** @param {number} bits */
function countBits(bits) {
  bits -= (bits >> 1) & 0x55555555;
  bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333);
  return Math.imul((bits + (bits >> 4)) & 0x0f0f0f0f, 0x01010101) >> 24;
}

/**
 * Return rows of zeros and ones, top row first.
 * @param {Grid} grid
 */
function decodeBoard({ width, height, rows }) {
  return Array.from({ length: height }, (_, y) => {
    const row = rows[height - 1 - y] ?? 0;
    return Array(width).fill(0).map((_, x) => (row >> x) & 1);
  });
}

// @if own
/** @type {(board: number[][]) => number} */
let customFeature = () => {
  throw new Error("This bot has a custom feature in Python. Pass a JavaScript translation to setFeature.");
};

/**
 * Set the function for the weight named "own".
 * @param {(board: number[][]) => number} feature
 */
export function setFeature(feature) {
  customFeature = feature;
}

// @endif
// @if holes
/**
 * Count the empty cells with a filled cell anywhere above them.
 * @param {Move} move
 */
function countHoles({ grid: { holes } }) {
  let total = 0;
  for (let y = 0; y < holes.length; y++) if (holes[y]) total += countBits(holes[y]);
  return total;
}

// @endif
// @if rows_with_holes
/** @param {Move} move */
function countRowsWithHoles({ grid: { holes } }) {
  let total = 0;
  for (let y = 0; y < holes.length; y++) if (holes[y]) total++;
  return total;
}

// @endif
// @if overhang
/**
 * Count the filled cells with a hole anywhere below them.
 * @param {Move} move
 */
function computeHoleDepth({ grid: { rows, holes } }) {
  let total = 0;
  for (let y = 0, holesBelow = 0; y < rows.length; holesBelow |= holes[y++]) total += countBits(rows[y] & holesBelow);
  return total;
}

// @endif
// @if counts_row_transitions
/**
 * Count the changes between filled and empty cells along the rows. The walls are filled.
 * @param {Move} move
 */
function countRowTransitions({ grid: { width, height, rows } }) {
  let total = 2 * (height - rows.length);
  for (let y = 0; y < rows.length; y++) total += countBits((rows[y] | (1 << width)) ^ ((rows[y] << 1) | 1));
  return total;
}

// @endif
// @if counts_column_transitions
/**
 * Count the changes between filled and empty cells along the columns. The floor is filled.
 * @param {Move} move
 */
function countColumnTransitions({ grid: { fullRow, rows } }) {
  let total = 0;
  let lower = fullRow;
  for (let y = 0; y < rows.length; lower = rows[y++]) total += countBits(lower ^ rows[y]);
  return total + countBits(lower);
}

// @endif
// @if bends
/**
 * Count the right angles in the boundary between filled and empty cells.
 * @param {Move} move
 */
function countCorners({ grid: { width, fullRow, rows } }) {
  const walls = (2 << width) | 1;
  const windows = (fullRow << 1) | 1; // Each bit is the left of a 2 × 2 window.
  let total = 0;
  let lower = (fullRow << 1) | walls;
  for (let y = 0; y <= rows.length; y++) {
    const upper = (y < rows.length ? rows[y] << 1 : 0) | walls;
    const isOdd = lower ^ (lower >> 1) ^ upper ^ (upper >> 1);
    const isDiagonal = (lower ^ (lower >> 1)) & (lower ^ upper) & ~isOdd;
    total += countBits(isOdd & windows) + 2 * countBits(isDiagonal & windows);
    lower = upper;
  }
  return total;
}

// @endif
// @if wells
/**
 * Return the sum of 1 + 2 + … + depth over all wells, which are one column wide.
 * @param {Move} move
 */
function computeCumulativeWells({ grid: { width, rows } }) {
  let total = 0;
  for (let y = rows.length - 1, wellsAbove = 0; y >= 0; y--) {
    const row = rows[y];
    wellsAbove = ~row & (wellsAbove | (((row << 1) | 1) & ((row | (1 << width)) >> 1)));
    // A cell of a well adds 1 for itself, and for each empty cell directly below it.
    for (let below = y, wells = wellsAbove; wells; wells &= below ? ~rows[--below] : 0) total += countBits(wells);
  }
  return total;
}

// @endif
// @if diversity
/**
 * Count the distinct height differences in [-2, 2] between adjacent columns.
 * @param {Move} move
 */
function computePatternDiversity({ grid: { heights } }) {
  let differences = 0;
  for (let x = 1; x < heights.length; x++) {
    const difference = heights[x] - heights[x - 1];
    if (difference >= -2 && difference <= 2) differences |= 1 << (difference + 2);
  }
  return countBits(differences);
}

// @endif
/** @type {Record<string, (move: Move) => number>} */
const FEATURES = {
  // @if lines
  // The number of cleared rows.
  lines: (move) => move.lineCount,
  // @endif
  // @if greatest_height
  greatest_height: (move) => move.grid.rows.length,
  // @endif
  // @if summed_height
  summed_height: (move) => move.grid.heights.reduce((total, height) => total + height),
  // @endif
  // @if holes
  holes: countHoles,
  // @endif
  // @if overhang
  overhang: computeHoleDepth,
  // @endif
  // @if transitions
  transitions: (move) => countRowTransitions(move) + countColumnTransitions(move),
  // @endif
  // @if bends
  bends: countCorners,
  // @endif
  // @if landing_height
  // The height of the piece's vertical centre after the drop.
  landing_height: (move) => move.bottom + (move.shape.rows.length - 1) / 2,
  // @endif
  // @if eroded_cells
  // The number of cleared rows × the number of the piece's cells in those rows.
  eroded_cells: (move) => move.lineCount * move.clearedCellCount,
  // @endif
  // @if row_transitions
  row_transitions: countRowTransitions,
  // @endif
  // @if column_transitions
  column_transitions: countColumnTransitions,
  // @endif
  // @if wells
  wells: computeCumulativeWells,
  // @endif
  // @if rows_with_holes
  rows_with_holes: countRowsWithHoles,
  // @endif
  // @if diversity
  diversity: computePatternDiversity,
  // @endif
  // @if own
  own: (move) => customFeature(decodeBoard(move.grid)),
  // @endif
};

/**
 * @param {number} width
 * @param {number} height
 * @param {number[]} rows
 * @returns {Grid}
 */
function createGrid(width, height, rows) {
  while (rows.length && !rows[rows.length - 1]) rows.pop();
  const holes = rows.slice();
  const heights = Array(width).fill(0);
  for (let y = rows.length - 1, covered = 0; y >= 0; covered |= rows[y--]) {
    holes[y] = covered & ~rows[y];
    for (let tops = rows[y] & ~covered; tops; tops &= tops - 1) heights[31 - Math.clz32(tops & -tops)] = y + 1;
  }
  return { width, height, fullRow: (1 << width) - 1, rows, holes, heights };
}

/**
 * Place `shape` on a copy of `grid`, and clear the full rows.
 * @param {Grid} grid
 * @param {Shape} shape
 * @param {number} column
 * @param {number} bottom
 * @returns {Move}
 */
function createMove(grid, shape, column, bottom) {
  let rows = grid.rows.slice();
  let clearedCellCount = 0;
  for (let y = 0; y < shape.rows.length; y++) {
    if (bottom + y === rows.length) rows.push(0);
    rows[bottom + y] |= shape.rows[y] << column;
    if (rows[bottom + y] === grid.fullRow) clearedCellCount += countBits(shape.rows[y]);
  }
  const rowCount = rows.length;
  if (rows.includes(grid.fullRow)) rows = rows.filter((row) => row !== grid.fullRow);
  const lineCount = rowCount - rows.length;
  return { shape, column, bottom, lineCount, clearedCellCount, grid: createGrid(grid.width, grid.height, rows) };
}

/**
 * Return every placement of a piece's `shapes` that is inside the board.
 * @param {Grid} grid
 * @param {Shape[]} shapes
 */
function generateMoves(grid, shapes) {
  /** @type {Move[]} */
  const moves = [];
  for (const shape of shapes) {
    const { lowestRows } = shape;
    for (let column = 0; column + lowestRows.length <= grid.width; column++) {
      let bottom = 0;
      for (let x = 0; x < lowestRows.length; x++) bottom = Math.max(bottom, grid.heights[column + x] - lowestRows[x]);
      if (bottom + shape.rows.length <= grid.height) moves.push(createMove(grid, shape, column, bottom));
    }
  }
  return moves;
}

/**
 * @param {Move} move
 * @param {string[]} featureNames
 */
function scoreMove(move, featureNames = Object.keys(WEIGHTS)) {
  let score = 0;
  for (const name of featureNames) score += WEIGHTS[name] * FEATURES[name](move);
  return score;
}

/**
 * Return the first move with the maximum value.
 * @param {Move[]} moves
 * @param {(move: Move) => number} getValue
 */
function findBestMove(moves, getValue) {
  const values = moves.map((move) => getValue(move));
  return moves[values.indexOf(Math.max(...values))];
}

// @if lookahead
/**
 * Return the score of the move's own features plus a weighted mean over the seven next pieces.
 * @param {Move} move
 */
function computeLookaheadValue(move) {
  const nextScores = [...ENCODED_SHAPES.values()].map((shapes) => {
    const scores = generateMoves(move.grid, shapes).map((nextMove) => scoreMove(nextMove));
    return scores.length ? Math.max(...scores) : scoreMove(move) - DEAD_END;
  });
  const totalScore = nextScores.reduce((total, score) => total + score);
  const meanScore = (totalScore + (WORST_COUNTS - 1) * Math.min(...nextScores)) / (6 + WORST_COUNTS);
  return scoreMove(move, OF_THE_MOVE) + meanScore;
}

/**
 * Select the top-scoring move or, if the stack is high, the candidate with the best lookahead value.
 * @param {Grid} grid
 * @param {Move[]} moves
 */
function selectWithLookahead(grid, moves) {
  const scoredMoves = moves.map((move) => ({ move, score: scoreMove(move) }));
  const topMoves = scoredMoves.sort((first, second) => second.score - first.score).slice(0, SHORTLIST);
  const threshold = topMoves[0].score - MARGIN;
  const candidates = topMoves.filter(({ score }) => score >= threshold).map(({ move }) => move);
  const hasHeadroom = grid.height - grid.rows.length > HEADROOM;
  if (candidates.length === 1 || hasHeadroom) return topMoves[0].move;
  return findBestMove(moves.filter((move) => candidates.includes(move)), computeLookaheadValue);
}

// @endif
/**
 * Return the best move for `piece` on `board`, or null if it has no valid placement.
 * @param {ArrayLike<ArrayLike<unknown>>} board
 * @param {Piece | Lowercase<Piece>} piece
 */
export function choose(board, piece) {
  const width = board[0].length;
  if (width > MAX_WIDTH) throw new RangeError(`board must have at most ${MAX_WIDTH} columns; got ${width}.`);
  const shapes = ENCODED_SHAPES.get(String(piece).toUpperCase());
  if (!shapes) throw new Error(`piece must be one of ${Object.keys(SHAPES).join(", ")}; got ${String(piece)}.`);
  const grid = createGrid(width, board.length, Array.from(board, encodeRow).reverse());
  const moves = generateMoves(grid, shapes);
  if (!moves.length) return null;
  let move;
  // @if lookahead
  move = selectWithLookahead(grid, moves);
  // @endif
  // @if not lookahead
  move = findBestMove(moves, scoreMove);
  // @endif
  const { shape, column, bottom } = move;
  /** @type {[row: number, column: number][]} */
  const cells = [];
  for (let y = shape.rows.length - 1; y >= 0; y--) {
    for (let x = 0; shape.rows[y] >> x; x++) {
      if ((shape.rows[y] >> x) & 1) cells.push([grid.height - 1 - bottom - y, column + x]);
    }
  }
  return { rotation: shape.rotation, column, cells, lines: move.lineCount, board: decodeBoard(move.grid) };
}
