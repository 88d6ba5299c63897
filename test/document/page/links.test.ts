import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import cases from './cases/links.json' with { type: 'json' };

const url = 'https://shop.example.com/list/';

describe('links()', () => {
  it.each(cases)('$id: $kind', ({ html, url, encoding, want }) => {
    expect(parse(Buffer.from(html), { url }).links()).toEqual(want);
    expect(parse(html, { url, encoding }).links()).toEqual(want);
  });

  const page = parse(
    `<nav><a href="/">Home</a><a href="/login" rel="external NoFollow">In</a></nav>
    <main><a class=item href="p/1">1</a><div><a class=item href="p/2?print=1">2</a></div><a href="https://example.com./about">About</a>
    <a href="https://notexample.com/">Other</a><a href="https://bücher.example/">Books</a></main>`,
    { url },
  );
  const paths = (options) => page.links(options).map((link) => link.replace('https://shop.example.com', ''));

  it('keeps what is allowed and not denied', () => {
    expect(paths({ allow: /\/p\/\d/g })).toEqual(['/list/p/1', '/list/p/2?print=1']);
    expect(paths({ allow: ['/p/\\d', /login/], deny: 'print=' })).toEqual(['/login', '/list/p/1']);
    expect(paths({ allow: [], deny: undefined })).toHaveLength(7);
  });

  it('matches domains by whole labels', () => {
    expect(paths({ domains: 'EXAMPLE.com', denyDomains: ['shop.example.com'] })).toEqual([
      'https://example.com./about',
    ]);
    expect(paths({ domains: ['*.bücher.example'] })).toEqual(['https://xn--bcher-kva.example/']);
    expect(parse('<a href="http://[::1]:81/"><a href="http://127.0.0.1/">').links({ domains: '[::1]' })).toEqual([
      'http://[::1]:81/',
    ]);
  });

  it('looks in regions, which may be the links themselves', () => {
    expect(paths({ within: 'nav' })).toEqual(['/', '/login']);
    expect(paths({ within: ['a.item', 'main div', 'nav'] })).toEqual(['/', '/login', '/list/p/1', '/list/p/2?print=1']);
    expect(paths({ within: 'footer' })).toEqual([]);
  });

  it('skips nofollow only when asked', () => {
    expect(paths({ within: 'nav', skipNofollow: true })).toEqual(['/']);
    const closed = parse('<meta name=ROBOTS content="noindex,NOFOLLOW"><a href=a>', { url });
    expect([closed.links().length, closed.links({ skipNofollow: true })]).toEqual([1, []]);
  });

  it('resolves paths from the root as the URL parser does', () => {
    const path = fc.string({ unit: fc.constantFrom('/', '/', '.', '..', '%2e', 'a', '~', '?', '=', '\\', ' ', '\n') });
    const base = fc.constantFrom(url, 'HTTP://u:p@Example.com:80/a?b#c', 'https://[::1]:8/', 'ftp://example.com/');
    const agrees = fc.property(path, base, (rest, url) => {
      const want = URL.parse(`/${rest}`, url)?.href;
      expect(parse(`<a href="/${rest}">`, { url }).links()).toEqual(want?.startsWith('http') ? [want] : []);
    });
    fc.assert(agrees, { seed: 4, numRuns: 2000 });
  });

  it('gives only absolute links from a page with no URL, unless it has a base', () => {
    expect(parse('<a href=a><a href=https://example.com/b>').links()).toEqual(['https://example.com/b']);
    expect(parse('<base href=https://example.com/><a href=a>').links()).toEqual(['https://example.com/a']);
  });

  it.each([
    [{ alow: 'x' }, 'Did you mean "allow"?'],
    [{ deny: [7] }, 'must be a string or a RegExp'],
    [{ domains: 'https://example.com' }, 'with no scheme, port or path'],
    [{ within: 'nav[' }, 'column'],
    ['nav', 'must be an object'],
  ])('refuses %j', (options, message) => {
    expect(() => page.links(options)).toThrow(message);
  });
});

describe('follow() and followAll()', () => {
  const page = parse(
    Buffer.from(
      '<base href=/b/><div><a href="x?q=\xe9#top">x</a><a>None</a><a href="mailto:a@example.com">Mail</a><link href=y></div>',
      'latin1',
    ),
    { url, contentType: 'text/html; charset=latin1' },
  );
  const x = 'https://shop.example.com/b/x?q=%E9';
  const urlsOf = (targets) => page.followAll(targets).map((request) => request.url);

  it('take a string, a URL, an element, an attribute or a list', () => {
    const targets = ['x?q=é', new URL(x), page.find('a'), page.css('a::attr(href)').at(0), page.css('a')];
    expect(targets.map((target) => page.follow(target).url)).toEqual([x, x, x, x, x]);
  });

  it('pass on the callback and its data', () => {
    const callback = () => {};
    expect(page.follow('x', callback, { n: 1 })).toMatchObject({ method: 'GET', callback, data: { n: 1 } });
    expect(page.followAll(['x'], callback, 2)).toMatchObject([{ callback, data: 2 }]);
  });

  it('skip in followAll() what leads nowhere', () => {
    expect(urlsOf(page.css('a, link'))).toEqual([x, 'https://shop.example.com/b/y']);
    expect(urlsOf([null, 'http://[bad', undefined, x])).toEqual([x]);
    expect(urlsOf(page.get('a.next::attr(href)'))).toEqual([]);
  });

  it('take one string in followAll() as one link', () => {
    expect(urlsOf('x?q=é')).toEqual([x]);
  });

  it('say why a link cannot be followed', () => {
    expect(() => page.follow(page.get('a.next::attr(href)'))).toThrow("Can't follow null: the query found nothing");
    expect(() => page.follow(page.css('a.next'))).toThrow('the query found nothing');
    expect(() => page.follow(page.css('a').at(1))).toThrow('it has no href');
    expect(() => page.follow(page.css('a').at(2))).toThrow('not an http or https link');
    expect(() => page.follow(page.get('a'))).toThrow('::attr(href)');
    expect(() => page.followAll(page.css('div'))).toThrow("Can't follow a <div> that has no href");
    expect(() => page.follow(7)).toThrow('must be a string, a URL or a selection');
    expect(() => parse('').followAll(['a'])).toThrow('the page has no URL');
  });
});

describe('frames and feeds', () => {
  const url = 'https://a.test/';

  it('gives frames only when asked, and follows one that is selected', () => {
    const page = parse('<base href=/x/><iframe src=f></iframe><iframe src=""></iframe><a href=a>', { url });
    expect([page.links(), page.links({ frames: true })]).toEqual([[`${url}x/a`], [`${url}x/f`, `${url}x/a`]]);
    expect(page.followAll(page.css('iframe'))).toMatchObject([{ url: `${url}x/f` }]);
  });

  it('resolves against each xml:base, in links() and follow()', () => {
    const entries = '<entry xml:base="2026/"><link href="a"/></entry><entry><link href="b"/></entry>';
    const page = parse(`<feed xml:base="https://b.test/blog/">${entries}</feed>`, { url });
    const wanted = ['https://b.test/blog/2026/a', 'https://b.test/blog/b'];
    expect(page.links()).toEqual(wanted);
    for (const query of ['link', 'link::attr(href)'])
      expect(page.followAll(page.css(query)).map((request) => request.url)).toEqual(wanted);
    expect(() => parse(`<feed>${'<a xml:base="x/" href="y">'.repeat(5000)}`, { url }).links()).toThrow('xml:base');
  });

  it("takes an RSS item's permalink where it has no link, and knows RSS 1.0 with no declaration", () => {
    const items = `<item><guid>${url}1</guid></item><item><guid>${url}no</guid><link>/2</link></item>`;
    for (const root of ['rss', 'rdf:RDF'])
      expect(parse(`<${root}>${items}</${root}>`, { url }).links()).toEqual([`${url}1`, `${url}2`]);
  });
});
