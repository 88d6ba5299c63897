import { expect, it } from 'vitest';
import { Request } from '../../../../src/index.js';
import { servePracticeSite } from '../../../../src/tools/practice/server.js';
import { project, redirect, site, status } from '../../../support/crawling.js';
import { parseLines, scratchFolder, spiderSource, weir } from '../../../support/harness.js';
import { describeWithChromium } from '../../../support/needs.js';
import { NO_BROWSER, scripted, send } from './support.js';

function* tell(page) {
  yield { url: page.url.replace(/^.*?:\d+/, ''), said: page.getAll('p::text').join() };
}

describeWithChromium('a crawl that renders', () => {
  it("scrapes the practice site's script-built pages, and re-parses them with no browser and no site", async () => {
    const practice = await servePracticeSite({ port: 0, products: 30 });
    const spider = (field) =>
      spiderSource(`startUrls = ['${practice.url}app']; render = { waitFor: '.card' }; parallel = true;
      settings = { delayMs: 0 };
      *parse(page: Page) {
        for (const card of page.css('.card')) yield { value: card.get('${field}') };
        yield* page.followAll(page.css('a.next'));
      }`);
    const folder = scratchFolder({ 'names.ts': spider('a::text'), 'prices.ts': spider('.price::text') });
    const values = async (command, env = {}) => {
      const { stdout, stderr, status } = await weir(folder, [...command, '-o', '-'], env);
      expect(status, stderr).toBe(0);
      return parseLines(stdout).map(({ value }) => value);
    };
    const api = async (path) => {
      const { products, next } = await (await fetch(new URL(path, practice.url))).json();
      return next === null ? products : [...products, ...(await api(next))];
    };
    const [products, names] = await Promise.all([api('/api/products'), values(['crawl', 'names.ts'])]).finally(() =>
      practice.close(),
    );
    const env = { WEIR_CHROMIUM: NO_BROWSER.chromium };

    expect(names).toHaveLength(30);
    expect(names).toEqual(products.map(({ name }) => name));
    expect(await values(['reparse', 'prices.ts'], env)).toEqual(products.map(({ price }) => `$${price.toFixed(2)}`));
    expect((await weir(folder, ['encodings', 'names.ts'])).stderr).toContain('Rendered pages are left out');
    await weir(folder, ['cache', 'export', 'app.warc.gz']);
    await weir(folder, ['cache', 'import', 'app.warc.gz', '--spider', 'names.ts']);
    expect(await values(['reparse', 'names.ts'], env)).toEqual(names);
    const query = ['--cached', '--wait-for', '.card', '--css', '.card a::text'];
    const fetched = await weir(folder, ['fetch', `${practice.url}app`, ...query], env);
    expect(fetched.stdout.split('\n')[0]).toBe(names[0]);
    expect(fetched.stderr).toContain('rendered, from the cache: crawl 3');
  });

  it('finds a stored page however the crawl rendered it, unless another way is asked for', async () => {
    const { origin } = await site({ '/': redirect('/app'), '/app': scripted(`say('built')`) });
    const folder = scratchFolder({
      'app.ts': spiderSource(`settings = { delayMs: 0 };
      *start() { yield new Request('${origin}/', { render: { waitFor: 'p' } }); }
      *parse() {}`),
    });
    expect((await weir(folder, ['crawl', 'app.ts'])).status).toBe(0);
    const fetched = (...flags) => weir(folder, ['fetch', origin, '--cached', '--css', 'p::text', ...flags]);

    for (const flags of [[], ['--render']]) {
      const { stdout, stderr } = await fetched(...flags);
      expect(stderr).toContain('rendered, from the cache');
      expect(stdout).toBe('built\n');
    }
    expect((await fetched('--no-render')).stderr).toContain('(downloaded)');
  });

  it('renders one page for weir fetch', async () => {
    const { origin } = await site({ '/': scripted(`say('built'); await get('/404')`) });
    const { stdout, stderr } = await weir(scratchFolder(), ['fetch', origin, '--render', '--css', 'p::text']);
    expect(stdout).toBe('built\n');
    expect(stderr).toMatch(/404: HTTP 404\n.*\(rendered, downloaded\)/);
  });

  it('takes redirects and navigations through the gate, robots.txt and allowedDomains', async () => {
    const server = await site({
      '/robots.txt': 'User-agent: *\nDisallow: /secret',
      '/start': redirect('/wall'),
      '/wall': (_, nth, { headers }) =>
        scripted(
          headers.cookie === 'passed=1' ? `location = '/end'` : `document.cookie = 'passed=1'; location.reload()`,
        ),
      '/end': scripted(`say('end')`),
      '/to-secret': scripted(`location = '/secret'`),
      '/to-elsewhere': scripted(`location = 'http://localhost:' + location.port + '/elsewhere'`),
    });
    const startUrls = ['/start', '/to-secret', '/to-elsewhere'].map((path) => server.origin + path);
    const spider = project({ startUrls, render: true, allowedDomains: ['127.0.0.1'], parse: tell }, { robots: true });
    const { items, failures, summary } = await spider.crawl();

    expect(items).toEqual([{ url: '/end', said: 'end' }]);
    expect(failures.map(({ reason }) => reason).sort()).toEqual(['disallowed', 'redirect outside allowedDomains']);
    expect([...new Set(server.urls())].sort().join(' ')).toBe('/end /robots.txt /start /to-elsewhere /to-secret /wall');
    expect(server.hits('/end')).toMatchObject([{ headers: { referer: `${server.origin}/wall` } }]);
    expect(summary.requests).toBe(server.log.length);
    expect((await spider.reparse(NO_BROWSER)).items).toEqual(items);
  });

  it('shares cookies with scripts and sub-requests in both directions, across a resume', async () => {
    const code = `say(document.cookie); document.cookie = 'script=voilà; max-age=999'; document.cookie = 'old=; max-age=0'; await get('/api/set')`;
    const server = await site({
      '/login': send('in', { 'set-cookie': ['old=1', 'session=s; HttpOnly', 'deep=d; Path=/api'] }),
      '/app': send(scripted(code), { 'set-cookie': 'page=p' }),
      '/api/set': send('', { 'set-cookie': 'sub=x; Path=/; HttpOnly' }),
      '/after': 'after',
    });
    const spider = project({
      startUrls: [`${server.origin}/login`],
      *parse(page) {
        yield* tell(page);
        if (page.url.endsWith('/login')) yield page.follow('/app').with({ render: true });
        if (page.url.endsWith('/app')) yield page.follow('/after');
      },
    });
    const sent = (url) => Buffer.from(server.hits(url)[0].headers.cookie, 'latin1').toString().split('; ').sort();

    expect((await spider.crawl({ maxPages: 2 })).items[1].said).toBe('old=1; page=p');
    expect((await spider.crawl(NO_BROWSER)).isResumed).toBe(true);
    expect(sent('/api/set')).toEqual(['deep=d', 'page=p', 'script=voilà', 'session=s']);
    expect(sent('/after')).toEqual(['page=p', 'script=voilà', 'session=s', 'sub=x']);
  });

  it("tries a page again when its site's data fails, and in the end says what it lacks", async () => {
    const server = await site({
      '/flaky': scripted(`say(await get('/flaky-data'))`),
      '/flaky-data': (response, nth) => (nth === 1 ? status(503, { 'retry-after': '600' })(response) : 'data'),
      '/broken': scripted(`say(await get('/broken-data'))`),
      '/broken-data': status(500),
    });
    const middleware = [async (request, next) => ({ ...(await next(request)), rendering: undefined })];
    const startUrls = [`${server.origin}/flaky`, `${server.origin}/broken`];
    const spider = project({ startUrls, render: true, parse: tell, middleware }, { retries: 1, maxRetryAfterMs: 1 });
    const { items, summary, notes } = await spider.crawl();

    expect(items.map(({ said }) => said).sort()).toEqual(['data', 'status 500']);
    expect(notes).toEqual([expect.stringContaining('answered 503, and is paused')]);
    expect(summary).toMatchObject({ retries: 2, notices: [{ label: 'rendered without a sub-request', count: 1 }] });
    expect((await spider.reparse(NO_BROWSER)).summary.notices).toEqual(summary.notices);
  });

  it('keeps plain and rendered pages apart, and renders anew unless the cache is preferred', async () => {
    const html = scripted(`say('caf\xe9' + location.hash + await get('/data'))`);
    const server = await site({
      '/': (response, _, { headers }) =>
        send(Buffer.from(html, 'latin1'), { etag: '"same"' }, headers['if-none-match'] ? 304 : 200)(response),
      '/data': (_, nth) => String(nth),
    });
    let fragments = ['#/a'];
    const start = () => [
      new Request(server.origin),
      ...fragments.map((each) => new Request(server.origin + each, { render: true })),
    ];
    const spider = project({ start, parse: tell }, { encoding: 'windows-1252' });
    const saidIn = async (run) => (await run).items.map(({ said }) => said).sort();

    expect(await saidIn(spider.crawl())).toEqual(['', 'café#/a1']);
    expect(await saidIn(spider.crawl())).toEqual(['', 'café#/a2']);
    expect(await saidIn(spider.crawl({ cache: 'prefer', ...NO_BROWSER }))).toEqual(['', 'café#/a2']);
    fragments = ['#/a', '#/b'];
    expect((await spider.reparse(NO_BROWSER)).failures).toMatchObject([{ kind: 'missing' }]);
    expect(await saidIn(spider.reparse({}, { fetchMissing: true }))).toEqual(['', 'café#/a2', 'café#/b3']);
  });
});
