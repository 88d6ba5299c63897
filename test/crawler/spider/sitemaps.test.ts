import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { spanOf, readSitemap } from '../../../src/crawler/spider/sitemaps/read.js';
import { parse, SitemapSpider } from '../../../src/index.js';
import { range, redirect, site } from '../../support/crawling.js';
import { readItems, scratchFolder, weir } from '../../support/harness.js';
import { collect, pathOf, quickSettings, sorted } from '../../support/spiders.js';

const DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>';
const entry = (tag, given) => {
  const [loc, lastmod] = [given].flat();
  return `<${tag}><loc>${loc}</loc>${lastmod === undefined ? '' : `<lastmod>${lastmod}</lastmod>`}</${tag}>`;
};
const urlset = (...locs) =>
  `${DECLARATION}<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${locs.map((loc) => entry('url', loc)).join('\n')}</urlset>`;
const index = (...locs) =>
  `${DECLARATION}<sitemapindex>${locs.map((loc) => entry('sitemap', loc)).join('')}</sitemapindex>`;
const bytes = (body) => (response) => void response.end(body);

function read(body, { contentType = 'text/html', maxBytes = 1_000_000 } = {}) {
  return readSitemap(parse(Buffer.from(body), { url: 'https://a.test/maps/s.xml', contentType }), maxBytes);
}

describe('a sitemap', () => {
  const [A, B] = ['https://a.test/caf%C3%A9', 'https://a.test/b?x=1&copy=2'];
  const plain = urlset('https://a.test/café', 'https://a.test/b?x=1&amp;copy=2');

  it.each(
    Object.entries({
      plain,
      'after a blank line': `\r\n\n  ${plain}`,
      'with a byte order mark': `\ufeff${plain}`,
      'in UTF-16': Buffer.from(`\ufeff${plain}`, 'utf16le'),
      'in Latin-1': Buffer.from(plain.replace('UTF-8', 'ISO-8859-1'), 'latin1'),
      "after a server's warning": `<br />\n<b>Warning</b>: no such index in <b>map.php</b><br />\n${plain}`,
      'with a bare &': urlset(A, B),
      'with CDATA and padding': urlset(`\n <![CDATA[${A}]]>\n`, `<![CDATA[ ${B} ]]>`),
      'with comments': urlset(`<!-- <loc>/no</loc> -->${A}`, B),
      'with relative URLs': urlset('../café#top', '//a.test/b?x=1&copy=2'),
      'with a prefix': `<s:urlset xmlns:s="x"><s:url><s:loc>${A}</s:loc></s:url><s:url><s:loc>${B}</s:loc></s:url></s:urlset>`,
      'in capitals': `<URLSET><URL><LOC>${A}</LOC></URL><URL><LOC>${B}</LOC></URL></URLSET>`,
      'with images': `<urlset><url><image:image><image:loc>/no</image:loc></image:image><loc>${A}</loc></url><url><image:loc>/no</image:loc><loc>${B}</loc></url></urlset>`,
      'with unclosed entries': `<urlset><url><loc>${A}</loc><url><loc>${B}</loc></urlset>`,
      'joined to another': urlset(A) + urlset(B),
      gzipped: gzipSync(plain),
      'gzipped twice': gzipSync(gzipSync(plain)),
      'gzipped, with bytes after it': Buffer.concat([gzipSync(plain), Buffer.from('\n<!-- cached -->')]),
      'as lines': `\ufeffhttps://a.test/café \r\n\r\n# a remark\r  ${B}`,
      'as gzipped lines': gzipSync(`${A}\n${B}\n`),
      'as RSS': `<rss><channel><link>/no</link><item><link>${A}</link></item><item><link>${B}</link></item></channel></rss>`,
      'as Atom with xml:base': `<feed xml:base="//a.test/x/y/"><entry xml:base="../"><link xml:base="../" href="café"/></entry><entry><link href="../../b?x=1&amp;copy=2"/></entry></feed>`,
      'as RSS with permalinks': `<rss><channel><item><guid>${A}</guid><link/></item><item><guid>https://a.test/no</guid><link>${B}</link></item></channel></rss>`,
      'as RSS 1.0': `<rdf:RDF><channel rdf:about="https://a.test/no"><link>/no</link><items><rdf:Seq><rdf:li rdf:resource="/no"/></rdf:Seq></items></channel><item rdf:about="https://a.test/no"><link>${A}</link></item><item rdf:about="${B}"></item></rdf:RDF>`,
      'as Atom': `<feed><link href="/no"/><entry><link rel="edit" href="/no"/><link href="${A}"/></entry><entry><link rel="alternate" href="${B}"/></entry></feed>`,
    }),
  )('is read %s', async (_, body) => {
    const { entries, ...faults } = await read(body);
    expect(entries.map(({ url }) => url)).toEqual([A, B]);
    expect(faults).toEqual({ unreadable: 0, isCutShort: false });
  });

  it('takes no guid that is not a permalink, and takes dc:date', async () => {
    const guids = `<item><guid isPermaLink="false">${A}</guid></item><item><guid>17</guid></item>`;
    const { entries, unreadable } = await read(
      `<rss>${guids}<item><link>${B}</link><dc:date>2026</dc:date></item></rss>`,
    );
    expect([entries, unreadable]).toMatchObject([[{ url: B, lastmod: '2026' }], 2]);
  });

  it('gives no half URL, wherever it is cut', async () => {
    for (let length = plain.indexOf('<url>'); length < plain.lastIndexOf('</urlset>'); length++) {
      const { entries, isCutShort } = await read(plain.slice(0, length));
      expect(isCutShort).toBe(true);
      expect(entries.map(({ url }) => url)).toEqual([A, B].slice(0, entries.length));
    }
    expect((await read(plain.slice(0, -'</urlset>'.length))).entries).toHaveLength(2);
  });

  it('may be empty, and counts entries that lead nowhere', async () => {
    for (const body of ['', '<urlset/>', urlset()])
      expect(await read(body)).toEqual({ entries: [], unreadable: 0, isCutShort: false });
    expect((await read(urlset(A, '', 'mailto:a@a.test'))).unreadable).toBe(2);
  });

  it.each([
    [`<!doctype html><p>Not found. Try\n${A}\n`, 'not a sitemap'],
    ['Not found', 'not a sitemap'],
    [gzipSync(plain).subarray(0, 60), 'damaged sitemap'],
    [plain + ' '.repeat(1_000_000), 'sitemap too large'],
    [gzipSync(gzipSync(Buffer.alloc(20_000_000))), 'sitemap too large'],
  ])('is refused if it is none, or too large (%#)', async (body, reason) => {
    await expect(read(body)).rejects.toMatchObject({ reason });
  });

  it.each([
    ['2024', '2024-01-01T00:00:00.000Z', '2025-01-01T00:00:00.000Z'],
    ['2024-12', '2024-12-01T00:00:00.000Z', '2025-01-01T00:00:00.000Z'],
    ['2024-02-29', '2024-02-29T00:00:00.000Z', '2024-03-01T00:00:00.000Z'],
    ['2024-05-01T10:30+02:00', '2024-05-01T08:30:00.000Z', '2024-05-01T08:31:00.000Z'],
    ['2024-05-01 10:30:05', '2024-05-01T10:30:05.000Z', '2024-05-01T10:30:06.000Z'],
    ['2024-05-01T10:30:05-0530', '2024-05-01T16:00:05.000Z', '2024-05-01T16:00:06.000Z'],
    ['Wed, 01 May 2024 10:30:00 GMT', '2024-05-01T10:30:00.000Z', '2024-05-01T10:30:00.001Z'],
  ])('has dates such as %s', (written, start, end) => {
    expect(spanOf(written)).toEqual({ start: Date.parse(start), end: Date.parse(end) });
  });
});

class Maps extends SitemapSpider {
  name = 'maps';

  *parse(page) {
    yield { path: pathOf(page) };
  }

  *product(page, { lastmod }) {
    yield { product: pathOf(page), lastmod };
  }
}

const spiderOf = (url, members = {}) => Object.assign(new Maps(), { sitemapUrls: [url] }, members);
const pathsOf = ({ items }) => sorted(items.map(({ path }) => path));

const SITE = {
  '/robots.txt': 'User-agent: *\nDisallow: /private\nSitemap: /index.xml\nsitemap: /list.txt',
  '/index.xml': index('/index.xml', '/moved', ['/old.xml', '2020-01-01']),
  '/moved': redirect('/zipped.xml'),
  '/zipped.xml': bytes(gzipSync(urlset(['/p/1', '2024-05-01'], ['/p/2', '2024-04-30'], ['/a', 'soon']))),
  '/old.xml': urlset('/old', '/private'),
  '/list.txt': (_, __, { headers }) => `http://${headers.host}/listed\n`,
  '*': '',
};

describe('a sitemap spider', () => {
  it('goes from a site to its robots.txt, through indexes, to the pages that it may fetch', async () => {
    const { origin } = await site(SITE);
    const run = await collect(spiderOf(origin), { settings: quickSettings({ robots: true }) });
    expect(pathsOf(run)).toEqual(['/a', '/listed', '/old', '/p/1', '/p/2']);
  });

  it('reads the sitemaps that a <urlset> lists, by their bytes, or by their names where no rule takes them', async () => {
    const server = await site({
      '/s.xml': urlset('/p/1', '/s.xml', '/sitemap-tools.xml', '/more?page=2', '/p/sitemap-format.xml'),
      '/sitemap-tools.xml': urlset('/p/2'),
      '/more': bytes(gzipSync(urlset('/p/3'))),
      '*': `${DECLARATION}<doc>A <urlset> lists pages.</doc>`,
    });
    const crawled = async (members) => pathsOf(await collect(spiderOf(`${server.origin}/s.xml`, members)));
    expect(await crawled({})).toEqual(['/p/1', '/p/2', '/p/3', '/p/sitemap-format.xml']);
    expect(await crawled({ sitemapRules: [{ allow: '/p/' }] })).toEqual(['/p/1', '/p/2', '/p/sitemap-format.xml']);
  });

  it('tries /sitemap.xml where robots.txt names none, and fails if that is absent too', async () => {
    const routes = { '/sitemap.xml': urlset('/a'), '/a': '' };
    const { origin } = await site(routes);
    expect(pathsOf(await collect(spiderOf(origin)))).toEqual(['/a']);
    delete routes['/sitemap.xml'];
    expect((await collect(spiderOf(origin))).error.message).toBe(
      `No start page could be had: HTTP 404, at ${origin}/sitemap.xml`,
    );
  });

  it('sends each page to its first rule, with its date, and fetches no other', async () => {
    const server = await site(SITE);
    const sitemapRules = [{ allow: '/p/', deny: '2$', callback: Maps.prototype.product }, { allow: /\/p\// }];
    const { items } = await collect(spiderOf(`${server.origin}/index.xml`, { sitemapRules, sitemapFollow: 'moved' }));
    expect(sorted(items)).toEqual([{ path: '/p/2' }, { product: '/p/1', lastmod: '2024-05-01' }]);
    expect(sorted(server.urls())).toEqual(['/index.xml', '/moved', '/p/1', '/p/2', '/zipped.xml']);
  });

  it('leaves out what is surely older than modifiedSince, and what its filter refuses', async () => {
    const { origin } = await site(SITE);
    const since = { modifiedSince: new Date('2024-05-01T18:00Z') };
    expect(pathsOf(await collect(spiderOf(origin, since)))).toEqual(['/a', '/listed', '/p/1']);
    const sitemapFilter = ({ isSitemap, lastmod }) => isSitemap || lastmod === null;
    expect(pathsOf(await collect(spiderOf(origin, { sitemapFilter })))).toEqual(['/listed', '/old', '/private']);
    const nothingNew = await collect(
      spiderOf(`${origin}/zipped.xml`, { modifiedSince: '2030', sitemapRules: [{ allow: '/p/' }] }),
    );
    expect(nothingNew.summary).toMatchObject({ status: 'finished', items: 0 });
  });

  it('fetches other languages when asked, and startUrls too', async () => {
    const map = '<urlset><url><loc>/en</loc><xhtml:link rel="alternate" hreflang="de" href="/de"/></url></urlset>';
    const { origin } = await site({ '/s.xml': map, '*': '' });
    expect(pathsOf(await collect(spiderOf(`${origin}/s.xml`)))).toEqual(['/en']);
    const members = { sitemapAlternateLinks: true, startUrls: [`${origin}/start`] };
    expect(pathsOf(await collect(spiderOf(`${origin}/s.xml`, members)))).toEqual(['/de', '/en', '/start']);
  });

  it('reports a gzip bomb, a page that is no sitemap and one cut short, and goes on', async () => {
    const member = gzipSync(Buffer.alloc(10_000_000, ' '));
    const { origin } = await site({
      '/index.xml': index('/bomb', '/html', '/cut', '/empty'),
      '/bomb': bytes(Buffer.concat(range(500, () => member))),
      '/html': '<h1>Welcome</h1>',
      '/cut': urlset('/a', '/abc').slice(0, -23),
      '*': '',
    });
    const reasons = [];
    const run = await collect(spiderOf(`${origin}/index.xml`, { onError: ({ reason }) => void reasons.push(reason) }));
    expect(pathsOf(run)).toEqual(['/a']);
    expect(sorted(reasons)).toEqual(['not a sitemap', 'sitemap too large']);
    expect(run.summary.errors).toBe(2);
    expect(run.lines).toContain(`${origin}/cut: it is cut short, so pages may be missing`);
    expect(run.lines).toContain(`${origin}/empty: the sitemap lists nothing`);
  });

  it.each([
    [{ sitemapUrls: 'http://127.0.0.1/' }, 'sitemapUrls must be a list'],
    [{ modifiedSince: 'last week' }, 'modifiedSince must be a Date'],
    [{ sitemapRules: [['/p/', 'product']] }, 'sitemapRules[0]'],
    [{ sitemapFollow: ['('] }, 'sitemapFollow: Invalid regular expression'],
    [{ rules: [] }, 'A SitemapSpider has sitemapRules'],
    [{ maxSitemapBytes: 0 }, 'maxSitemapBytes must be'],
  ])('refuses %j', async (members, message) => {
    await expect(collect(Object.assign(new Maps(), members))).rejects.toThrow(message);
  });

  it('resumes with no second request for a sitemap, and re-parses with the site gone', async () => {
    const server = await site(SITE);
    const folder = scratchFolder({
      'maps.ts': `import { SitemapSpider } from 'weir-crawler';
export default class Maps extends SitemapSpider {
  name = 'maps';
  parallel = true;
  settings = { delayMs: 0, robots: false };
  *start() { yield this.sitemapRequest(this.args.url); }
  *parse(page, { lastmod }) { yield { url: page.url, lastmod }; }
}`,
    });
    const command = ['crawl', 'maps.ts', '-a', `url=${server.origin}`, '-o', 'a.jsonl'];
    expect((await weir(folder, [...command, '-s', 'maxPages=4'])).stderr).toContain('Stopped at maxPages');
    expect((await weir(folder, command)).status).toBe(0);
    expect(server.urls()).toEqual([...new Set(server.urls())]);
    server.stop();
    expect((await weir(folder, ['reparse', 'maps.ts', '-O', 'b.jsonl'])).status).toBe(0);
    expect(readItems(folder, 'a.jsonl')).toHaveLength(6);
    expect(readItems(folder, 'b.jsonl')).toEqual(readItems(folder, 'a.jsonl'));
  });
});
