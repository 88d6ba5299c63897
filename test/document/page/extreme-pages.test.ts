// Recursion would overflow the stack at this size, and a quadratic step would not finish. bench/query times them.
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { PageLimitError } from '../../../src/util/errors.js';

const N = 200_000;
const numbered = (count, markup) => Array.from({ length: count }, (_, index) => markup(index)).join('');

describe('tables', () => {
  it.each([
    ['spans', '<tr><td rowspan=0>'.repeat(N)],
    ['ragged rows', `<tr>${'<td>'.repeat(N)}${'<tr><td>'.repeat(N)}`],
  ])('refuses a grid that %s make enormous', (_, rows) => {
    expect(() => parse(`<table>${rows}`).table()).toThrow(PageLimitError);
  });
});

describe('microdata', () => {
  const itemsOf = (html) => parse(html).metadata().microdata;

  it.each([
    [
      'doubles at each step',
      numbered(
        60,
        (n) => `<p id=${n}><i itemprop=a itemscope itemref=${n + 1}></i><i itemprop=b itemscope itemref=${n + 1}></i>`,
      ),
    ],
    ['doubles by its names', '<div itemprop="a b" itemscope>'.repeat(60)],
    ['repeats all the text below it', `<div itemscope>${'<div itemprop=a>x'.repeat(N)}`],
  ])('refuses an item that %s', (_, html) => {
    expect(() => itemsOf(html)).toThrow(PageLimitError);
  });
});

it('reads deep, long and unclosed JSON-LD', () => {
  const blocks = [
    `{"a":${'['.repeat(N)}${']'.repeat(N)},}`,
    `{"a":"${'\n\\'.repeat(N)}n"}`,
    '/*'.repeat(N),
    '<!--{'.repeat(N),
  ];
  const page = parse(blocks.map((block) => `<script type=application/ld+json>${block}</script>`).join(''));
  expect(page.jsonLd().length).toBe(2);
});
