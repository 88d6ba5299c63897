import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { crawlFrom, links, project, range, redirect, site, status } from '../../support/crawling.js';

const PAGE = `<p>whole</p>${'padding '.repeat(500)}`;
const raw = (bytes) => (response) => void response.socket.end(bytes);
const gzipped = gzipSync(PAGE);

const PASSING_FAULTS = {
  ...Object.fromEntries([408, 429, 500, 502, 503, 504, 522].map((code) => [`HTTP ${code}`, status(code)])),
  'a reset': (response) => void response.socket.resetAndDestroy(),
  'a close with no answer': raw(''),
  'a timeout': () => {},
  'a body short of its length': raw('HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n<p>part'),
  'a chunked body with no end': raw('HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n7\r\n<p>part\r\n'),
  'half a gzip stream': (response) =>
    void response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipped.subarray(0, -12)),
};
const settingsFor = (name) => (name === 'a timeout' ? { timeoutMs: 1500 } : {});

const reading = {
  *parse(page) {
    yield { text: page.get('p::text'), status: page.status };
  },
  *onError({ kind, status }, data) {
    yield { kind, status, data };
  },
};

describe.each(Object.entries(PASSING_FAULTS))('%s', (name, fault) => {
  it('is retried, and only the good page is used and kept', async () => {
    const host = await site({ '/': (response, nth) => (nth === 1 ? fault(response) : PAGE) });
    const { crawl, reparse } = project({ ...reading, startUrls: [host.origin] }, settingsFor(name));
    const expected = { items: [{ text: 'whole', status: 200 }], failures: [] };
    expect(await crawl()).toMatchObject({ ...expected, summary: { retries: 1 } });
    expect(await reparse()).toMatchObject(expected);
  });

  it('does not make a POST go twice', async () => {
    const host = await site({ '/': fault });
    const start = () => [new Request(host.origin, { form: { buy: 1 } })];
    const { failures } = await project({ start }).crawl(settingsFor(name));
    expect([host.log.length, failures[0].message]).toEqual([
      1,
      expect.stringContaining('unless it is marked idempotent'),
    ]);
  });
});

describe('giving up', () => {
  it('tells the error callback and the summary after the last try, and a reparse says the same', async () => {
    const host = await site({ '/ok': PAGE, '/500': status(500), '/reset': PASSING_FAULTS['a reset'] });
    const start = () =>
      ['ok', '500', 'reset', '404'].map((path) => new Request(`${host.origin}/${path}`, { data: path }));
    const { crawl, reparse } = project({ ...reading, start });
    const { items, summary, hasFailed } = await crawl({ retries: 2 });
    expect(['/500', '/reset', '/404'].map((url) => host.hits(url).length)).toEqual([3, 3, 1]);
    expect(new Set(items)).toEqual(
      new Set([
        { text: 'whole', status: 200 },
        { kind: 'status', status: 500, data: '500' },
        { kind: 'status', status: 404, data: '404' },
        { kind: 'download', data: 'reset' },
      ]),
    );
    expect([summary.failures.map(({ reason }) => reason).toSorted(), hasFailed]).toEqual([
      ['HTTP 404', 'HTTP 500', 'reset'],
      false,
    ]);
    expect(await reparse()).toMatchObject({ items, summary: { failures: summary.failures } });
  });

  it("prefers a request's own error callback, follows its requests, and fails if it throws", async () => {
    const host = await site({ '/mirror': PAGE });
    const { items, hasFailed, failures } = await project({
      ...reading,
      start() {
        return [
          new Request(`${host.origin}/a`, { onError: this.mirror }),
          new Request(`${host.origin}/b`, { onError: this.broken }),
        ];
      },
      mirror: () => [new Request(`${host.origin}/mirror`)],
      broken: () => Promise.reject(new Error('oops')),
    }).crawl();
    expect([items, hasFailed]).toEqual([[{ text: 'whole', status: 200 }], true]);
    expect(failures.find(({ kind }) => kind === 'callback').message).toMatch(/^oops\n.*broken.*\/b$/);
  });

  it('does not retry a body that is too large, and goes on', async () => {
    const host = await site({ '/': links('/big', '/next'), '/big': 'x'.repeat(5000), '/next': '' });
    expect(await crawlFrom(host.origin, { maxBytes: 1000 })).toMatchObject({
      paths: ['/', '/next'],
      failures: [{ reason: 'too-large' }],
    });
    expect(host.hits('/big')).toHaveLength(1);
  });

  it('gives a callback the statuses that its request or its spider asks for', async () => {
    const host = await site({ '/410': status(410), '/moved': redirect('/x') });
    const start = () => [
      new Request(`${host.origin}/404`),
      new Request(`${host.origin}/410`),
      new Request(`${host.origin}/moved`, { acceptStatuses: [302] }),
    ];
    const { items } = await project({ ...reading, start, acceptStatuses: [404] }).crawl({ concurrency: 1 });
    expect(items).toEqual([
      { text: null, status: 404 },
      { kind: 'status', status: 410 },
      { text: null, status: 302 },
    ]);
  });
});

it('takes a 206 for a page only if it is whole or a range was asked for', async () => {
  const part = (range) => status(206, { 'content-range': `bytes ${range}` });
  const host = await site({ '/whole': part('0-9/10'), '/tail': part('5-14/*'), '*': part('0-9/1000') });
  const start = () => [
    ...['/whole', '/tail', '/head'].map((path) => new Request(host.origin + path)),
    new Request(`${host.origin}/asked`, { headers: { range: 'bytes=0-9' } }),
  ];
  const { paths, failures } = await project({ start }).crawl({ retries: 1 });
  expect(paths.toSorted()).toEqual(['/asked', '/whole']);
  expect([failures.map(({ reason }) => reason), host.hits('/head').length]).toEqual([['cut-short', 'cut-short'], 2]);
});

describe('a POST', () => {
  it('is sent again, body and all, if it is marked idempotent', async () => {
    const host = await site({ '/': (response, nth) => (nth === 1 ? status(502)(response) : '') });
    await project({ start: () => [new Request(host.origin, { json: { q: 'é' }, idempotent: true })] }).crawl();
    expect(host.log).toMatchObject(
      range(2, () => ({ method: 'POST', body: '{"q":"é"}', headers: { 'content-type': 'application/json' } })),
    );
  });

  it('is tried again if it never left', async () => {
    const closed = await site({});
    closed.stop();
    const { failures } = await project({
      start: () => [new Request(closed.origin, { method: 'POST', body: 'x' })],
    }).crawl({
      retries: 2,
    });
    expect(failures).toMatchObject([{ reason: 'connect', message: expect.stringContaining('after 3 tries') }]);
  });

  it('is told from another by its body', async () => {
    const host = await site({ '/': '' });
    await project({
      start: () => ['a', 'b', Buffer.from('a')].map((body) => new Request(host.origin, { method: 'POST', body })),
    }).crawl();
    expect(host.log.map(({ body }) => String(body)).toSorted()).toEqual(['a', 'b']);
  });
});

describe('redirects', () => {
  it('carry a cookie that is set midway, back to the same URL too, and replay', async () => {
    const behind =
      (cookie, otherwise) =>
      (response, _, { headers }) =>
        headers.cookie?.includes(cookie) ? '' : otherwise(response);
    const host = await site({
      '/self': behind('a=1', redirect('/self', 302, { 'set-cookie': 'a=1' })),
      '/round': behind('b=2', redirect('/gate')),
      '/gate': redirect('/round', 302, { 'set-cookie': 'b=2' }),
    });
    const { crawl, reparse } = project({ startUrls: [`${host.origin}/self`, `${host.origin}/round`] });
    const { paths } = await crawl();
    expect(paths.toSorted()).toEqual(['/round', '/self']);
    expect((await reparse()).paths).toEqual(paths);
  });

  it('reach another spelling of the same URL', async () => {
    const host = await site({
      '/p': (response, _, { url }) => (url === '/p?a=1&b=2' ? '' : redirect('/p?a=1&b=2', 301)(response)),
    });
    expect((await crawlFrom(`${host.origin}/p?b=2&a=1`)).paths).toEqual(['/p']);
  });

  it('give one item where several lead to one page', async () => {
    const host = await site({ '/': links('/a', '/b', '/p'), '/p': '', '*': redirect('/p') });
    expect([(await crawlFrom(host.origin)).paths, host.hits('/p').length]).toEqual([['/', '/p'], 1]);
  });

  it('are given up in a loop or an endless chain', async () => {
    const host = await site({
      '/a': redirect('/b'),
      '/b': redirect('/a'),
      '*': (response, _, { url }) => redirect(`${url}x`)(response),
    });
    const { failures } = await crawlFrom([`${host.origin}/a`, `${host.origin}/x`]);
    expect(failures.map(({ reason }) => reason).toSorted()).toEqual(['redirect loop', 'too many redirects']);
    expect([host.hits('/a').length, host.log.length]).toEqual([4, 8 + 21]);
  });

  it.each([
    [301, 'GET', ''],
    [302, 'GET', ''],
    [303, 'GET', ''],
    [307, 'POST', 'a=1'],
    [308, 'POST', 'a=1'],
  ])('of status %i turn a POST into a %s', async (code, method, body) => {
    const host = await site({ '/': redirect('/to', code), '/to': '' });
    await project({ start: () => [new Request(host.origin, { form: { a: 1 } })] }).crawl();
    expect(host.log[1]).toMatchObject({ url: '/to', method, body });
    expect('content-type' in host.log[1].headers).toBe(method === 'POST');
  });

  it('take no credentials to another origin', async () => {
    const other = await site({ '/': '' });
    const host = await site({ '/': redirect('/same'), '/same': redirect(other.origin) });
    const secrets = { authorization: 'Bearer t', cookie: 'c=1', 'x-api-key': 'k' };
    await project({
      start: () => [new Request(host.origin, { headers: { ...secrets, 'Accept-Language': 'fr' } })],
    }).crawl();
    expect(host.log[1].headers).toMatchObject(secrets);
    expect(Object.keys(secrets).filter((name) => name in other.log[0].headers)).toEqual([]);
    expect(other.log[0].headers['accept-language']).toBe('fr');
  });

  it('after a login fetch a page anew that the run saw before it', async () => {
    const host = await site({
      '/': (_response, _nth, { headers }) =>
        headers.cookie ? '<p>in' : '<p>out</p><form method=post action=/login></form>',
      '/login': redirect('/', 303, { 'set-cookie': 's=1' }),
    });
    const { crawl, reparse } = project({
      startUrls: [host.origin],
      *parse(page) {
        yield { text: page.get('p::text') };
        if (page.css('form').length > 0) yield page.form().submit();
      },
    });
    for (const run of [crawl, reparse]) expect((await run()).items).toEqual([{ text: 'out' }, { text: 'in' }]);
  });

  it('include a prompt Refresh header', async () => {
    const refreshing = (refresh) => status(200, { refresh });
    const host = await site({
      '/now': refreshing('0;URL=to'),
      '/late': refreshing('9; url=/x'),
      '/self': refreshing('1'),
      '/to': '',
    });
    const { paths } = await crawlFrom(['/now', '/late', '/self'].map((path) => host.origin + path));
    expect(paths.toSorted()).toEqual(['/late', '/self', '/to']);
  });

  it('include a prompt meta refresh that leads elsewhere', async () => {
    const refresh = (content) => `<meta http-equiv="refresh" content="${content}">`;
    const pages = {
      '/now': refresh('5; url=/to'),
      '/late': refresh('6; url=/x'),
      '/self': refresh('0; url=/self'),
      '/noscript': `<noscript>${refresh('0; url=/x')}</noscript>`,
    };
    const host = await site({ ...pages, '/to': '' });
    const urls = Object.keys(pages).map((path) => host.origin + path);
    expect((await crawlFrom(urls)).paths.toSorted()).toEqual(['/late', '/noscript', '/self', '/to']);
    expect((await crawlFrom(urls[0], { metaRefresh: false })).paths).toEqual(['/now']);
  });
});
