import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseRobots, ROBOTS_MAX_BYTES } from '../../../src/document/robots/robots.js';

const CASES = JSON.parse(readFileSync(new URL('cases.json', import.meta.url), 'utf8'));
const allows = (file, path, agent = 'weir') => parseRobots(file).allows(`https://example.com${path}`, agent);
const forEveryone = (...lines) => ['User-agent: *', ...lines].join('\n');

it.each(CASES)('$id: $kind', ({ robots, agent, path, allowed }) => {
  expect(allows(robots, path, agent)).toBe(allowed);
  expect(parseRobots(Buffer.from(robots)).allows(path, agent)).toBe(allowed);
});

describe('a pattern', () => {
  it.each([
    ['/a', '/ab', true],
    ['/a', '/A', false],
    ['/a$', '/a', true],
    ['/a$', '/a#part', true],
    ['/a$', '/a?', false],
    ['/*?', '/a?', true],
    ['/*?', '/a#?', false],
    ['*.gif$', '/x/y.gif', true],
    ['/a*ab$', '/ab', false],
    ['/a$b', '/a$b', true],
    ['/a-%2A.html', '/a-*.html', true],
    ['/a-%2A.html', '/a-b.html', false],
    ['/a-%24', '/a-$', true],
    ['/ツ', '/%e3%83%84', true],
    ['/%E3%83%84', '/ツ', true],
    ['/voilà', '/voilá', false],
    ['/%62%61%7A', '/baz', true],
    ['/a%2Fb', '/a/b', false],
    ['/a/b', '/a%2fb', false],
    ['/a b', '/a%20b', true],
    ["/*?q=it's", "/s?q=it's", true],
    ['/go?to=https://a.b', '/go?to=https%3A%2F%2Fa.b', true],
    ['/go?to=https%3A%2F%2Fa.b', '/go?to=https://a.b', true],
    ['/*%2F', '/go?to=%2f', true],
    ['/;id', '/;id=1', true],
    ['//a', '//a', true],
    ['', '/', false],
  ])('%j against %j: %s', (pattern, path, matches) => {
    expect(allows(forEveryone(`Disallow: ${pattern}`), path)).toBe(!matches);
  });

  it('matches as the same regular expression does', () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
    const agrees = (pattern, end, path) =>
      allows(forEveryone(`Disallow: /${pattern}${end}`), `/${path}`) !==
      new RegExp(`^/${pattern.replaceAll('*', '.*')}${end}`).test(`/${path}`);
    fc.assert(fc.property(text('a', 'b', '*'), fc.constantFrom('', '$'), text('a', 'b'), agrees), {
      seed: 9309,
      numRuns: 3000,
    });
  });

  it('ends on wildcards that would make a backtracking matcher run for years', () => {
    const file = forEveryone(`Disallow: /${'*a'.repeat(2000)}*b$`);
    expect([allows(file, `/${'a'.repeat(50_000)}`), allows(file, `/${'a'.repeat(50_000)}b`)]).toEqual([true, false]);
  });
});

describe('the rules for an agent', () => {
  it('let Allow win a tie, however either is escaped and in either order', () => {
    expect(allows(forEveryone('Disallow: /%61', 'Allow: /a'), '/a')).toBe(true);
    expect(allows(forEveryone('Allow: /a', 'Disallow: /a'), '/a')).toBe(true);
    expect(allows(forEveryone('Allow: /$', 'Disallow: /'), '/')).toBe(true);
  });

  it.each([
    ['User-agent: weir\nDisallow:\nUser-agent: *\nDisallow: /', 'weir', true],
    ['User-agent: *\nDisallow: /\nUser-agent: weir', 'weir', true],
    ['Disallow: /\nUser-agent: weir\nDisallow: /b', 'weir', true],
    ['User-agent: weirdo\nUser-agent: weir-news\nUser-agent: weir2\nDisallow: /', 'weir', true],
    ['User-agent: Weir/2.0\nDisallow: /', 'weir/0.1 (+https://example.com)', false],
    ['User-agent: shopbot\nDisallow: /', 'Mozilla/5.0 (compatible; ShopBot/1.0)', false],
    ['User-agent: weir\nSitemap: /s.xml\nHost: a\n\nUser-agent: b\nDisallow: /', 'weir', false],
    ['User-agent: weir\nDisallow: /b\nCrawl-delay: 1\nUser-agent: b\nDisallow: /', 'weir', true],
    ['User-agent: constructor\nDisallow: /', '__proto__', true],
  ])('in %j, for %s, allow /a: %s', (file, agent, allowed) => {
    expect(allows(file, '/a', agent)).toBe(allowed);
  });

  it('refuse what is neither a URL nor a path', () => {
    expect(() => parseRobots('').allows('example.com/a', 'weir')).toThrow('absolute URL');
  });
});

describe('a file', () => {
  const clean = 'User-agent: *\nDisallow: /café\n';
  it.each([
    ['with CR alone', clean.replaceAll('\n', '\r')],
    ['with comments and tabs', '\tUSER-AGENT\t: * # all\n# none\n  disallow :/café\t#x'],
    ['without colons', 'User-agent *\nDisallow /café'],
    ['misspelt', 'User agent: *\nDissallow: /café'],
    ['with no-break spaces', 'User-agent:\u00a0*\nDisallow:\u00a0/café\u00a0'],
    ['in UTF-16LE', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['in UTF-16BE', Buffer.from(`\ufeff${clean}`, 'utf16le').swap16()],
  ])('%s reads like a clean one', (_, file) => {
    expect([allows(file, '/café/1'), allows(file, '/cafe')]).toEqual([false, true]);
  });

  it('that is not UTF-8 keeps its bytes', () => {
    expect(allows(Buffer.from(clean, 'latin1'), '/caf%E9')).toBe(false);
  });

  it('is read up to the size limit, without the line that the limit cuts', () => {
    const end = '\nDisallow: /\nAllow: /';
    const file = `${forEveryone('#').padEnd(ROBOTS_MAX_BYTES - end.length, '#')}${end}public\nAllow: /late\n`;
    expect(['/a', '/late'].map((path) => allows(file, path))).toEqual([false, false]);
  });

  it('gives each agent its own Crawl-delay', () => {
    const robots = parseRobots(
      'User-agent: a\nUser-agent: b\nCrawl-delay: 0,5\nUser-agent: c\nCrawl-delay: 60\nDisallow: /x\n' +
        'User-agent: d\nCrawl-delay: soon\nAllow: /\nUser-agent: *\nAllow: /\nCrawl-delay: 2.5\nCrawl-delay: -9',
    );
    expect(['a', 'b', 'c', 'd', 'e'].map((agent) => robots.crawlDelayMs(agent))).toEqual([500, 500, 6e4, null, 2500]);
  });

  it('lists its sitemaps wherever they stand', () => {
    const file = 'Sitemap: https://a.example/é.xml\nUser-agent: x\nsitemap: /b.xml\nSitemap: /b.xml\nSitemap:';
    expect(parseRobots(file).sitemaps).toEqual(['https://a.example/é.xml', '/b.xml']);
  });
});
