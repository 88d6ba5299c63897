import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { PageLimitError, QueryError } from '../../../src/util/errors.js';

const CARD = `<!doctype html><main id=m><div id=c title=t>own<p id=p>one<b id=b>two</b>three</p>tail</div><i id=i>after</i><i id=j></i></main>`;
const card = () => parse(CARD).css('#c').at(0);

describe('::text and ::attr()', () => {
  // parsel 1.11 gives each of these.
  it.each([
    ['::text', ['own', 'one', 'two', 'three', 'tail']],
    ['*::text', ['own', 'one', 'two', 'three', 'tail']],
    ['p::text', ['one', 'three']],
    ['p ::text', ['one', 'two', 'three']],
    ['p *::text', ['one', 'two', 'three']],
    ['p > ::text', ['two']],
    ['p > *::text', ['two']],
    [':scope::text', ['own', 'tail']],
    [':scope > p::text', ['one', 'three']],
    ['::attr(id)', ['c', 'p', 'b']],
    ['p ::attr(id)', ['p', 'b']],
    ['p::attr("id")', ['p']],
    [':scope::attr(title)', ['t']],
    ['b::text, p::attr(id), p::text', ['p', 'one', 'two', 'three']],
  ])('%s', (query, expected) => {
    expect(card().getAll(query)).toEqual(expected);
    expect(card().get(query)).toBe(expected[0]);
  });

  it('gives the earliest text first, even when a later element holds it', () => {
    expect(parse('<div><div>inner</div>outer</div>').get('div::text')).toBe('inner');
    expect(parse('<div><div><p>inner</p></div><p>outer</p></div>').css('div').get('> p::text')).toBe('inner');
  });

  it('takes attribute names as pages write them', () => {
    const page = parse('<a @click.stop=a :href=b DATA-X=c></a><svg viewBox=d><use xlink:href=e href=f /></svg>');
    const queries = [
      'a::attr(@click.stop)',
      'a::attr(:href)',
      'a::attr(Data-X)',
      '::attr(viewBox)',
      '::attr(xlink:href)',
    ];
    expect(queries.map((query) => page.get(query))).toEqual(['a', 'b', 'c', 'd', 'e']);
    expect(page.getAll('use::attr(href)')).toEqual(['e', 'f']);
  });
});

describe('scopes', () => {
  it.each([
    ['main p', ['p']],
    ['div', []],
    ['> p', ['p']],
    ['> b', []],
    ['> p b, + i', ['b', 'i']],
    ['~ i', ['i', 'j']],
    [':scope + i', []],
    ['main > :scope b', ['b']],
    ['& > *', ['p']],
  ])('%s', (query, expected) => {
    expect(
      card()
        .css(query)
        .map(({ attrs }) => attrs.id),
    ).toEqual(expected);
  });

  it("starts from a page's root element, and from a fragment's top", () => {
    expect(
      parse(CARD)
        .css('> *')
        .map(({ tag }) => tag),
    ).toEqual(['head', 'body']);
    expect(parse('<p><p><b></b>', { fragment: true }).css(':scope > *').length).toBe(2);
  });

  it("reaches a template's content only through the template", () => {
    const page = parse('<body><template id=t><p id=a>x<template><p id=b></template></p></template><i id=i></i>');
    const template = page.css('template');
    expect(page.getAll('p')).toEqual([]);
    expect(template.getAll('> p::attr(id), + i::attr(id)').toSorted()).toEqual(['a', 'i']);
    expect(template.getAll('::attr(id)')).toEqual(['t', 'a']);
    expect(template.css('template').getAll('p::attr(id)')).toEqual(['b']);
  });
});

describe('beyond Chromium', () => {
  const ids = (html, query) => parse(html).getAll(`${query}::attr(id)`).join('');

  it('takes the s flag', () => {
    expect(ids('<input id=a type=Text><input id=b type=text>', '[type=text s]')).toBe('b');
  });

  it('takes lists and wildcards in :lang()', () => {
    const html = '<p id=a lang=de-Latn-CH><p id=b lang=fr-CH><p id=c lang=en><p id=d lang=de-x-ch>';
    expect(ids(html, 'p:lang(en, "*-CH")')).toBe('abc');
  });

  it('finds text across elements with :contains(), minding case', () => {
    expect(ids('<p id=a>fish &amp; <b>chips</b><p id=b>Fish & chips', 'p:contains("fish & chips")')).toBe('a');
  });

  it('stops a pattern attribute that would never finish', () => {
    const page = parse(`<input pattern="(a+)+b" value=${'a'.repeat(60)}>`);
    expect(() => page.css(':invalid')).toThrow(PageLimitError);
  });
});

describe('values', () => {
  it('compares what an attribute means, not how it is written', () => {
    const page = parse('<!doctype html><p id="a&amp;b" class="x&#32;y\r\nz" title="l1\r\nl2" lang="\0" alt="\ud800">');
    const matching = ['#a\\&b', '.y', '.z', '[title="l1\\a l2"]', '[lang="\ufffd"]', '[id$="&b"]', '[alt="\ud800"]'];
    expect(matching.filter((query) => page.get(query) === null)).toEqual([]);
    expect(page.getAll('[id*=amp], [id^="a&a"], [class~="x y"], [class~=""], [id^=""]')).toEqual([]);
  });
});

describe('errors', () => {
  it.each([
    ['', 1, 'expected a selector'],
    ['a[href^="/p" .price', 14, 'expected "]"'],
    ['a[href', 7, 'expected "]"'],
    ['div >', 6, 'expected a selector'],
    ['a,', 3, 'expected a selector'],
    ['//div', 1, 'is this XPath?'],
    ['#1a', 2, '[id="..."]'],
    ['p:frist-child', 2, 'unknown pseudo-class ":frist-child"'],
    ['p:text', 2, 'write "::text"'],
    ['p::before', 2, 'expected "::text"'],
    ['p::text b', 9, 'unexpected "b"'],
    ['a::attr()', 9, 'expected an attribute name'],
    ['a::attr(href,id)', 13, 'expected ")"'],
    ['p:not()', 7, 'expected a selector'],
    ['p:nth-child(n+)', 14, 'expected ")"'],
    ['p:has(:has(b))', 7, "can't be used inside"],
    ['svg|rect', 1, 'no namespace prefix "svg"'],
    ['[a="b]', 4, 'no closing quote'],
    ['a/**/b', 6, 'unexpected "b"'],
  ])('%s', (query, column, problem) => {
    const expected = { name: 'QueryError', column, message: expect.stringContaining(problem) };
    // With nothing to search, the query is still checked.
    expect(() => parse('').css('none').css(query)).toThrow(expect.objectContaining(expected));
  });

  it('refuses what makes no sense in matches(), closest() and `only`', () => {
    expect(() => card().matches('div::text')).toThrow(/elements are needed/);
    expect(() => card().closest('> div')).toThrow(/combinator/);
    expect(() => parse(CARD, { only: 'p::text' }).get('p')).toThrow(/elements are needed/);
  });

  it.each([':is(', ':not(', ':nth-child(1 of ', 'a > '])('refuses "%s" repeated 50,000 times, briefly', (part) => {
    const query = `${part.repeat(50_000)}a${part.includes('(') ? ')'.repeat(50_000) : ''}`;
    expect(() => parse('<a>').css(query)).toThrow(QueryError);
    expect(() => parse('<a>').css(query)).toThrow(/^[^]{1,400}$/);
  });

  it('runs queries that are long, or as deep as the limits allow', () => {
    const page = parse(`${'<div class=a>'.repeat(1000)}<p id=i2999>`);
    expect(page.css(Array.from({ length: 3000 }, (_, index) => `#i${index}`).join()).length).toBe(1);
    expect(page.css('.a'.repeat(1500)).length).toBe(1000);
    expect(page.css(`${'div.a.a '.repeat(999)}p`).length).toBe(1);
    expect(page.css(`body:has(${'div.a.a '.repeat(990)}p)`).length).toBe(1);
    expect(page.css(`${':not('.repeat(100)}p${')'.repeat(100)}`).length).toBe(1);
  });
});
