import { expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { links, project, range, redirect, site, status } from '../../support/crawling.js';
import { parseLines } from '../../support/harness.js';
import { editableSpider } from '../../support/reparsing.js';

const fetching = { fetchMissing: true };

function following(origin, selector) {
  const members = {
    startUrls: [origin],
    selector,
    *parse(page) {
      yield { path: new URL(page.url).pathname };
      yield* page.followAll(page.css(this.selector));
    },
  };
  return { members, ...project(members) };
}

it('counts and lists every request that is not in the cache, and fetches just those on threads', async () => {
  const paths = range(30, (n) => `/new${n}`);
  const host = await site({ '/': `<p>${links('/old')}</p>${links(...paths)}`, '*': '' });
  const members = (selector) =>
    `parallel = true; *parse(page) { yield { url: page.url }; yield* page.followAll(page.css('${selector}')); }`;
  const { crawl, reparse, edit, run } = editableSpider(host.origin, members('p a'));
  await crawl();
  edit(members('a'));
  const urls = paths.map((path) => host.origin + path);

  const { stdout, stderr, status: exit } = await reparse('--json');
  expect(exit).toBe(1);
  expect(stderr).toContain('30 requests not in the cache: weir runs --missing 2 lists them');
  expect(JSON.parse(stdout).missing).toEqual(urls.map((url) => ({ url, callback: 'parse', from: `${host.origin}/` })));
  expect((await run('runs', '--missing', '2')).stdout).toBe(`${urls.join('\n')}\n`);
  expect(host.urls()).toEqual(['/', '/old']);

  const fetched = await reparse('--fetch-missing', '-O', '-');
  expect(parseLines(fetched.stdout)).toHaveLength(32);
  expect(host.urls().slice(2).sort()).toEqual(paths.toSorted((a, b) => (a < b ? -1 : 1)));
  host.stop();
  expect((await reparse('-O', '-')).stdout).toBe(fetched.stdout);
  for (const report of [fetched.stderr, (await run('diff', '1', '4')).stdout])
    expect(report).not.toContain('the site is not the cause');
  expect((await run('diff', '1', '4')).stdout).toContain('the pages that --fetch-missing downloaded');
});

it("fetches with the crawl's cookies, by robots.txt, at the host's pace, through redirects and retries", async () => {
  const host = await site({
    '/robots.txt': 'User-agent: *\nDisallow: /private',
    '/': (response) => response.setHeader('set-cookie', 'id=7') && links('/a', '/moved', '/private', '/flaky'),
    '/moved': redirect('/b'),
    '/flaky': (response, nth) => (nth === 1 ? status(500)(response) : ''),
    '*': '',
  });
  const { members, crawl, reparse } = following(host.origin, 'nothing');
  await crawl();
  members.selector = 'a';
  const { paths, failures } = await reparse({ robots: true, delayMs: 60 }, fetching);
  expect(paths).toEqual(['/', '/a', '/flaky', '/b']);
  expect(failures).toMatchObject([{ kind: 'robots', url: `${host.origin}/private` }]);
  expect(host.urls().sort()).toEqual(['/', '/a', '/b', '/flaky', '/flaky', '/moved', '/robots.txt']);
  expect(host.hits('/a')[0].headers.cookie).toBe('id=7');
  // Five gaps, less one for the jitter of arrivals.
  expect(host.log.at(-1).at - host.log[1].at).toBeGreaterThan(4 * 60);
  expect((await reparse()).paths).toEqual(paths);
});

it('fetches what the crawl failed on or never reached, but sends no POST again', async () => {
  const host = await site({
    '/': '',
    '/down': (response, nth) => (nth === 1 ? status(500)(response) : ''),
    '/order': status(500),
    '/gone': status(404),
    '/last': '',
  });
  const request = (path, options) => new Request(host.origin + path, options);
  const start = () => [
    request('/order', { body: 'x' }),
    ...['/down', '/gone', '/', '/last'].map((path) => request(path)),
  ];
  const { crawl, reparse } = project({ start }, { retries: 0, concurrency: 1 });
  await crawl({ maxPages: 1 });
  expect((await reparse({}, fetching)).paths).toEqual(['/down', '/', '/last']);
  expect((await reparse({}, fetching)).paths).toEqual(['/down', '/', '/last']);
  expect(host.urls().sort()).toEqual(['/', '/down', '/down', '/gone', '/last', '/order']);
});

it('replays the crawl that is chosen, and refuses a run that there is not', async () => {
  const host = await site({ '/': (_response, nth) => links(`/${nth}`), '*': '' });
  const { crawl, reparse } = following(host.origin, 'a');
  await crawl();
  await crawl();
  expect((await reparse()).paths).toEqual(['/', '/2']);
  expect((await reparse({}, { run: 1 })).paths).toEqual(['/', '/1']);
  expect((await reparse({}, { run: 4 })).paths).toEqual(['/', '/1']);
  await expect(reparse({}, { run: 99 })).rejects.toThrow('There is no run 99');
});

it("runs a callback on every stored page, a POST's answer too", async () => {
  const host = await site({ '/gone': status(404), '*': (_response, _nth, { method }) => `<h1>${method}` });
  const start = () =>
    [{}, { body: 'x' }].map((options) => new Request(host.origin, options)).concat(new Request(`${host.origin}/gone`));
  const { crawl, reparse } = project(
    { start, heading: (page) => [{ text: page.get('h1::text') }] },
    { concurrency: 1 },
  );
  await crawl();
  expect((await reparse({}, { everyPage: 'heading' })).items).toEqual([{ text: 'GET' }, { text: 'POST' }]);
  await expect(reparse({}, { everyPage: 'nothing' })).rejects.toThrow('has none called "nothing"');
});

it('keeps the old file, and blames the cache, when a login is re-parsed with another password', async () => {
  const host = await site({ '*': '' });
  const { crawl, reparse, read } = editableSpider(
    host.origin,
    `*parse(page) { yield new Request(page.url, { body: this.args.password, callback: this.account }); }
    *account() { yield { id: 1 }; }`,
  );
  await crawl('-a', 'password=one', '-O', 'items.jsonl');
  const { stderr } = await reparse('-a', 'password=two', '-O', 'items.jsonl');
  expect(read('items.jsonl')).toBe('{"id":1}\n');
  expect(stderr).toContain('items.jsonl is left as it was');
  expect(stderr).toContain("its body may differ from the crawl's");
  expect(stderr).toContain('0 gone, 0 changed, 0 unchanged, 1 not fetched.');
});

it('does not send a POST again that was under way when a reparse was stopped', async () => {
  const stop = new AbortController();
  const { origin, hits } = await site({ '/': '', '/order': (_, nth) => (nth === 1 ? stop.abort() : '') });
  const members = { startUrls: [origin], checks: false };
  const shop = project(members);
  await shop.crawl();
  members.parse = () => [new Request(`${origin}/order`, { method: 'POST' })];
  expect((await shop.reparse({}, { ...fetching, signal: stop.signal })).stoppedBy).toBe('interrupted');
  const { failures } = await shop.reparse({}, fetching);
  expect(hits('/order')).toHaveLength(1);
  expect(failures).toMatchObject([{ kind: 'uncertain' }]);
});
