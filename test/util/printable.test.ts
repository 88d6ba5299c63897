import { expect, it } from 'vitest';
import { printable } from '../../src/util/printable.js';

it('spells out controls, those of text direction too, and keeps the text of every script', () => {
  expect(printable('a\x1b\x9b\u202e\u2066\u061c\u200f\t\n')).toBe('a\\x1b\\x9b\\u202e\\u2066\\u061c\\u200f\t\n');
  const text = 'שלום می\u200cخواهم 👩\u200d💻';
  expect(printable(text)).toBe(text);
});
