import { createHash } from 'node:crypto';

/** Draws that depend on `seed` alone. */
export function createRandom(...seed) {
  let state = createHash('sha256').update(seed.join()).digest().readUInt32LE();
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  return {
    below,
    chance: (share) => next() < share,
    pick: (list) => list[below(list.length)],
    shuffle: (list) =>
      list
        .map((each) => [next(), each])
        .sort((a, b) => a[0] - b[0])
        .map(([, each]) => each),
    letters: (count, from = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789') =>
      Array.from({ length: count }, () => from[below(from.length)]).join(''),
  };
}
