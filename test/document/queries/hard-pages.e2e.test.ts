// These pages are large enough that recursion would overflow the stack, and that every index gets built.
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { HARD_PAGES, hardQueries } from '../../support/hard-queries.mjs';

describe.each(Object.keys(HARD_PAGES))('the %s page', (name) => {
  const size = name === 'rows' ? 1000 : 20_000;
  const html = Buffer.from(HARD_PAGES[name](size));
  it.each(hardQueries(size)[name])('%s', (_label, count, expected) => {
    expect(count(parse(html))).toBe(expected);
  });
});
