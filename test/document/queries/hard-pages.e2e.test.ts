// These pages are large enough that recursion would overflow the stack, and that every index gets built.
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { HARD_PAGES, hardQueries } from '../../support/hard-queries.mjs';

const SIZE = 20_000;

describe.each(Object.keys(HARD_PAGES))('the %s page', (name) => {
  const html = Buffer.from(HARD_PAGES[name](SIZE));
  it.each(hardQueries(SIZE)[name])('%s', (_label, count, expected) => {
    expect(count(parse(html))).toBe(expected);
  });
});
