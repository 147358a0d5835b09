// A linear function of a text's embedding. It mirrors `glassbead.preprocessing.embeddings`.

/** @type {string} */
const DIGITS = ""; // @value
/** @type {number} */
const TABLE_OFFSET = 0; // @value
/** @type {[number, number][]} */
const IDEOGRAPH_RANGES = []; // @value
/** @type {number} */
const MAX_TOKENS = 0; // @value
/** @type {number} */
const MAX_WORD_LENGTH = 0; // @value
/** @type {string} */
const WORD_PIECES = ""; // @value
/** @type {string} */
const TOKEN_WEIGHTS = ""; // @value
const PIECE_INDICES = new Map(WORD_PIECES.split(" ").map((piece, index) => [piece, index]));
/** @type {{text: string, indices: number[]}} Each class reads the same text. */
let lastTokenisation = { text: "", indices: [] };

/**
 * Return the weighted sum of the tokens' scores, divided by the L2 norm of their weights.
 * @param {string} text
 * @param {string} tokenScores
 * @param {number} scoreStep
 * @returns {number}
 */
export function projectText(text, tokenScores, scoreStep) {
  if (lastTokenisation.text !== text) lastTokenisation = { text, indices: tokeniseText(text) };
  let total = 0;
  let squaredNorm = 0;
  for (const index of lastTokenisation.indices) {
    const weight = decodeEntry(TOKEN_WEIGHTS, index);
    total += weight * decodeEntry(tokenScores, index);
    squaredNorm += weight * weight;
  }
  return (total / Math.sqrt(squaredNorm || 1)) * scoreStep;
}

/**
 * Return a token's entry in a table, which has two base-64 digits for each token.
 * @param {string} table
 * @param {number} index
 * @returns {number}
 */
function decodeEntry(table, index) {
  return 64 * DIGITS.indexOf(table[2 * index]) + DIGITS.indexOf(table[2 * index + 1]) - TABLE_OFFSET;
}

/**
 * Return the indices of a text's WordPiece tokens.
 * @param {string} text
 * @returns {number[]}
 */
function tokeniseText(text) {
  const words = Array.from(text.normalize("NFD"), normaliseCharacter).join("").split(" ");
  return words.filter((word) => word.length <= MAX_WORD_LENGTH).flatMap(splitWord).slice(0, MAX_TOKENS);
}

/**
 * @param {string} character
 * @returns {string}
 */
function normaliseCharacter(character) {
  if (/[\t\n\r\p{Z}]/u.test(character)) return " ";
  if (/[\p{Cc}\p{Cf}\p{Co}\ufffd]|\p{Mn}/u.test(character)) return "";
  const code = character.codePointAt(0) ?? 0;
  const isIdeograph = IDEOGRAPH_RANGES.some(([first, last]) => first <= code && code <= last);
  return isIdeograph || /[\p{P}$+<=>^`|~]/u.test(character) ? ` ${character} ` : character.toLowerCase();
}

/**
 * Match the longest piece repeatedly. A word with an unmatched part has no pieces.
 * @param {string} word
 * @returns {number[]}
 */
function splitWord(word) {
  const indices = [];
  for (let start = 0, end = word.length; start < word.length; ) {
    if (end === start) return [];
    const index = PIECE_INDICES.get((start ? "##" : "") + word.slice(start, end));
    if (index === undefined) {
      end -= 1;
    } else {
      indices.push(index);
      [start, end] = [end, word.length];
    }
  }
  return indices;
}
