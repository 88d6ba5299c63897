import { describe, expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { SYSTEM_CLOCK } from '../../../src/util/clock.js';
import { crawlFrom, links, project, range, redirect, site, sleep, status } from '../../support/crawling.js';

/**
 * A busy machine may see a request late, which shortens the gap after it. No delay can make a request arrive before
 * the sum of the gaps, counted from before the first was sent.
 */
function expectPaced(log, since, gapMs) {
  expect(log.length).toBeGreaterThan(1);
  for (const [index, { at }] of log.entries()) expect(at - since).toBeGreaterThanOrEqual(index * gapMs);
}

describe('the gate', () => {
  it('keeps the delay across robots.txt, redirects and retries', async () => {
    const host = await site({
      '/': links('/a', '/b'),
      '/a': redirect('/c'),
      '/b': (res, nth) => (nth < 2 ? status(500)(res) : ''),
      '/c': '',
    });
    const since = performance.now();
    await crawlFrom(host.origin, { delayMs: 150, robots: true });
    expect(host.log).toHaveLength(6);
    expectPaced(host.log, since, 150);
  });

  it('keeps the delay across a resume', async () => {
    const host = await site({ '/': links('/a'), '/a': '' });
    const { crawl } = project({ startUrls: [host.origin] }, { delayMs: 700 });
    const since = performance.now();
    await crawl({ maxPages: 1 });
    await crawl();
    expectPaced(host.log, since, 700);
  });

  it('has as many requests at a host as perHost, and no more, when others redirect to it', async () => {
    const waiting = [];
    const target = await site({
      '*': (res) => {
        if (waiting.push(res) === 3) setTimeout(() => waiting.splice(0).forEach((each) => each.end()), 30);
      },
    });
    const sources = await Promise.all(
      range(4, (n) => site({ '*': (res, _, req) => redirect(`${target.origin}${req.url}/${n}`)(res) })),
    );
    const { items } = await crawlFrom(
      sources.flatMap(({ origin }) => range(3, (n) => `${origin}/${n}`)),
      { perHost: 3 },
    );
    expect([items.length, target.load.most]).toEqual([12, 3]);
  });

  it.each([429, 503])(
    'waits for the Retry-After of a %i before asking the host again, while other hosts go on',
    async (code) => {
      const busy = await site({
        '*': (res) => (busy.log.length === 1 ? status(code, { 'retry-after': '1' })(res) : ''),
      });
      const other = await site({ '*': '' });
      const urls = [busy, other].flatMap(({ origin }) => range(3, (n) => `${origin}/${n}`));
      const { items } = await crawlFrom(urls, { perHost: 1, concurrency: 1 });
      expect(items).toHaveLength(6);
      expect(busy.log[1].at - busy.log[0].at).toBeGreaterThanOrEqual(1000);
      expect(other.log.at(-1).at).toBeLessThan(busy.log[1].at);
    },
  );

  it('caps Retry-After, and says so', async () => {
    const host = await site({ '/': (res, nth) => (nth === 1 ? status(429, { 'retry-after': '86400' })(res) : '') });
    const { paths, notes } = await crawlFrom(host.origin, { maxRetryAfterMs: 50 });
    expect([paths, notes]).toEqual([['/'], [expect.stringContaining('86400 s, which is more than maxRetryAfterMs')]]);
  });

  it('remembers a pause across a resume', async () => {
    const stop = new AbortController();
    const host = await site({
      '/': (res, nth) => (nth > 1 ? '' : (stop.abort(), status(503, { 'retry-after': '1' })(res))),
    });
    const { crawl } = project({ startUrls: [host.origin] });
    expect(await crawl({}, { signal: stop.signal })).toMatchObject({ stoppedBy: 'interrupted', queued: 1 });
    expect((await crawl()).paths).toEqual(['/']);
    expect(host.log[1].at - host.log[0].at).toBeGreaterThanOrEqual(1000);
  });

  it('finishes one host while another does not answer', async () => {
    let resolve;
    const othersDone = new Promise((settle) => (resolve = settle));
    const stuck = await site({ '*': () => othersDone.then(() => '') });
    const quick = await site({ '*': () => (quick.log.length === 20 && resolve(), '') });
    const urls = [stuck, quick].flatMap(({ origin }) => range(20, (n) => `${origin}/${n}`));
    const { items, failures } = await crawlFrom(urls, { concurrency: 4, perHost: 4 });
    expect([items.length, failures]).toEqual([40, []]);
  });
});

describe('robots.txt', () => {
  const robots = { robots: true };

  it('is fetched once and first, and blocks links and redirects', async () => {
    const host = await site({
      '/robots.txt': 'User-agent: weir\nDisallow: /no',
      '/': links('/no/1', '/go', '/yes'),
      '/go': redirect('/no/2'),
      '/yes': '',
    });
    const { paths, summary, hasFailed } = await crawlFrom([host.origin, `${host.origin}/yes`], robots);
    expect([paths.toSorted(), hasFailed]).toEqual([['/', '/yes'], false]);
    expect([host.urls()[0], host.urls().toSorted()]).toEqual(['/robots.txt', ['/', '/go', '/robots.txt', '/yes']]);
    expect(summary.failures).toMatchObject([{ kind: 'robots', count: 2 }]);
    expect(host.log[0].headers['user-agent']).toMatch(/weir/);
  });

  it('goes by the User-Agent that is set', async () => {
    const host = await site({ '/robots.txt': 'User-agent: acme\nDisallow: /', '/': '' });
    expect(await crawlFrom(host.origin, { ...robots, userAgent: 'acme/2.0' })).toMatchObject({
      paths: [],
      hasFailed: true,
    });
  });

  it.each([401, 403, 404, 429])('allows everything when it answers %i', async (code) => {
    const host = await site({ '/robots.txt': status(code), '/': '' });
    expect((await crawlFrom(host.origin, robots)).paths).toEqual(['/']);
  });

  it('holds the host while it fails, and obeys it once it comes', async () => {
    const answers = [status(503), (res) => void res.destroy(), () => 'User-agent: *\nDisallow: /no'];
    const host = await site({ '/robots.txt': (res, nth) => answers[nth - 1](res), '/': links('/no') });
    await crawlFrom(host.origin, robots);
    expect(host.urls()).toEqual(['/robots.txt', '/robots.txt', '/robots.txt', '/']);
  });

  it('gives the host up after the retries, reports it, and crawls the others', async () => {
    const [broken, sound] = await Promise.all([site({ '/robots.txt': status(500), '*': '' }), site({ '/': '' })]);
    const { paths, failures } = await crawlFrom([`${broken.origin}/a`, `${broken.origin}/b`, sound.origin], {
      ...robots,
      retries: 2,
    });
    expect([paths, broken.urls()]).toEqual([['/'], range(3, () => '/robots.txt')]);
    expect(failures).toMatchObject(range(2, () => ({ reason: 'robots.txt unreachable: HTTP 500' })));
  });

  it('follows redirects to another host, and takes a loop for no file', async () => {
    const other = await site({ '/rules': 'User-agent: *\nDisallow: /' });
    const moved = await site({ '/robots.txt': redirect('/r'), '/r': redirect(`${other.origin}/rules`), '*': '' });
    const looping = await site({ '/robots.txt': redirect('/robots.txt'), '*': '' });
    expect((await crawlFrom([`${moved.origin}/moved`, `${looping.origin}/looping`], robots)).paths).toEqual([
      '/looping',
    ]);
  });

  it('reads the first 500 KiB of a longer one', async () => {
    const padding = (kib) => `# ${'x'.repeat(1021)}\n`.repeat(kib);
    const file = `User-agent: *\n${padding(490)}Disallow: /a\n${padding(3000)}Disallow: /b\n`;
    const host = await site({ '/robots.txt': file, '*': '' });
    expect((await crawlFrom([`${host.origin}/a`, `${host.origin}/b`], { ...robots, maxBytes: 1000 })).paths).toEqual([
      '/b',
    ]);
  });

  it('obeys Crawl-delay from the first page on, also after a resume', async () => {
    const host = await site({ '/robots.txt': 'User-agent: *\nCrawl-delay: 0.3', '*': '' });
    const { crawl } = project({ startUrls: range(4, (n) => `${host.origin}/${n}`) }, { ...robots, perHost: 4 });
    const since = performance.now();
    await crawl({ maxPages: 2 });
    await crawl();
    expect(host.log).toHaveLength(5);
    expectPaced(host.log, since, 300);
  });

  it.each([
    ['a new copy', () => 'User-agent: *\nDisallow: /b', ['/', '/a']],
    ['the old copy if there is no other', status(500), ['/', '/b']],
  ])('after a day uses %s', async (_, later, paths) => {
    let skipped = 0;
    const clock = { ...SYSTEM_CLOCK, now: () => SYSTEM_CLOCK.now() + skipped };
    const host = await site({
      '/robots.txt': (res, nth) => (nth === 1 ? 'User-agent: *\nDisallow: /a' : later(res)),
      '/': () => ((skipped = 25 * 3_600_000), links('/a', '/b')),
      '*': '',
    });
    expect((await project({ startUrls: [host.origin] }).crawl({ ...robots, retries: 0 }, { clock })).paths).toEqual(
      paths,
    );
  });
});

describe('what is crawled', () => {
  const chain = () => site({ '*': (_res, _nth, { url }) => links(`/${Number(url.slice(1)) + 1}`) });
  const tree = () => site({ '*': (_res, _nth, { url }) => links(...range(5, (n) => `${url}${n}`)) });

  it('goes by priority, then by arrival', async () => {
    const host = await site({ '*': '' });
    const requests = [0, -1, 5, 0, 2].map((priority, n) => new Request(`${host.origin}/${n}`, { priority }));
    await project({ start: () => requests }).crawl({ concurrency: 1 });
    expect(host.urls()).toEqual(['/2', '/4', '/0', '/3', '/1']);
  });

  it('stops at maxDepth, in a reparse too', async () => {
    const { crawl, reparse } = project({ startUrls: [`${(await chain()).origin}/0`] });
    const expected = { paths: ['/0', '/1', '/2'], failures: [], summary: { tooDeep: 1 } };
    expect(await crawl({ maxDepth: 2 })).toMatchObject(expected);
    expect(await reparse()).toMatchObject(expected);
  });

  it('stays inside allowedDomains, through redirects too', async () => {
    const outside = await site({ '*': '' });
    const inside = await site({
      '/': links(outside.origin, '/out', '/in'),
      '/out': redirect(`${outside.origin}/x`),
      '/in': '',
    });
    const { paths, summary } = await project({
      startUrls: [inside.origin],
      allowedDomains: [new URL(inside.origin).host],
    }).crawl();
    expect([paths, outside.log]).toEqual([['/', '/in'], []]);
    expect(summary).toMatchObject({ offsite: 1, failures: [{ kind: 'blocked', count: 1 }] });
  });

  it('does not let a page lead to a loopback host that the user did not name', async () => {
    const hidden = await site({ '*': '' });
    const url = hidden.origin.replace('127.0.0.1', 'localhost');
    const host = await site({
      '/': links(url, '/go', '/file'),
      '/go': redirect(`${url}/x`),
      '/file': redirect('file:///nothing'),
    });
    for (const robots of [true, false]) {
      const { failures } = await crawlFrom(host.origin, { robots });
      expect([failures.map(({ kind }) => kind), hidden.log]).toEqual([['blocked', 'blocked', 'blocked'], []]);
    }
  });

  it('fetches one spelling of a URL, and sends it as it was written', async () => {
    const host = await site({
      '/': links('/p?b=%7e&a=1+2#x', '/p?a=1%202&b=~', '/p?q=%E9', '/p?q=%E8', '/#top'),
      '/p': '',
    });
    await crawlFrom(host.origin, { concurrency: 1 });
    expect(host.urls()).toEqual(['/', '/p?b=%7e&a=1+2', '/p?q=%E9', '/p?q=%E8']);
  });

  it('fetches a URL once for two callbacks, and again on request', async () => {
    const host = await site({ '*': (_, nth) => `<p>${nth}` });
    const { crawl, reparse } = project({
      start() {
        return [this.a, this.b, this.a].map((callback) => new Request(host.origin, { callback }));
      },
      *a(page) {
        yield { a: page.get('p::text') };
        if (page.get('p::text') < 3) yield page.follow('/', this.a).with({ refetch: true });
      },
      *b(page) {
        yield { b: page.get('p::text') };
      },
    });
    const { items } = await crawl();
    expect(items.map((item) => JSON.stringify(item)).toSorted()).toEqual([
      '{"a":"1"}',
      '{"a":"2"}',
      '{"a":"3"}',
      '{"b":"1"}',
    ]);
    expect((await reparse()).items).toEqual(items);
  });

  it('sends no more than maxPages, and goes on for as many again', async () => {
    const host = await tree();
    const { crawl } = project({ startUrls: [host.origin] }, { maxPages: 7, perHost: 8 });
    expect(await crawl()).toMatchObject({ stoppedBy: 'maxPages', hasFailed: false, summary: { pages: 7 } });
    expect(new Set((await crawl()).paths).size).toBe(14);
    expect(host.log).toHaveLength(14);
  });

  it('stops at maxItems exactly, however many pages are in flight', async () => {
    expect((await crawlFrom((await tree()).origin, { maxItems: 9, perHost: 8 })).items).toHaveLength(9);
  });

  it('stops at maxTimeMs, without waiting out a delay', async () => {
    const result = await crawlFrom(`${(await chain()).origin}/0`, { maxTimeMs: 200, delayMs: 3_600_000 });
    expect(result).toMatchObject({ stoppedBy: 'maxTimeMs', hasFailed: false });
  });

  it('stops and fails at maxErrors', async () => {
    const host = await site({ '/': links(...range(20, (n) => `/${n}`)) });
    const result = await crawlFrom(host.origin, { maxErrors: 3, concurrency: 1 });
    expect(result).toMatchObject({ stoppedBy: 'maxErrors', hasFailed: true, queued: 17 });
  });

  it('reads an endless stream of start URLs only as far as it needs', async () => {
    const host = await site({ '*': '' });
    let read = 0;
    function* startUrls() {
      for (;;) yield `${host.origin}/${read++}`;
    }
    expect((await project({ startUrls: startUrls() }).crawl({ maxPages: 20, concurrency: 2 })).items).toHaveLength(20);
    expect(read).toBeLessThan(50_000);
  });

  it('crawls what a stalled stream has given', async () => {
    const host = await site({ '*': '' });
    async function* startUrls() {
      yield `\ufeff${host.origin}/1\r`;
      while (host.log.length === 0) await sleep(5);
      yield* ['', `${host.origin}/2`];
    }
    expect((await project({ startUrls: startUrls() }).crawl()).paths).toEqual(['/1', '/2']);
  });
});
