// The exported maze policy.

/** @type {[row: number, column: number]} */
export const START = [0, 0]; // @value
/** @type {string[]} */
const ARROWS = []; // @value
/** @type {Record<string, "up" | "right" | "down" | "left">} */
const MOVES = { "^": "up", ">": "right", "v": "down", "<": "left" };

/**
 * Return the action for a cell.
 * @param {number} row
 * @param {number} column
 * @returns {"up" | "right" | "down" | "left" | null} null for a wall, a pit, a goal or outside the maze
 */
export function predict(row, column) {
  return MOVES[ARROWS[row]?.[column] ?? ""] ?? null;
}
