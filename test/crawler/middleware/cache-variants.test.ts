import { describe, expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { project, redirect, site, sleep } from '../../support/crawling.js';

const [OLD, NEW] = ['Mon, 01 Jan 2024 00:00:00 GMT', 'Wed, 01 Jan 2025 00:00:00 GMT'];
const texts = ({ items }) => items.map(({ text }) => text);
const reading = {
  checks: false,
  *parse(page) {
    yield { text: page.get('p::text') };
  },
};
const withHeaders = (headers, body) => (response, nth, request) => {
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  return body(response, nth, request);
};

describe('a page that another callback asks for after a login', () => {
  /** The login sets a cookie, or only marks the session on the server. */
  async function shop({ headers = {}, method = 'GET', cookie = true, turnAway = () => '<p>Please log in' }) {
    let isIn = false;
    const host = await site({
      '/prices': withHeaders(headers, (response) => (isIn ? '<p>Members' : turnAway(response))),
      '/please': '<p>Please log in',
      '/old': redirect('/prices', 301),
      '/login': withHeaders(cookie ? { 'set-cookie': 'in=1' } : {}, () => ((isIn = true), '')),
    });
    const members = {
      ...reading,
      startUrls: [`${host.origin}/prices`],
      asks: '/prices',
      later: 'member',
      *parse(page) {
        yield { text: page.get('p::text') };
        yield new Request(`${host.origin}/login`, { method, callback: this.loggedIn });
      },
      *loggedIn(page) {
        for (const path of [members.asks, '/prices']) yield page.follow(path, this[members.later]);
      },
      *member(page) {
        yield { text: page.get('p::text') };
      },
      *renamed(page) {
        yield { text: page.get('p::text') };
      },
    };
    return { host, members, ...project(members) };
  }
  const BOTH = ['Please log in', 'Members'];

  it.each([
    ['Vary and no-store', { headers: { vary: 'Cookie', 'cache-control': 'no-store' } }],
    ['a new cookie alone', {}],
    ['no-store alone', { headers: { 'cache-control': 'private, no-store' }, cookie: false }],
    ['Vary: * alone', { headers: { vary: '*' }, cookie: false }],
    ['a POST alone', { method: 'POST', cookie: false }],
    ['a redirect that turned the first away', { turnAway: redirect('/please') }],
  ])('is fetched again, and replayed, given %s', async (_, kind) => {
    const { host, members, crawl, reparse } = await shop(kind);
    await crawl({ maxPages: 2 });
    expect([texts(await crawl()), host.hits('/prices').length]).toEqual([BOTH, 2]);
    expect(texts(await reparse())).toEqual(BOTH);
    expect(texts(await crawl({ cache: 'prefer' }))).toEqual(BOTH);
    members.later = 'renamed';
    expect(texts(await reparse())).toEqual(BOTH);
    expect(host.hits('/prices')).toHaveLength(2);
  });

  it('reaches that callback once, although a redirect leads to it too', async () => {
    const { members, crawl, reparse } = await shop({});
    members.asks = '/old';
    for (const run of [crawl, reparse]) expect(texts(await run())).toEqual(BOTH);
  });

  it('is missing from a reparse that cannot tell which answer is meant', async () => {
    const { host, members, crawl, reparse } = await shop({});
    await crawl();
    members.parse = function* () {
      yield new Request(`${host.origin}/prices`, { callback: this.renamed });
    };
    expect(await reparse()).toMatchObject({ items: [], failures: [{ reason: 'not in the cache for this callback' }] });
  });

  it('does not share a download that left before the login', async () => {
    let isAskedAgain = false;
    const host = await site({
      async '/prices'(_response, _nth, { headers }) {
        while (!isAskedAgain) await sleep(5);
        return `<p>${headers.cookie ?? 'nobody'}`;
      },
      '/login': withHeaders({ 'set-cookie': 'in=1' }, async () => {
        while (host.hits('/prices').length === 0) await sleep(5);
        return '';
      }),
      '/last': () => ((isAskedAgain = true), ''),
    });
    const members = {
      ...reading,
      start() {
        return [new Request(`${host.origin}/prices`), new Request(`${host.origin}/login`, { callback: this.loggedIn })];
      },
      *loggedIn(page) {
        yield page.follow('/prices', this.member);
        yield page.follow('/last', this.ignore);
      },
      *member(page) {
        yield { text: page.get('p::text') };
      },
      *ignore() {},
    };
    expect(texts(await project(members).crawl({ perHost: 4 })).toSorted()).toEqual(['in=1', 'nobody']);
  });

  it('is fetched once if nothing has changed', async () => {
    const { host, crawl } = await shop({ headers: { vary: 'Cookie' }, cookie: false });
    expect([texts(await crawl()).length, host.hits('/prices').length]).toEqual([2, 1]);
  });
});

describe('a later crawl', () => {
  /** As most servers do, it says 304 to any date that is not before the page's. */
  const dated =
    (page, { namesDate = true } = {}) =>
    (response, _, request) => {
      const { date, body, headers = {} } = page(request.headers);
      if (Date.parse(request.headers['if-modified-since']) >= Date.parse(date))
        return void response.writeHead(304, namesDate ? { 'last-modified': date } : {}).end();
      response.writeHead(200, { 'last-modified': date, ...headers }).end(`<p>${body}`);
    };

  describe.each(['revalidate', 'prefer'])('with the cache at %s', (cache) => {
    const ways = cache === 'prefer' ? ['request', 'setting', 'cookie'] : ['request', 'setting', 'cookie', 'middleware'];
    it.each(ways)('gets the language that its %s asks for, and reuses that', async (way) => {
      const name = way === 'cookie' ? 'cookie' : 'accept-language';
      const host = await site({
        '/set': (response, _, { url }) => void response.writeHead(200, { 'set-cookie': url.slice(5) }).end(),
        '/': dated((headers) => ({ date: OLD, body: headers[name], headers: { vary: name } })),
      });
      let headers;
      const { crawl } = project({
        ...reading,
        start() {
          const first = { callback: this.home, method: 'POST' };
          if (way === 'cookie') return [new Request(`${host.origin}/set?${headers[name]}`, first)];
          return [new Request(host.origin, way === 'request' ? { headers } : {})];
        },
        *home(page) {
          yield page.follow('/');
        },
        middleware: way === 'middleware' ? [(request, next) => next({ ...request, headers })] : [],
      });
      const results = [];
      for (const language of ['l=en', 'l=de', 'l=de']) {
        headers = { [name]: language };
        const result = await crawl({ cache, ...(way === 'setting' && { headers }) }, { args: { language } });
        results.push([...texts(result), result.summary.reused]);
      }
      expect(results).toEqual([
        ['l=en', 0],
        ['l=de', 0],
        ['l=de', 1],
      ]);
    });

    it("does not get another user's page", async () => {
      const { origin } = await site({ '/': dated(({ authorization }) => ({ date: OLD, body: authorization })) });
      let authorization;
      const { crawl } = project({ ...reading, start: () => [new Request(origin, { headers: { authorization } })] });
      for (authorization of ['alice', 'bob']) expect(texts(await crawl({ cache }))).toEqual([authorization]);
    });
  });

  it.each([true, false])(
    'gets the real page after a newer maintenance page (the 304 names a date: %s)',
    async (namesDate) => {
      let page = { date: NEW, body: 'Back soon' };
      const host = await site({ '*': dated(() => page, { namesDate }) });
      const { crawl } = project(
        { ...reading, startUrls: ['/a', '/b'].map((path) => host.origin + path) },
        { concurrency: 1 },
      );
      await crawl();
      page = { date: OLD, body: 'Real' };
      expect(texts(await crawl())).toEqual(['Real', 'Real']);
      // A host whose 304 proves nothing is asked by date only once.
      expect(host.log).toHaveLength(namesDate ? 6 : 5);
      expect((await crawl()).summary.reused).toBe(namesDate ? 2 : 0);
    },
  );

  it('asks by the tag alone where there is a date too, and never for a page marked no-store', async () => {
    let page = { date: NEW, body: 'Back soon', headers: { etag: '"m"' } };
    const host = await site({ '/': dated(() => page, { namesDate: false }) });
    const { crawl } = project({ ...reading, startUrls: [host.origin] });
    await crawl();
    page = { date: OLD, body: 'Real', headers: { etag: '"r"', 'cache-control': 'no-store' } };
    for (const _ of [1, 2]) expect(texts(await crawl())).toEqual(['Real']);
    expect(host.log.map(({ headers }) => headers['if-none-match'])).toEqual([undefined, '"m"', undefined]);
  });
});
