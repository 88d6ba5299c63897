import { describe, expect, it } from 'vitest';
import { Network } from '../../../src/document/extract/article/network.js';
import { WEIGHTS } from '../../../src/document/extract/article/weights.js';
import { makeRandom } from '../queries/generate.js';

describe("the article's networks", () => {
  it.each(['content', 'title', 'author', 'date'])('give the same %s scores with and without WebAssembly', (name) => {
    const { below, pick } = makeRandom(1);
    const makeValue = () => pick([0, 0, 1, below(1000) / 999, below(100), below(1e6), -below(500) / 99]);
    const rows = Array.from({ length: 200 }, () => WEIGHTS[name].centres.map(makeValue));
    const [simd, plain] = [true, false].map((usesSimd) =>
      new Network(WEIGHTS[name], usesSimd).score((features) => {
        for (const row of rows) {
          for (const value of row) features.put(value);
          features.end();
        }
      }),
    );
    expect(simd).toEqual(plain);
    expect(new Set(simd).size).toBeGreaterThan(190);
  });
});
