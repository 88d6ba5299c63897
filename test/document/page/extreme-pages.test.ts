// Recursion would overflow the stack at this size, and a quadratic step would not finish. bench/query times them.
import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { PageLimitError } from '../../../src/util/errors.js';

const N = 200_000;
const url = 'https://example.com/';
const numbered = (count, markup) => Array.from({ length: count }, (_, index) => markup(index)).join('');

describe.each([
  ['deep', '<div>', ''],
  ['wide', '<div>', '</div>'],
])('a very %s page', (_, open, close) => {
  const page = parse(`<form method=post>${numbered(N, (n) => `${open}x<area href=${n % 9}><input name=a>${close}`)}`, {
    url,
  });

  it('gives its text and prints', () => {
    expect(page.css('div').text()).toHaveLength(2 * N - 1);
    expect(inspect(page.css('div').at(-1))).toContain('<div>x');
  });

  it('is searched', () => {
    expect(page.findAll('div', { text: /x/ }).length).toBe(N);
    expect(page.css('div').findAll('input').length).toBe(N);
  });

  it('gives its links and its form', () => {
    expect(page.links({ within: 'div' })).toHaveLength(9);
    expect(page.form('div').submit().body).toHaveLength(3 * N - 1);
  });
});

describe('tables', () => {
  it('reads very many rows, columns or nested tables', () => {
    expect(
      parse(`<table><tr><td rowspan=0 colspan=99999999999>a${'<tr><td colspan=1000>b'.repeat(N)}`).table(),
    ).toHaveLength(N + 1);
    expect(Object.keys(parse(`<table><tr>${'<th>a'.repeat(N)}<tr><td>`).table()[0])).toHaveLength(N);
    expect(parse('<table><tr><td>a'.repeat(N)).table()[0]['column 1']).toHaveLength(2 * N - 1);
  });

  it.each([
    ['spans', '<tr><td rowspan=0>'.repeat(N)],
    ['ragged rows', `<tr>${'<td>'.repeat(N)}${'<tr><td>'.repeat(N)}`],
  ])('refuses a grid that %s make enormous', (_, rows) => {
    expect(() => parse(`<table>${rows}`).table()).toThrow(PageLimitError);
  });
});

describe('microdata', () => {
  const itemsOf = (html) => parse(html).metadata().microdata;
  const depthOf = (top) => {
    let depth = 0;
    for (let item = top; item !== undefined; item = item.properties.a?.[0]) depth++;
    return depth;
  };

  it('reads deep items, deep properties and a long itemref cycle', () => {
    expect(itemsOf('<div itemprop=a itemscope>'.repeat(N)).map(depthOf)).toEqual([N]);
    expect(itemsOf(`<div itemscope>${'<div itemprop=a>'.repeat(N)}x`)[0].properties.a).toHaveLength(N);
    expect(itemsOf(numbered(N, (n) => `<p id=${n} itemprop=a itemscope itemref=${(n + 1) % N}>`)).map(depthOf)).toEqual(
      [N],
    );
  });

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
