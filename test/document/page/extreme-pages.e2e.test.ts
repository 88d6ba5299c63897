import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';

const N = 200_000;
const numbered = (count, markup) => Array.from({ length: count }, (_, index) => markup(index)).join('');
const url = 'https://example.com/';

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
});
