import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';

const SHOP = `<!doctype html><title>Shop</title>
<ul id="list"><li class="card new" data-sku="A1"><a href="/a" rel="next nofollow"><b>Tea</b> pot</a> <span class="price">£12.50</span></li>
<!-- gap --><li class="card" data-sku="B2"><a href="/b">Mug</a> <span class="price">£4.00</span></li></ul>
<template id="row"><p>Later</p></template><svg viewBox="0 0 1 1"><clipPath/><use xlink:href="#i"/></svg>`;
const page = parse(SHOP);
const skus = (list) => list.map((one) => one.attrs['data-sku']);

describe('navigation', () => {
  const first = page.css('li').at(0);

  it('moves between elements, past text and comments', () => {
    expect(first.next.attrs['data-sku']).toBe('B2');
    expect(first.next.previous.get()).toBe(first.get());
    expect([first.previous, first.next.next]).toEqual([null, null]);
    expect(first.children.map((child) => child.tag)).toEqual(['a', 'span']);
    expect(first.parent.tag).toBe('ul');
    expect(page.css('html').at(0).parent).toBeNull();
  });

  it('climbs from a text or an attribute', () => {
    expect(page.css('b::text').at(0).parent.tag).toBe('b');
    expect(page.css('a::attr(href)').at(1).parent.text()).toBe('Mug');
    expect(page.css('b::text').at(0).closest('li').attrs['data-sku']).toBe('A1');
    expect(first.closest('li').get()).toBe(first.get());
    expect(first.closest('table')).toBeNull();
  });

  it('gives a scalar nothing around it, and still refuses a bad query', () => {
    const count = page.xpath('count(//li)').at(0);
    expect([count.get(), count.text(), count.tag, count.attrs, count.parent, count.next]).toEqual([
      '2',
      '2',
      null,
      {},
      null,
      null,
    ]);
    expect([count.children.length, count.html(), count.matches('*'), count.closest('*')]).toEqual([0, '', false, null]);
    expect(() => count.matches('a[')).toThrow(/column/);
  });

  it('gives inner markup from html(), and outer from get()', () => {
    expect(page.css('a').at(0).html()).toBe('<b>Tea</b> pot');
    expect(page.get('b')).toBe('<b>Tea</b>');
  });

  it("reaches a template's content through the template alone", () => {
    const template = page.css('#row').at(0);
    expect([template.html(), template.text(), template.children.get(), template.find('p').text()]).toEqual([
      '<p>Later</p>',
      'Later',
      '<p>Later</p>',
      'Later',
    ]);
    expect(page.find('p')).toBeNull();
  });

  it('keeps an attribute called __proto__ as data', () => {
    expect(Object.entries(parse('<p __proto__=x>').find('p').attrs)).toEqual([['__proto__', 'x']]);
  });
});

describe('text()', () => {
  it.each([
    ['<b>Tea</b>pot, <i> tall </i>\n\t and thin', 'Teapot, tall and thin'],
    ['£<span>12</span><sup>.50</sup>', '£12.50'],
    ['1 High St<br>Leeds', '1 High St Leeds'],
    ['<h2>Tea</h2>hot<ul><li>a<li>b</ul>c<table><tr><td>1<td>2</table>', 'Tea hot a b c 1 2'],
    ['<select><option>S<option>M</select><button>Buy</button>', 'S M Buy'],
    ['a<script>x</script><style>y</style><!-- z --><template>t</template><iframe><p>f</iframe>b', 'ab'],
    ['<svg><style>y</style><text>1</text><text>2</text></svg>', '1 2'],
    ['&nbsp;12&nbsp;kg &amp; more&nbsp;', '12\u00a0kg & more'],
    ['<noscript><p>No scripts</p></noscript>', 'No scripts'],
  ])('reads %j', (html, text) => {
    expect(parse(`<main>${html}</main>`).css('main').text()).toBe(text);
  });

  it('leaves out the raw markup of <noscript> when scripting is on', () => {
    expect(parse('<p>a<noscript><img src=x></noscript>', { scripting: true }).text()).toBe('a');
  });

  it('reads a script that is asked for', () => {
    expect(parse('<script> var  a </script>').css('script').text()).toBe('var a');
  });

  it('joins a list with spaces, and reads nested results once', () => {
    expect(page.css('.price').text()).toBe('£12.50 £4.00');
    expect(page.css('a, b').text()).toBe('Tea pot Mug');
    expect(page.css('a::attr(href)').text()).toBe('/a /b');
    expect(page.css('nothing').text()).toBe('');
  });

  it('refuses a query, which it would otherwise ignore', () => {
    expect(() => page.text('h1')).toThrow('Write css(query).text()');
  });
});

describe('re()', () => {
  it('gives whole matches, or else every group', () => {
    const prices = page.css('.price::text');
    expect(prices.re(/[\d.]+/)).toEqual(['12.50', '4.00']);
    expect(prices.re('(\\d+)\\.(\\d+)')).toEqual(['12', '50', '4', '00']);
    expect(prices.re(/(1)?(\d)\./)).toEqual(['1', '2', '', '4']);
    expect(page.re(/DATA-SKU="(\w+)"/i)).toEqual(['A1', 'B2']);
    expect(prices.re(/\$/)).toEqual([]);
  });

  it('neither reads nor changes lastIndex', () => {
    const pattern = Object.assign(/\d+/g, { lastIndex: 4 });
    expect(page.css('.price::text').at(0).re(pattern)).toEqual(['12', '50']);
    expect(pattern.lastIndex).toBe(4);
  });
});

describe('find() and findAll()', () => {
  it('match a tag by string, RegExp, function or array', () => {
    expect(page.findAll('LI')).toHaveLength(2);
    expect(page.findAll(/^(?:ul|li)$/g)).toHaveLength(3);
    expect(page.findAll((tag) => tag.startsWith('sp'))).toHaveLength(2);
    expect(page.findAll(['b', 'clipPath']).map((one) => one.tag)).toEqual(['b', 'clipPath']);
    expect(page.css('li').at(0).findAll()).toHaveLength(3);
    expect(page.find('table')).toBeNull();
  });

  it('match attributes, and class and rel by their words', () => {
    expect(skus(page.findAll('li', { attrs: { class: 'card' } }))).toEqual(['A1', 'B2']);
    expect(skus(page.findAll({ attrs: { class: 'new card' } }))).toEqual(['A1']);
    expect(skus(page.findAll({ attrs: { class: /^ne/ } }))).toEqual(['A1']);
    expect(page.findAll({ attrs: { class: 'car' } })).toHaveLength(0);
    expect(skus(page.findAll({ attrs: { 'data-sku': (sku) => sku.endsWith('2') } }))).toEqual(['B2']);
    expect(page.find('a', { attrs: { rel: false } }).text()).toBe('Mug');
    expect(page.find({ attrs: { viewBox: true } }).tag).toBe('svg');
    expect(page.find({ attrs: { href: '#i' } }).tag).toBe('use');
  });

  it('match text, which counts for the nearest element that fits', () => {
    expect(page.find('a', { text: 'Tea pot' }).attrs.href).toBe('/a');
    expect(skus(page.findAll({ tag: 'li', text: /£4/ }))).toEqual(['B2']);
    expect(page.findAll({ text: /£/ }).map((one) => one.tag)).toEqual(['span', 'span']);
    expect(page.find({ text: (text) => text.toLowerCase() === 'mug' }).tag).toBe('a');
  });

  it('give each element once from nested scopes', () => {
    expect(page.css('ul, li').findAll('a')).toHaveLength(2);
  });

  it.each([
    [['li.card'], 'is a selector'],
    [['li', { class: 'card' }], 'Put attributes under "attrs"'],
    [['li', 'card'], 'must be an object'],
    [[7], 'must be a string, a RegExp or a function'],
    [[{ attrs: { id: undefined } }], 'The filter for "id"'],
  ])('refuse %j', (filter, message) => {
    expect(() => page.findAll(...filter)).toThrow(message);
  });
});

describe('console.log', () => {
  it('shows what was selected', () => {
    expect(inspect(page.find('b'))).toBe("Selection '<b>Tea</b>'");
    expect(inspect(page.css('.price::text'))).toBe("SelectionList(2) [\n  '£12.50',\n  '£4.00'\n]");
    expect(inspect(page.css('nothing'))).toBe('SelectionList(0) []');
  });

  it('shortens long results, and escapes control characters', () => {
    const shown = inspect(parse(`<p>\x1b[2J${'x'.repeat(5000)}`.repeat(30)).css('p'));
    expect(shown).toContain('... 10 more');
    expect(shown).not.toContain('\x1b');
    expect(shown.length).toBeLessThan(2500);
  });

  it('shows a page without parsing it', () => {
    const unread = parse('<p>é', { url: 'https://example.com/' });
    expect(inspect(unread)).toBe("Page { url: 'https://example.com/', status: 200, bytes: 5 }");
    expect(unread.content.treeSoFar).toBeUndefined();
  });
});
