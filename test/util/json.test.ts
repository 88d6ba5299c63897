import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseData, parseJson, stringifyData, stringifyJson } from '../../src/util/json.js';

const RUNS = { seed: 14, numRuns: 300 };

function valuesWith(numbers) {
  const text = fc.string({ unit: fc.constantFrom('"', '\\', ':', ' ', ',', '[', 'n', '5n', '7301234567890123457') });
  return fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(numbers, text, fc.constant(null)),
      fc.array(tie('value')),
      fc.dictionary(text, tie('value'), { noNullPrototype: true }),
    ),
  })).value;
}

test.each([
  ['9007199254740991', 9007199254740991],
  ['9007199254740992', 9007199254740992n],
  ['-9007199254740993', -9007199254740993n],
  ['[1,\n7301234567890123457 ]', [1, 7301234567890123457n]],
  ['{"a\\\\":-7301234567890123457}', { 'a\\': -7301234567890123457n }],
  ['["\\":7301234567890123457"]', ['":7301234567890123457']],
  ['[0.73012345678901234571, 7301234567890123457.5]', [0.7301234567890124, 7.301234567890124e18]],
  ['[7301234567890123457e0, 1e21, 1e-7301234567890123457]', [7.301234567890124e18, 1e21, 0]],
  [`[1${'0'.repeat(400)}]`, [10n ** 400n]],
])('reads %s', (text, value) => {
  expect(parseJson(text)).toEqual(value);
});

test('keeps a key called __proto__, and reads nesting of any depth', () => {
  expect(Object.entries(parseJson('{"__proto__":7301234567890123457}'))).toEqual([['__proto__', 7301234567890123457n]]);
  let value = parseJson(`${'['.repeat(50_000)}7301234567890123457${']'.repeat(50_000)}`);
  while (Array.isArray(value)) [value] = value;
  expect(value).toBe(7301234567890123457n);
});

test('refuses what JSON.parse refuses, and an integer of over 10,000 digits', () => {
  for (const text of ['{7301234567890123457:1}', '[07301234567890123457]', '[5n]'])
    expect(() => parseJson(text)).toThrow(SyntaxError);
  expect(() => parseJson(`[${'9'.repeat(10_001)}]`)).toThrow('more than 10,000 digits');
  expect(parseJson(`[" ${'9'.repeat(10_001)}"]`)).toHaveLength(1);
});

test('reads back the JSON that it writes', () => {
  const big = fc.bigInt().filter((value) => !Number.isSafeInteger(Number(value)));
  const property = fc.property(valuesWith(fc.oneof(big, fc.maxSafeInteger())), fc.nat(2), (value, indent) => {
    expect(parseJson(stringifyJson(value, indent))).toEqual(value);
  });
  fc.assert(property, RUNS);
});

test('gives callback data back with its types', () => {
  const numbers = fc.oneof(fc.bigInt(), fc.constantFrom(5n, 0n, 5, 1e20, -7.3e18, 0.1));
  fc.assert(
    fc.property(valuesWith(numbers), (value) => {
      expect(parseData(stringifyData(value))).toEqual(value);
    }),
    RUNS,
  );
});
