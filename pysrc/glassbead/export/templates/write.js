// N-gram text generation, with rejection of sentences that copy the source.

import { accumulateWeights, createRng, sampleIndex } from "./prng.js";
import { createIndex, findOccurrences } from "./write_index.js"; // @prepend

/**
 * @typedef {object} Options
 * @property {number | null} seed
 * @property {number} order
 * @property {number} temperature
 * @property {string} start
 * @property {number} minWords
 * @property {number} maxWords
 * @property {number | null} verseLines
 * @property {boolean} allowCopies
 */

/** @typedef {{words: string[], penalty: number, isTruncated: boolean}} Sentence */
/** @typedef {{candidates: string[], weights: number[], cdf: number[], temperature: number}} Distribution */

/** @type {Options} Lengths count letters if IS_CHARACTER_LEVEL, and otherwise words. */
const DEFAULTS = Object(); // @value

/** @type {number} A sentence is a copy if one span of the source exceeds this fraction of it. */
const MAX_OVERLAP_RATIO = 0; // @value

/** @type {number} It is also a copy if such a span exceeds this length. */
const MAX_OVERLAP_LENGTH = 0; // @value

/** @type {number} A span of up to this length is allowed, unless it is the whole sentence. */
const ALLOWED_OVERLAP_LENGTH = 0; // @value

/** @type {number} Sampling a sentence stops at this length. */
const MAX_SENTENCE_LENGTH = 0; // @value

/** @type {boolean} Whether each word is a single letter. */
const IS_CHARACTER_LEVEL = false; // @value

/** @type {boolean} Whether the source has no sentences, so that generation may start and stop anywhere. */
const IS_UNSEGMENTED = false; // @value

/** @type {boolean} Whether the source is a list of names, each of which must reach the minimum length. */
const IS_NAME_LIST = false; // @value

/** @type {string} */
const SENTENCE_SEPARATOR = ""; // @value

/** @type {number[]} The number of lines in each verse of the source. */
const VERSE_LENGTHS = []; // @value

/** @type {string} Matches one word of a prompt, in any script. */
const WORD_PATTERN = ""; // @value

/** @type {[string, number][]} Words with the same stem id are equal in a context. */
const STEMS = []; // @value

/** @type {{weight: number, sentences: string[]}[]} A word ends with its space, or at a tab if it has none. */
const TEXTS = []; // @value

/** @type {string} The word before and after every sentence. */
const END = "";
/** @type {number} Attempts to sample a sentence that is not a copy. */
const MAX_ATTEMPTS = 200;
/** @type {number} Attempts to sample a sentence that the text does not already contain. */
const MAX_DUPLICATE_ATTEMPTS = 5;
/** @type {number} A context's distribution is cached if the context occurs this often. */
const MIN_CACHED_OCCURRENCES = 16;
/** @type {RegExp} */
const WORD_BODY = /[\p{L}\p{N}_](?:.*[\p{L}\p{N}_])?/u;

/** @type {Map<string, number>} */
const stemIds = new Map(STEMS);
/** @type {string[]} */
const corpusWords = [END];
/** @type {number[]} */
const corpusWeights = [0];
for (const { weight, sentences } of TEXTS) {
  for (const sentence of sentences) {
    for (const word of [...(IS_CHARACTER_LEVEL ? sentence : (sentence.match(/[^ \t]+ ?/g) ?? [])), END]) {
      corpusWords.push(word);
      corpusWeights.push(weight);
    }
  }
}
/** @type {(word: string) => string | number} */
const getStem = (word) => stemIds.get(word) ?? word;
const wordIndex = createIndex(corpusWords);
const stemIndex = stemIds.size ? createIndex(corpusWords.map(getStem)) : wordIndex;
/** @type {Map<string, string>} */
const normalisedWords = new Map([...new Set(corpusWords)].map((word) => [word, normaliseWord(word)]));
/** @type {Map<string, string[]>} The words of the source that normalise to each key. */
const spellings = new Map();
for (const [word, key] of normalisedWords) spellings.set(key, [...(spellings.get(key) ?? []), word]);
/** @type {Map<string, Distribution>} By context. */
const distributionCache = new Map();

/**
 * Return the words that can follow `context` and their weights, backing off if it does not occur.
 * @param {string[]} context
 * @param {Options} options
 * @returns {Distribution}
 */
function getDistribution(context, { order, temperature }) {
  for (let stems = context.slice(-order).map(getStem); ; stems = stems.slice(1)) {
    const starts = findOccurrences(stemIndex, stems);
    const cacheKey = starts.length >= MIN_CACHED_OCCURRENCES ? JSON.stringify(stems) : "";
    const cached = distributionCache.get(cacheKey);
    if (cached?.temperature === temperature) return cached;
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const start of starts.length > 1 ? starts.slice().sort() : starts) {
      const position = start + stems.length;
      if (position === corpusWords.length || (!stems.length && corpusWords[position] === END)) continue;
      counts.set(corpusWords[position], (counts.get(corpusWords[position]) ?? 0) + corpusWeights[position]);
    }
    if (!counts.size) continue;
    const values = [...counts.values()];
    const maxCount = values.reduce((left, right) => Math.max(left, right));
    const weights = values.map((count) => (count / maxCount) ** (1 / temperature));
    const distribution = { candidates: [...counts.keys()], weights, cdf: accumulateWeights(weights), temperature };
    if (cacheKey) distributionCache.set(cacheKey, distribution);
    return distribution;
  }
}

/**
 * @param {string} text
 * @returns {string[]}
 */
function tokenisePrompt(text) {
  const normalised = text.normalize().trim().replace(/\s+/g, " ");
  if (IS_CHARACTER_LEVEL || !normalised) return [...normalised];
  const words = [...(normalised.match(new RegExp(`(?:${WORD_PATTERN}) ?`, "gu")) ?? [])];
  const lastWord = words.pop() ?? "";
  const extendedWord = `${lastWord}a`.match(new RegExp(WORD_PATTERN, "u"))?.[0] ?? "";
  const needsSpace = extendedWord.length > lastWord.length;
  return [...words, needsSpace ? `${lastWord} ` : lastWord];
}

/**
 * Return `word` in lower case, without surrounding punctuation.
 * @param {string} word
 * @returns {string}
 */
function normaliseWord(word) {
  return (word.match(WORD_BODY)?.[0] ?? (word.trim() || word)).toLowerCase().replaceAll("’", "'");
}

/**
 * Return the length of the longest suffix of `prompt` in the source, and the position after each occurrence.
 * @param {string[]} prompt
 * @param {number} order
 * @returns {[number, number[]]}
 */
function matchPrompt(prompt, order) {
  const [lastWord, ...earlierWords] = prompt.slice(-order).reverse().map(normaliseWord);
  if (lastWord === undefined || !spellings.has(lastWord)) return [0, []];
  const starts = (spellings.get(lastWord) ?? []).flatMap((word) => [...findOccurrences(wordIndex, [word])]);
  let positions = Array.from(Int32Array.from(starts).sort(), (start) => start + 1);
  let matchLength = 1;
  for (const word of earlierWords) {
    const offset = matchLength + 1;
    const matches = positions.filter((position) => normalisedWords.get(corpusWords[position - offset]) === word);
    if (!matches.length) break;
    matchLength++;
    positions = matches;
  }
  return [matchLength, positions];
}

/**
 * Return `prompt` with the trailing punctuation of `sourceWord`, unless its last word has its own.
 * @param {string[]} prompt
 * @param {string} sourceWord
 * @returns {string[]}
 */
function punctuatePrompt(prompt, sourceWord) {
  const lastWord = prompt[prompt.length - 1].trimEnd();
  const body = WORD_BODY.exec(sourceWord);
  if (!body || lastWord.match(WORD_BODY)?.[0] !== lastWord) return prompt;
  return [...prompt.slice(0, -1), lastWord + sourceWord.slice(body.index + body[0].length)];
}

/**
 * @param {string[]} words
 * @returns {boolean}
 */
function exceedsOverlapLimit(words) {
  const maxOverlap = Math.min(Math.floor(MAX_OVERLAP_RATIO * words.length + 0.5), MAX_OVERLAP_LENGTH);
  const spanLength = Math.min(Math.max(maxOverlap, ALLOWED_OVERLAP_LENGTH) + 1, words.length);
  return words
    .slice(spanLength - 1)
    .some((_, start) => findOccurrences(wordIndex, words.slice(start, start + spanLength)).length > 0);
}

/**
 * Return a sentence of at most `maxLength` words that continues `prompt`, and is no copy if possible.
 * @param {string[]} prompt
 * @param {number} maxLength
 * @param {Options} options
 * @param {() => number} rng
 * @returns {Sentence}
 */
function sampleSentence(prompt, maxLength, options, rng) {
  const [matchLength, positions] = matchPrompt(prompt, options.order);
  const cdf = matchLength ? accumulateWeights(positions.map((position) => corpusWeights[position - 1])) : [];
  const maxSampled = Math.min(maxLength - prompt.length, MAX_SENTENCE_LENGTH);
  /** @type {Sentence} */
  let best = { words: [], penalty: Infinity, isTruncated: false };
  for (let attempt = 0; attempt < MAX_ATTEMPTS && best.penalty; attempt++) {
    let prefix = prompt;
    let context = prompt.length || IS_UNSEGMENTED ? [] : [END];
    if (matchLength) {
      const position = positions[sampleIndex(cdf, rng())];
      context = corpusWords.slice(position - matchLength, position);
      prefix = punctuatePrompt(prompt, corpusWords[position - 1]);
    }
    /** @type {string[]} */
    const sampled = [];
    const history = [...context];
    while (sampled.length <= maxSampled) {
      const distribution = getDistribution(history, options);
      const word = distribution.candidates[sampleIndex(distribution.cdf, rng())];
      if (word === END) break;
      sampled.push(word);
      history.push(word);
    }
    const continuation = sampled.slice(0, Math.max(maxSampled, 0));
    const words = [...prefix, ...continuation];
    const isTruncated = !IS_UNSEGMENTED && sampled.length > maxSampled;
    const isCopy = !options.allowCopies && exceedsOverlapLimit([...context.slice(0, matchLength), ...continuation]);
    const isTooShort = IS_NAME_LIST && !options.verseLines && words.length < options.minWords;
    const penalty = 2 * Number(isTruncated || isTooShort) + Number(isCopy);
    if (penalty < best.penalty) best = { words, penalty, isTruncated };
  }
  return best;
}

/**
 * @param {Partial<Options> | null} overrides
 * @returns {Options}
 */
function resolveOptions(overrides) {
  const entries = Object.entries(overrides ?? {}).filter(([, value]) => value !== undefined);
  const options = { ...DEFAULTS, ...Object.fromEntries(entries) };
  const { order, temperature, maxWords } = options;
  if (!(Number.isInteger(order) && order >= 1)) throw new RangeError(`order must be an integer >= 1; got ${order}.`);
  if (!(temperature > 0)) throw new RangeError(`temperature must be > 0; got ${temperature}.`);
  if (!(maxWords >= 1)) throw new RangeError(`maxWords must be >= 1; got ${maxWords}.`);
  return options;
}

/**
 * Return the probability of each word after `text`, the case-sensitive start of a sentence. "" is its end.
 * @param {string} [text]
 * @param {Partial<Options>} [overrides]
 * @returns {Record<string, number>}
 */
export function probabilities(text = "", overrides = {}) {
  const context = [...(IS_UNSEGMENTED ? [] : [END]), ...tokenisePrompt(text)];
  const { candidates, weights } = getDistribution(context, resolveOptions(overrides));
  const totalWeight = weights.reduce((sum, weight) => sum + weight, 0);
  const result = new Map();
  candidates.forEach((word, index) => {
    const key = word.trim() || word;
    result.set(key, (result.get(key) ?? 0) + weights[index] / totalWeight);
  });
  return Object.fromEntries(result);
}

/**
 * Return one new text. It is a copy only if no original sentence is found.
 * @param {Partial<Options>} [overrides]
 * @returns {string}
 */
export function generate(overrides = {}) {
  const options = resolveOptions(overrides);
  const { minWords, maxWords } = options;
  const rng = createRng(options.seed);
  const lineCount =
    options.verseLines ?? (VERSE_LENGTHS.length ? VERSE_LENGTHS[Math.floor(rng() * VERSE_LENGTHS.length)] : 1);
  let sentence = sampleSentence(tokenisePrompt(options.start), maxWords, options, rng);
  const sentences = [sentence.words];
  let length = sentence.words.length;
  while (length < maxWords && (length < minWords || sentences.length < lineCount)) {
    for (let attempt = 0; attempt < (options.allowCopies ? 1 : MAX_DUPLICATE_ATTEMPTS); attempt++) {
      sentence = sampleSentence([], maxWords - length, options, rng);
      const key = sentence.words.join("\n");
      if (!sentences.some((words) => words.join("\n") === key)) break;
    }
    if (sentence.isTruncated && length >= minWords) break;
    sentences.push(sentence.words);
    length += sentence.words.length;
  }
  return sentences.map((words) => words.join("")).join(SENTENCE_SEPARATOR).replaceAll(" \n", "\n").trim();
}

// This caches the commonest contexts during the import, so that the first call is no slower than the others.
for (let seed = 0; seed < 5; seed++) sampleSentence([], 50, DEFAULTS, createRng(seed));
