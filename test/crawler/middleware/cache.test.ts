import { describe, expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { links, project, redirect, site, status } from '../../support/crawling.js';

const reading = {
  *parse(page) {
    yield { text: page.get('p::text'), status: page.status };
    yield* page.followAll(page.css('a'));
  },
};
const texts = ({ items }) => items.map(({ text }) => text);

describe('the cache', () => {
  it.each([
    ['etag', 'if-none-match', '"v1"'],
    ['last-modified', 'if-modified-since', 'Sun, 06 Nov 1994 08:49:37 GMT'],
  ])('asks by %s whether a page changed, and keeps it for the new run', async (validator, condition, value) => {
    const host = await site({
      '/': (response, nth, { headers }) => {
        if (nth < 4 && headers[condition] === value) return void response.writeHead(304, { [validator]: value }).end();
        response.setHeader(validator, value);
        return `<p>${nth}`;
      },
    });
    const { crawl, reparse } = project({ ...reading, startUrls: [host.origin] });
    await crawl();
    for (const run of [crawl, crawl, reparse]) expect((await run()).items).toEqual([{ text: '1', status: 200 }]);
    expect(texts(await crawl())).toEqual(['4']);
  });

  it('with prefer, needs no site and no delay for what it has', async () => {
    const host = await site({
      '/': `<p>home</p>${links('/old', '/gone')}`,
      '/old': redirect('/new'),
      '/new': '<p>new',
    });
    const { crawl } = project({ ...reading, startUrls: [host.origin] }, { robots: true });
    await crawl();
    host.stop();
    const result = await crawl({ cache: 'prefer', delayMs: 3_600_000 });
    expect([texts(result), result.summary.requests, result.summary.reused]).toEqual([['home', 'new'], 0, 4]);
  });

  it('with prefer, asks again for a page that failed, and sends a POST', async () => {
    const host = await site({
      '/': (response, nth) => (nth === 1 ? status(500)(response) : '<p>up'),
      '/post': (_, nth) => `<p>${nth}`,
    });
    const start = () => [new Request(host.origin), new Request(`${host.origin}/post`, { method: 'POST', body: 'x' })];
    const { crawl } = project({ ...reading, start }, { cache: 'prefer', retries: 0, concurrency: 1 });
    await crawl();
    expect(texts(await crawl())).toEqual(['up', '2']);
  });

  it('when off, keeps nothing', async () => {
    const host = await site({ '/': '<p>a' });
    const { crawl, reparse } = project({ ...reading, startUrls: [host.origin] });
    expect(texts(await crawl({ cache: 'off' }))).toEqual(['a']);
    expect(await reparse()).toMatchObject({ items: [], failures: [{ kind: 'missing' }], hasFailed: true });
  });
});

describe('middleware', () => {
  it('changes requests and responses from the outside in, and what it gives is what is kept', async () => {
    const host = await site({ '/': (_response, _nth, { headers }) => `<p>${String(headers['x-trail'])}` });
    const mark = (name) => async (request, next) => {
      const response = await next({ ...request, headers: { 'X-Trail': (request.headers['x-trail'] ?? '') + name } });
      return { ...response, body: Buffer.concat([response.body, Buffer.from(name)]) };
    };
    const { crawl, reparse } = project({ ...reading, startUrls: [host.origin], middleware: [mark('a'), mark('b')] });
    for (const run of [crawl, reparse]) expect(texts(await run())).toEqual(['abba']);
  });

  it.each([
    ['text/html; charset=windows-1252', ''],
    ['text/html', '<meta charset=shift_jis>'],
    ['text/html; charset=utf-16', ''],
    ['text/html; charset=utf-8', ''],
  ])('may give text, which is read back as it was under %s %s', async (type, meta) => {
    const { origin } = await site({});
    const answer = () => ({ status: 200, headers: { 'content-type': type }, body: `${meta}<p>café 日本` });
    const retext = async (request, next) => {
      const response = await next(request);
      return { ...response, body: String(response.body) };
    };
    const { crawl, reparse } = project({ ...reading, startUrls: [origin], middleware: [retext, answer] });
    for (const run of [crawl, reparse]) {
      const result = await run();
      expect([texts(result), result.summary.notices]).toEqual([['café 日本'], []]);
    }
  });

  it("waits for the host's turn each time that it calls next", async () => {
    const host = await site({ '/': (response, nth) => (nth === 1 ? status(401)(response) : '<p>in') });
    const again = async (request, next) => ((await next(request)).status === 401 ? next(request) : undefined);
    const since = performance.now();
    const result = await project({ ...reading, startUrls: [host.origin], middleware: [again] }).crawl({
      delayMs: 400,
      perHost: 1,
      concurrency: 1,
    });
    expect(texts(result)).toEqual(['in']);
    expect(host.log[1].at - since).toBeGreaterThanOrEqual(400);
  });

  it('may answer by itself, and loses only its page when it is at fault', async () => {
    const host = await site({});
    const answer = ({ url }) =>
      url.endsWith('/a') ? { status: 200, headers: { 'Content-Type': 'text/html' }, body: '<p>made' } : undefined;
    const result = await project({
      ...reading,
      startUrls: [`${host.origin}/a`, `${host.origin}/b`],
      middleware: [answer],
    }).crawl();
    expect([texts(result), host.log, result.hasFailed]).toEqual([['made'], [], true]);
    expect(result.failures).toMatchObject([
      { kind: 'callback', message: expect.stringContaining('must return a response') },
    ]);
  });
});
