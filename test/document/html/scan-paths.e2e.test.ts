import { isUtf8 } from 'node:buffer';
import { expect, it } from 'vitest';
import { Memory } from '../../../src/document/html/kernel/layout.js';
import { faultIn } from '../../fuzz/check.mjs';
import { generate, WINDOW } from '../../fuzz/generate.mjs';

it('builds the same tree with the kernel as without it, for 20,000 generated inputs', () => {
  const inputs = Array.from({ length: 20_000 }, (_, seed) => generate(seed));
  const count = (holds) => inputs.filter(({ bytes }) => holds(bytes)).length;

  expect(WINDOW).toBe(Memory.WindowSize);
  expect(count((bytes) => bytes.length > WINDOW)).toBeGreaterThan(300);
  expect(count((bytes) => !isUtf8(bytes))).toBeGreaterThan(100);
  for (const feature of ['\r', '\0', '&#', '<!--<script>'])
    expect(count((bytes) => bytes.includes(feature))).toBeGreaterThan(100);
  expect(inputs.flatMap((input, seed) => (faultIn(input) === undefined ? [] : [seed]))).toEqual([]);
});
