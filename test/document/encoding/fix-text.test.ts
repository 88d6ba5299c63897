import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fixText } from '../../../src/index.js';
import { garble, LANGUAGES } from '../../support/languages.js';
import { describeWithShared, SHARED } from '../../support/needs.js';

const TEXTS = Object.values(LANGUAGES).map(({ text }) => text);
const RUNS = { seed: 5, numRuns: 400 };

describeWithShared("ftfy's cases", () => {
  it.each([
    ['in-the-wild', 70],
    ['negative', 31],
  ])('gets every %s case right', (name, length) => {
    const cases = JSON.parse(readFileSync(`${SHARED}data/mojibake/${name}.json`, 'utf8'));
    expect(cases).toHaveLength(length);
    expect(cases.map(({ original }) => fixText(original))).toEqual(
      cases.map((test) => test['fixed-encoding'] ?? test.fixed),
    );
  });
});

it('undoes up to three layers of misreading, in many languages', () => {
  const layers = fc.array(
    fc.constantFrom('windows-1252', 'latin1', 'macintosh', 'windows-1251', 'windows-1250', 'koi8-r'),
    { minLength: 1, maxLength: 3 },
  );
  const isUndone = (text, names) => {
    expect(fixText(names.reduce((garbled, name) => garble(garbled, name), text))).toBe(text);
  };
  fc.assert(fc.property(fc.constantFrom(...TEXTS), layers, isUndone), RUNS);
});

it('repairs a garbled part between sound ones', () => {
  const text = fc.constantFrom(...TEXTS);
  const isUndone = (before, middle, after) => {
    expect(fixText(`${before} ${garble(middle)} ${after}`)).toBe(`${before} ${middle} ${after}`);
  };
  fc.assert(fc.property(text, text, text, isUndone), RUNS);
});

it('leaves any piece of sound text alone, also in capitals and before punctuation', () => {
  const ending = fc.constantFrom('', '…', '”', '»', '\xa0?', '\xa0»', '®', '™', '…”', '’s', '?');
  const isKept = (text, start, length, end, isUpper) => {
    const piece =
      text
        .split(' ')
        .slice(start, start + length)
        .join(' ')
        .replace(/[.,]$/, '') + end;
    const sound = isUpper ? piece.toUpperCase() : piece;
    expect(fixText(sound)).toBe(sound);
  };
  fc.assert(
    fc.property(fc.constantFrom(...TEXTS), fc.nat(15), fc.integer({ min: 1, max: 4 }), ending, fc.boolean(), isKept),
    { ...RUNS, numRuns: 5000 },
  );
});

it.each([
  '“IRMÃ” e «MAÇÃ»',
  'AMANHÃ…',
  'LÃ…',
  'её»',
  'Fuß“',
  '5 Å\xa0thick',
  'Ø²',
  '√∞',
  '12 В…',
  'the letter Ã is rare',
  '&eacute; ﬁ “q” \r\n\x1b[0m',
  '\ud83d',
])('leaves %j alone', (text) => {
  expect(fixText(text)).toBe(text);
});

it('repairs a text that is longer than the pieces it is weighed in', () => {
  for (const text of [TEXTS.join('\n').repeat(20), LANGUAGES.chinese.text.repeat(2000)])
    expect(fixText(garble(text)) === text).toBe(true);
});
