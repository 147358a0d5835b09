// A seeded generator that gives the same numbers as prng.py, and sampling by inversion.

/**
 * Return a generator of uniform numbers in [0, 1). Without a seed, the sequence is random.
 * This is Mulberry32, by Tommy Ettinger (public domain).
 * @param {number | null} [seed]
 * @returns {() => number}
 */
export function createRng(seed) {
  let state = (seed ?? Math.random() * 2 ** 32) >>> 0;
  return () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

/**
 * Return the cumulative sums of `weights`.
 * @param {number[]} weights
 * @returns {number[]}
 */
export function accumulateWeights(weights) {
  let total = 0;
  return weights.map((weight) => (total += weight));
}

/**
 * Return the index that `uniform`, in [0, 1), selects from `cumulativeWeights`.
 * @param {number[]} cumulativeWeights
 * @param {number} uniform
 * @returns {number}
 */
export function sampleIndex(cumulativeWeights, uniform) {
  let [low, high] = [0, cumulativeWeights.length - 1];
  const target = uniform * cumulativeWeights[high];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (cumulativeWeights[middle] > target) high = middle;
    else low = middle + 1;
  }
  return low;
}
