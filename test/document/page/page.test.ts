import { describe, expect, it } from 'vitest';
import { Page, parse } from '../../../src/document/page/page.js';

describe('parse()', () => {
  it('takes text and every kind of bytes', () => {
    const bytes = new TextEncoder().encode('--<p>é</p>');
    const inputs = [
      '\ufeff<p>é',
      Buffer.from('<p>é'),
      bytes.subarray(2),
      new DataView(bytes.buffer, 2),
      bytes.slice(2).buffer,
    ];
    expect(inputs.map((input) => parse(input).text())).toEqual(['é', 'é', 'é', 'é', 'é']);
    expect(parse('').get()).toBe('<html><head></head><body></body></html>');
  });

  it.each([
    [[undefined], 'takes a page as a string or as bytes, not undefined'],
    [[Promise.resolve('')], 'Await it first'],
    [[new Response('')], 'arrayBuffer()'],
    [['', 'https://example.com/'], 'The options of parse() must be an object'],
    [['', new URL('https://example.com/')], 'The options of parse() must be an object'],
    [['', { contenttype: 'text/html' }], 'no option "contenttype". Did you mean "contentType"?'],
    [['', { scripting: 'no' }], `"scripting" of parse() must be true or false, not 'no'`],
    [['', { url: 'example.com/a' }], 'must be an absolute URL'],
    [['', { encoding: 'utf-9' }], 'utf-9'],
    [['', { fragment: '<tr>' }], 'a tag name'],
  ])('refuses %j', (given, message) => {
    expect(() => parse(...given)).toThrow(message);
  });

  it('takes a URL object, and is not moved by later changes to the options', () => {
    const options = { url: new URL('https://example.com/a'), only: 'a' };
    const page = parse('<p><a href=b>', options);
    options.only = 'nothing';
    expect([page.url, page.links()]).toEqual(['https://example.com/a', ['https://example.com/b']]);
  });

  it('decodes and parses nothing until asked', () => {
    const page = parse(Buffer.from('<p>x'));
    expect([page.body.length, page.content.decodedSoFar]).toEqual([4, undefined]);
    expect([page.source, page.encoding.name, page.content.treeSoFar]).toEqual(['<p>x', 'utf-8', undefined]);
  });

  it('parses fragments', () => {
    expect(parse('<td>a</td>b', { fragment: true }).get()).toBe('<td>a</td>b');
    expect(parse('<td>a', { fragment: 'DIV' }).get()).toBe('a');
  });

  it.each(['css', 'xpath', 'get', 'getAll', 'form', 'table'])(
    'refuses a query that is not a string in %s()',
    (call) => {
      expect(() => parse('<form><table>')[call](null)).toThrow('A query must be a string, not null');
    },
  );
});

describe('json()', () => {
  it('reads the body, past a BOM, with no tree', () => {
    const page = parse(Buffer.from('\ufeff{"name":"Crème <b>"}'), { contentType: 'application/json' });
    expect([page.json(), page.content.treeSoFar]).toEqual([{ name: 'Crème <b>' }, undefined]);
  });

  it('names the URL, the status and the type when the body is something else', () => {
    const response = { status: 403, headers: { 'content-type': 'text/html' } };
    const page = new Page(Buffer.from('<h1>Blocked</h1>'), { url: 'https://example.com/api' }, response);
    expect(() => page.json()).toThrow(
      /https:\/\/example.com\/api \(status 403, text\/html\) is not JSON.*begins '<h1>Blocked/,
    );
    expect(() => parse(' ').json()).toThrow('it is empty');
  });
});

describe('only', () => {
  const html = `<head><base href="/shop/"><title>Shop</title><script type="application/ld+json">{"a":1}</script></head>
    <a href=out>Out</a><form action=find><input name=q></form>
    <b><div class=card><p><a href=in>One</a></b><div class=card>Inner</div></div><table><div class=card>Fostered<tr><td></table>`;
  const options = { url: 'https://example.com/', only: 'div.card' };

  it('keeps the matching subtrees as the whole parse has them, and nothing else', () => {
    const page = parse(html, options);
    expect(page.getAll('div.card')).toEqual(parse(html).getAll('div.card'));
    expect(page.css('div.card')).toHaveLength(3);
    expect([page.get('title'), page.find('div').parent]).toEqual([null, null]);
    expect(parse(html, { only: 'nothing' }).get()).toBe('');
  });

  it('resolves links by the base, and leaves embedded data and forms whole', () => {
    const page = parse(html, options);
    expect(page.links()).toEqual(['https://example.com/shop/in']);
    expect([page.jsonLd(), page.metadata().title]).toEqual([[{ a: 1 }], 'Shop']);
    expect(page.form().submit({ q: 'x' }).url).toBe('https://example.com/shop/find?q=x');
  });

  it('refuses a bad selector', () => {
    expect(() => parse(html, { only: 'div[' }).get()).toThrow(/column/);
  });
});

describe('XML responses', () => {
  const feed = `<rss><channel><item><title><![CDATA[Tea & <b>more</b>]]></title><link>https://example.com/1</link><pubDate>Mon</pubDate><enclosure/><guid>7</guid></item></channel></rss>`;
  const declaration = '<?xml version="1.0"?>';

  it.each([
    [feed, 'application/rss+xml; charset=utf-8'],
    [feed, 'Text/XML'],
    [declaration + feed, undefined],
    [`\ufeff\n${declaration}<?xml-stylesheet href="a.xsl"?><!-- by hand -->${feed}`, 'text/html'],
    [feed, undefined],
  ])('follow the rules of XML, for %j as %s', (body, contentType) => {
    const page = parse(Buffer.from(body), { contentType });
    expect(page.get('title::text')).toBe('Tea & <b>more</b>');
    expect([page.get('pubDate'), page.get('pubdate')]).toEqual(['<pubDate>Mon</pubDate>', null]);
    expect(page.xpath('//item/link/text()').get()).toBe('https://example.com/1');
    expect(page.find('enclosure').next.tag).toBe('guid');
    expect(page.css('item').text()).toBe('Tea & <b>more</b> https://example.com/1 Mon 7');
  });

  it.each([
    [`${declaration}<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" ""><html><P>a&eacute;<br>b`, 'text/html'],
    [`${declaration}\n<!-- theme --><html><P>a&eacute;<br>b`, undefined],
    [`${declaration}<P>a&eacute;<br>b`, 'text/html'],
    [`${declaration}<html xmlns="http://www.w3.org/1999/xhtml"><P>a&eacute;<br/>b</P></html>`, 'application/xhtml+xml'],
  ])('do not include the page %j as %s', (body, contentType) => {
    expect(parse(body, { contentType }).css('p').text()).toBe('aé b');
  });

  it('give the links of feeds and sitemaps', () => {
    const sitemap = parse(`${declaration}<urlset><url><loc>\n https://example.com/?a=1&amp;b=2 </loc></url></urlset>`);
    expect(sitemap.links()).toEqual(['https://example.com/?a=1&b=2']);
    expect(sitemap.followAll(sitemap.css('loc')).map(({ url }) => url)).toEqual(sitemap.links());
    expect(parse(`${declaration}<feed><link href="/a"/></feed>`, { url: 'https://example.com/' }).links()).toEqual([
      'https://example.com/a',
    ]);
  });
});
