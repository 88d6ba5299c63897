/** Blocks and login pages, in a browser, on a worker and among real pages. */
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { findBlock } from '../../../src/crawler/spider/block-pages.js';
import { Request } from '../../../src/index.js';
import { project, site as plainSite, sleep } from '../../support/crawling.js';
import { readItems, scratchFolder, spiderSource } from '../../support/harness.js';
import { forwardProxy, membersSite } from '../../support/members-site.js';
import { describeWithChromium, describeWithShared, SHARED } from '../../support/needs.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { launch, launchWarm } from '../cluster/support.js';

const APP = `<button onclick="fetch('/name').then((r) => r.text()).then((h) => (document.body.innerHTML = h))">Go</button>`;

describeWithChromium('a rendered page', () => {
  it('is had in each session, through its proxy, when a login page has nothing to click', async () => {
    const routes = {
      '/app': (...given) => site.member(() => APP)(...given),
      '/name': (response, nth, request) => `<h1>${site.sessionOf(request)?.user}</h1>`,
      '/favicon.ico': '',
    };
    const [site, proxy] = [await membersSite({ refusal: 200, routes }), await forwardProxy('one')];
    const click = { click: 'button' };
    const actions = { north: [click], south: [{ waitFor: 'button' }, click] };
    const request = (session) =>
      new Request(`${site.origin}/app`, { session, render: { actions: actions[session], waitFor: 'h1' } });
    const { crawl } = project({
      start: () => ['north', 'south'].map(request),
      isLoggedOut: (page) => page.css('#login').length > 0,
      *login(page) {
        yield page.form().submit({ user: page.request.session, password: 'secret' });
      },
      *parse(page) {
        yield { user: page.get('h1::text') };
      },
    });
    // Neither waits for its timeout, which is longer than the test's.
    const { items } = await crawl({ proxy: proxy.url, perHost: 2, timeoutMs: 600_000 });
    expect(items.map(({ user }) => String(user)).toSorted()).toEqual(['north', 'south']);
    expect(site.hits('/name').map(({ headers }) => headers['x-proxy'])).toEqual(['one', 'one']);
  }, 120_000);
});

describeWithRedis('a worker', () => {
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
      expect(await launchWarm(folder, ['crawl', 'test', '--cluster', redis.url, '-O', 'a.jsonl']).ended).toMatchObject({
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
