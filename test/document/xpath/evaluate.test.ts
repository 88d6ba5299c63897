import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { QueryError } from '../../../src/util/errors.js';

const page = parse(`<!doctype html><html lang=en><ul><li class="a b" id=x>1<li class=b>2.5<li class=B>Été</ul>
<svg viewBox=v xml:lang=de-AT xmlns:xlink=u><clipPath id=c /><use xlink:href=#c /></svg><math><mi>m</mi></math>
<o:p>word</o:p><template id=t><p>in<b>side</b></p></template>`);
const answer = (query, variables?) => page.xpath(query, variables).getAll().join('|');

describe('values', () => {
  it.each([
    ['1 div 3', '0.3333333333333333'],
    ['1000000 * 1000000 * 1000000 * 1000', '1000000000000000000000'],
    ['-1.5 div 10000000', '-0.00000015'],
    ['concat(1 div 0, -1 div 0, 0 div 0, -0)', 'Infinity-InfinityNaN0'],
    ['concat(round(2.5), round(-2.5), 1 div round(-0.2))', '3-2-Infinity'],
    ['concat(number("1e3"), number("+1"), number(""), number(" -.5 "))', 'NaNNaNNaN-0.5'],
    ['-5 mod 2', '-1'],
    ['substring("12345", 1.5, 2.6)', '234'],
    ['substring("12345", -42, 1 div 0)', '12345'],
    ['substring("12345", -1 div 0, 1 div 0)', ''],
    ['string-length("😀")', '2'],
    ['translate("a😀b", "😀a", "x")', 'xb'],
    ['normalize-space(" a\u00a0 \n b ")', 'a\u00a0 b'],
    ['sum(//li[. > 0])', '3.5'],
    ['count(//div | //mod) div 1', '0'],
  ])('%s', (query, expected) => expect(answer(query)).toBe(expected));

  it('gives one value for each context', () => {
    expect(page.css('li').xpath('string-length()').getAll()).toEqual(['1', '3', '3']);
  });
});

describe('names and extensions', () => {
  it.each([
    ['//clipPath/@id | //clippath/@ID', 'c'],
    ['name(//svg/*)', 'clipPath'],
    ['//math/mi/text()', 'm'],
    ['//li/@id[/html]', 'x'],
    ['//mi/node()[name() = ""]', 'm'],
    ['//svg/@viewBox | //svg/@viewbox', 'v'],
    ['//use/@xlink:href | //use/@href', '#c'],
    ['//svg/@*', 'v|de-AT'],
    ['concat(name(//use/@*), " ", namespace-uri(//use/@*))', 'href http://www.w3.org/1999/xlink'],
    ['//*[name() = "o:p"]/text()', 'word'],
    ['count(//*[lang("DE")])', '3'],
    ['count(//namespace::* | //processing-instruction())', '0'],
    ['//li[has-class("b")]/text()', '1|2.5'],
    ['//li[has-class("b", "a")]/text()', '1'],
    ['//li[ends-with(., "5") or ends-with(@class, "B")]/text()', '2.5|Été'],
    ['//li[re:test(., "^\\p{Lu}")]/text()', 'Été'],
    ['//li[re:test(@class, "(?i)\\Ab\\Z")]/text()', '2.5|Été'],
    ['//li[re:test(., "(?P<n>\\d)\\-?\\.")]/text()', '2.5'],
  ])('%s', (query, expected) => expect(answer(query)).toBe(expected));

  it("goes into a template's content from the template", () => {
    const template = page.css('template');
    expect(answer('//template//b')).toBe('');
    expect(['p/text()', './/b/text()', '@id', 'count(.//*[1])'].map((query) => template.xpath(query).get())).toEqual([
      'in',
      'side',
      't',
      '2',
    ]);
  });
});

describe('variables', () => {
  it('keep their types', () => {
    expect([2, '2', true, false].map((n) => answer('//li[$n]/text()', { n }))).toEqual([
      '2.5',
      '1|2.5|Été',
      '1|2.5|Été',
      '',
    ]);
    expect([1, '1.0'].map((n) => answer('count(//li[. = $n])', { n }))).toEqual(['1', '0']);
  });

  it('may change from one call to the next', () => {
    const list = page.css('ul').at(0);
    const variables = { n: 0 };
    const texts = [1, 2, 2, 3].map((n) => list.xpath('li[$n]/text()', Object.assign(variables, { n })).get());
    expect(texts).toEqual(['1', '2.5', '2.5', 'Été']);
  });

  it.each([{}, { toString: null }, { toString: ['a'] }])('must be given as scalars: %j', (variables) => {
    expect(() => answer('//none[. = $toString]', variables)).toThrow(/\$toString.* at column 12/);
  });
});

describe('errors', () => {
  it.each([
    ['', 1, 'expected a name'],
    ['//a[', 5, 'expected a name'],
    ['//a[@b', 7, 'expected "]"'],
    ['//a/', 5, 'expected a name'],
    ['//a[@b="c]', 8, 'no closing quote'],
    ['//a[contain(., "x")]', 5, 'nearest in XPath 1.0 is "contains"'],
    ['//a[contains(.)]', 5, 'takes 2 arguments, not 1'],
    ['//a/parnet::b', 5, '"parent"'],
    ['//a/string()', 5, "can't be a step"],
    ['//none[count(1)]', 14, 'expected nodes, not a number'],
    ['//a | "b"', 7, 'expected nodes, not a string'],
    ['//svg:rect', 3, 'no namespace prefix "svg"'],
    ['//none[re:test(., "(")]', 19, 'bad regular expression'],
    ['//none[re:test(., "a", "q")]', 19, 'unknown flag "q"'],
    ['div > p.price a', 15, 'unexpected "a"'],
  ])('%s', (query, column, problem) => {
    const expected = { name: 'QueryError', column, message: expect.stringContaining(problem) };
    expect(() => page.css('none').xpath(query)).toThrow(expect.objectContaining(expected));
  });

  it.each([
    ['(', ')'],
    ['a[', ']'],
    ['not(', ')'],
    ['-', ''],
    ['1 + ', ''],
    ['1 = ', ''],
  ])('refuses "%s" repeated 50,000 times', (open, close) =>
    expect(() => answer(`${open.repeat(50_000)}1${close.repeat(50_000)}`)).toThrow(QueryError),
  );

  it('runs queries that are long, or as deep as the limits allow', () => {
    const deep = parse(`${'<div>'.repeat(3000)}<p id=i9999>`);
    const alternatives = Array.from({ length: 10_000 }, (_, index) => `@id = "i${index}"`);
    expect(deep.xpath(`//p[${alternatives.join(' or ')}]`).length).toBe(1);
    expect(deep.xpath(`/html/body${'/div[1]'.repeat(3000)}/p`).length).toBe(1);
    expect(deep.xpath(`//body${'[div'.repeat(99)}${']'.repeat(99)}`).length).toBe(1);
    expect(deep.xpath(`//body${`[${'div[1]/'.repeat(7)}div`.repeat(45)}${']'.repeat(45)}`).length).toBe(1);
    expect(deep.xpath(`1${' + 1'.repeat(390)}`).get()).toBe('391');
  });
});
