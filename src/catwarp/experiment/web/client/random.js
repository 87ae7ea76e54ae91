// The random numbers of design/randomness.py, for one person. A property test holds the two together.

export const ORDER = 0;
export const FEEDBACK = 2;
export const LINES = 8;
export const JITTER = 9;
export const SPLITTING = 10;
export const CATEGORY_ORDER = 11;

const LOW_HALF = 0xffffffffn;

/**
 * A number strictly between 0 and 1, by Philox4x32-10.
 * @param {number} seed @param {number} purpose @param {number} trial
 */
export function uniform(seed, purpose, trial, draw = 0) {
  let keyLow = BigInt(seed) & LOW_HALF;
  let keyHigh = BigInt(seed) >> 32n;
  let [a, b, c, d] = [0, purpose, trial, draw].map(BigInt);
  for (let round = 0; round < 10; round++) {
    const productA = 0xd2511f53n * a;
    const productC = 0xcd9e8d57n * c;
    a = (productC >> 32n) ^ b ^ keyLow;
    b = productC & LOW_HALF;
    c = (productA >> 32n) ^ d ^ keyHigh;
    d = productA & LOW_HALF;
    keyLow = (keyLow + 0x9e3779b9n) & LOW_HALF;
    keyHigh = (keyHigh + 0xbb67ae85n) & LOW_HALF;
  }
  return (Number((a << 20n) | (b >> 12n)) + 0.5) * 2 ** -52;
}

/**
 * `shuffles` fresh orders of `pool`, end to end.
 * @param {number[]} pool @param {number} shuffles @param {number} seed @param {number} purpose
 * @param {number} trialsDone
 */
export function shuffled(pool, shuffles, seed, purpose, trialsDone) {
  /** @type {number[]} */
  const order = [];
  for (let start = 0; start < shuffles * pool.length; start += pool.length) {
    for (const [place, item] of pool.entries()) {
      const other = Math.floor(uniform(seed, purpose, trialsDone + start + place + 1) * (place + 1));
      order[start + place] = order[start + other];
      order[start + other] = item;
    }
  }
  return order;
}
