/** One crawl with sessions, logins that expire, failing proxies, blocks, hooks, files and a browser. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { findBlock } from '../../../src/crawler/spider/block-pages.js';
import { links, range, site as plainSite, sleep } from '../../support/crawling.js';
import { readItems, scratchFolder, spiderSource } from '../../support/harness.js';
import { forwardProxy, membersSite } from '../../support/members-site.js';
import { describeWithChromium, describeWithShared, SHARED } from '../../support/needs.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { launch, until } from '../cluster/support.js';

const ITEMS = 10;
const SESSIONS = ['north', 'south'];
const SPIDER = spiderSource(`
  parallel = true;
  settings = { delayMs: 0, retryDelayMs: 5, perHost: 4 };
  *start() {
    for (const session of ${JSON.stringify(SESSIONS)}) yield new Request(this.args.url + '/list', { session });
  }
  isLoggedOut(page) { return page.css('#login').length > 0; }
  *login(page) { yield page.follow('/login', this.submit); }
  *submit(page) { yield page.form().submit({ user: page.request.session, password: 'secret' }); }
  onRequest(request) { return request.url.endsWith('/logout') ? null : request; }
  *parse(page) {
    yield* page.followAll([...page.css('a'), '/logout', '/shy', '/empty'], this.item);
    if (this.args.render) yield page.follow('/app', this.item).with({ render: { actions: [{ click: 'button' }], waitFor: 'h1' } });
  }
  *item(page) {
    const title = page.get('h1::text') ?? page.retry();
    yield { title, depth: page.depth, file: title.includes('/1 ') ? page.download('/file.txt') : undefined };
  }`);
const APP = `<button onclick="fetch('/name').then((r) => r.text()).then((h) => (document.body.innerHTML = h))">Go</button>`;

async function hardSite({ renders = false, refusal = 'redirect' } = {}) {
  const secondTime = (first) => (response, nth, request) =>
    nth === 1 ? first : site.member(({ user }) => `<h1>${request.url} for ${user}</h1>`)(response, nth, request);
  const site = await membersSite({
    refusal,
    items: ITEMS,
    delayMs: 5,
    routes: {
      '/robots.txt': 'User-agent: *\nAllow: /',
      '/shy': secondTime('<title>Just a moment...</title>Enable JavaScript'),
      '/empty': secondTime(links()),
      '/app': (...given) => site.member(() => APP)(...given),
      '/name': (response, nth, request) => `<h1>/app for ${site.sessionOf(request)?.user}</h1>`,
      '/favicon.ico': '',
      '/file.txt': (...given) =>
        site.member(({ user }, request, response) => (response.setHeader('content-type', 'text/plain'), user))(
          ...given,
        ),
    },
  });
  const proxies = await Promise.all(
    ['refuses', 'works', 502, 'works'].map((mode, at) => forwardProxy(`p${at}`, mode, 'ann:hunter2')),
  );
  const folder = scratchFolder({ 'spiders/test.ts': SPIDER });
  const args = ['-a', `url=${site.origin}`, ...(renders ? ['-a', 'render=1'] : [])];
  const crawl = (...flags) =>
    launch(folder, [
      'crawl',
      'test',
      ...args,
      '-s',
      `proxy=${proxies.map(({ url }) => url).join()}`,
      '-o',
      'a.jsonl',
      ...flags,
    ]);

  async function check({ status, output }) {
    expect({ status, output }).toMatchObject({ status: 0, output: expect.not.stringContaining('hunter2') });
    const items = readItems(folder, 'a.jsonl');
    const paths = [...range(ITEMS, (at) => `/item/${at}`), '/shy', '/empty', ...(renders ? ['/app'] : [])];
    const titles = SESSIONS.flatMap((user) => paths.map((path) => `${path} for ${user}`));
    expect(items.map(({ title }) => String(title)).toSorted()).toEqual(titles.toSorted());
    const files = items
      .filter(({ file }) => file)
      .map(({ title, file }) => [title, readFileSync(join(folder, file.path), 'utf8')]);
    expect(Object.fromEntries(files)).toEqual({ '/item/1 for north': 'north', '/item/1 for south': 'south' });
    expect(site.log.filter(({ url, headers }) => url === '/logout' || headers['x-proxy'] === undefined)).toEqual([]);
    site.stop();
    const reparsed = await launch(folder, ['reparse', 'test', '-O', 'b.jsonl']).ended;
    expect(reparsed).toMatchObject({ status: 0 });
    expect(readItems(folder, 'b.jsonl')).toEqual(items);
  }
  return { site, folder, crawl, check };
}

it('gives every item once, though killed ten times, in logins too', { timeout: 300_000 }, async () => {
  const { site, crawl, check } = await hardSite();
  let run;
  for (let kills = 0; kills < 10; kills++) {
    // Every other kill comes as a login form is being sent.
    let left = 1 + ((kills * 7) % 5);
    site.onForm = () => kills % 2 === 0 && --left === 0 && run.kill();
    const end = site.log.length + (kills % 2 === 0 ? 12 : left + 2);
    run = crawl();
    await until(() => run.isOver || site.log.length >= end);
    run.kill();
    await run.ended;
  }
  site.onForm = () => {};
  await check(await crawl().ended);
  expect(site.logins.length).toBeGreaterThan(4);
});

describeWithChromium('a hard site', () => {
  it(
    'is rendered in each session, through its proxy, when a login page has nothing to click',
    { timeout: 300_000 },
    async () => {
      const { site, crawl, check } = await hardSite({ renders: true, refusal: 200 });
      const inner = site.member;
      let isFirst = true;
      site.member = (answer) => (response, nth, request) =>
        request.url === '/app' && isFirst
          ? ((isFirst = false), site.form(response))
          : inner(answer)(response, nth, request);
      await check(await crawl('-s', 'timeoutMs=8000').ended);
      expect(site.hits('/name')).toHaveLength(2);
    },
  );
});

describeWithRedis('a hard site', () => {
  it('gives the same items on two workers', { timeout: 300_000 }, async () => {
    const [{ folder, crawl, check }, redis] = [await hardSite(), await startRedis()];
    const workers = range(2, () => launch(folder, ['worker', 'test', '--cluster', redis.url]));
    for (const worker of workers) await worker.says('Waiting for a coordinator');
    await check(await crawl('--cluster', redis.url).ended);
    expect(workers.map(({ output }) => output).join()).not.toContain('hunter2');
  });

  it(
    "keeps a block from a worker's callback, and obeys a request's own proxy and timeout",
    { timeout: 300_000 },
    async () => {
      const answers = ['<title>Just a moment...</title>Enable JavaScript', 'empty', 'good'];
      const [server, proxy, redis] = [
        await plainSite({ '/': (response, nth) => sleep(nth === 3 ? 1500 : 0).then(() => answers[nth - 1]) }),
        await forwardProxy('own'),
        await startRedis(),
      ];
      const folder = scratchFolder({
        'spiders/test.ts': spiderSource(`
        parallel = true;
        settings = { delayMs: 0, retryDelayMs: 5, robots: false, timeoutMs: 1000 };
        *start() { yield new Request('${server.origin}', { proxy: '${proxy.url}', timeoutMs: 60_000 }); }
        *parse(page) {
          console.log('saw ' + page.text());
          yield { text: page.text() === 'good' ? 'good' : page.retry() };
        }`),
      });
      const worker = launch(folder, ['worker', 'test', '--cluster', redis.url]);
      expect(await launch(folder, ['crawl', 'test', '--cluster', redis.url, '-O', 'a.jsonl']).ended).toMatchObject({
        status: 0,
      });
      await worker.says('saw good');
      expect(worker.output.match(/saw .*/g)).toEqual(['saw empty', 'saw good']);
      expect([readItems(folder, 'a.jsonl'), proxy.asked.length]).toEqual([[{ text: 'good' }], 3]);
    },
  );
});

describeWithShared('the default isBlocked', () => {
  it('flags none of the real pages', () => {
    const files = ['pages', 'content/pages'].flatMap((name) =>
      readdirSync(`${SHARED}data/${name}`).map((file) => `${SHARED}data/${name}/${file}`),
    );
    const read = (file) => (file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file));
    expect(files.length).toBeGreaterThan(900);
    expect(files.filter((file) => findBlock({ status: 200, body: read(file), header: () => undefined }))).toEqual([]);
  });
});
