// A suffix array, which finds each occurrence of a sequence of tokens by binary search.

/** @typedef {{ids: Map<string | number, number>, tokens: Int32Array, suffixes: Int32Array}} Index */

/** @type {number} Suffixes are sorted by this many tokens, which bounds the time for a repetitive text. */
const SORT_DEPTH = 32;

/**
 * @param {(string | number)[]} keys
 * @returns {Index}
 */
export function createIndex(keys) {
  const ids = new Map();
  const tokens = new Int32Array(keys.length + SORT_DEPTH); // The padding, 0, is no key's id.
  keys.forEach((key, position) => {
    if (!ids.has(key)) ids.set(key, ids.size + 1);
    tokens[position] = ids.get(key);
  });
  const suffixes = new Int32Array(keys.length).map((_, position) => position);
  suffixes.sort((left, right) => {
    let offset = 0;
    while (offset < SORT_DEPTH - 1 && tokens[left + offset] === tokens[right + offset]) offset++;
    return tokens[left + offset] - tokens[right + offset];
  });
  return { ids, tokens, suffixes };
}

/**
 * Return the start of each occurrence of `keys`, in no particular order. The result must not be mutated.
 * @param {Index} index
 * @param {(string | number)[]} keys
 * @returns {Int32Array}
 */
export function findOccurrences({ ids, tokens, suffixes }, keys) {
  const pattern = keys.map((key) => ids.get(key) ?? -1);
  const depth = Math.min(pattern.length, SORT_DEPTH);
  /** @type {(minOrder: number, low: number) => number} The first suffix that compares as at least `minOrder`. */
  const findBound = (minOrder, low) => {
    for (let high = suffixes.length; low < high; ) {
      const middle = (low + high) >> 1;
      const start = suffixes[middle];
      let order = 0;
      for (let offset = 0; offset < depth && !order; offset++) order = tokens[start + offset] - pattern[offset];
      if (order >= minOrder) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  const first = findBound(0, 0);
  const starts = suffixes.subarray(first, findBound(1, first));
  if (depth === pattern.length) return starts;
  return starts.filter((start) => pattern.every((id, offset) => tokens[start + offset] === id));
}
