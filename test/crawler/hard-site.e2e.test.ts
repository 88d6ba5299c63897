/** One crawl with sessions, logins that expire, failing proxies, blocks, hooks, clicks, captures and files. */
import { hash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { links, range, sleep } from '../support/crawling.js';
import { readItems, scratchFolder, spiderSource } from '../support/harness.js';
import { forwardProxy, membersSite } from '../support/members-site.js';
import { describeWithChromium } from '../support/needs.js';
import { describeWithRedis, startRedis } from '../support/redis.js';
import { sorted } from '../support/spiders.js';
import { launch, launchWarm } from './cluster/support.js';
import { scripted } from './downloader/browser/support.js';
import { kept, listFiles } from './files/support.js';

const USERS = ['ann', 'bob'];
const ITEMS = 18;
const PASSWORD = 'hunter2';
/** How many requests each run gets to make before it is killed. */
const KILLS = fc.sample(fc.noBias(fc.integer({ min: 2, max: 12 })), { seed: 17, numRuns: 10 });
const VIDEO = randomBytes(6_000_000).fill(0, 0, 16);
const SHELF = scripted(
  `let from = 0;
  document.querySelector('button').onclick = async ({ target }) => {
    say(await get('/api?from=' + from));
    if ((from += 6) === ${ITEMS}) target.remove();
  };`,
  '<button>More</button>',
);

async function hardSite() {
  const events = { onVideo: () => {} };
  const forMembers =
    (answer) =>
    (...asked) =>
      site.member(answer)(...asked);
  const item = forMembers(({ user }, { url }) => `<h1>${user}</h1><img src="/photo${url.slice(5)}">`);
  const badAnswers = new Map([
    ['/item?3', '<title>Just a moment...</title>Enable JavaScript'],
    ['/item?4', links()],
  ]);
  const site = await membersSite({
    lifetime: 15,
    routes: {
      '/robots.txt': 'User-agent: *\nAllow: /',
      '/': forMembers(() => links('/shelf', '/logout')),
      '/shelf': forMembers(() => SHELF),
      '/api': (_, __, { url }) => JSON.stringify(range(6, (n) => n + Number(/\d+/.exec(url)[0]))),
      '/item': (response, nth, request) => {
        const bad = badAnswers.get(request.url);
        return badAnswers.delete(request.url) ? bad : item(response, nth, request);
      },
      '/photo': forMembers(({ user }, { url }) => `${url} of ${user}`),
      '/video.mp4': async (response) => {
        await new Promise((resolve) => response.write(VIDEO.subarray(0, 3_000_000), resolve));
        await Promise.resolve(events.onVideo());
        response.end(VIDEO.subarray(3_000_000));
      },
    },
  });
  const proxies = await Promise.all(
    ['refuses', 'works', 502, 'works'].map((mode, at) => forwardProxy(`p${at}`, mode, `ann:${PASSWORD}`)),
  );
  const files = {
    'spiders/test.ts': spiderSource(`
      parallel = true;
      settings = { delayMs: 0, retryDelayMs: 1, proxy: ${JSON.stringify(proxies.map(({ url }) => url))} };
      start() { return ${JSON.stringify(USERS)}.map((session) => new Request('${site.origin}/', { session })); }
      isLoggedOut(page) { return page.css('#login').length > 0; }
      *login(page) { yield page.follow('/login', this.submit); }
      *submit(page) { yield page.form().submit({ user: page.request.session, password: 'secret' }); }
      onRequest(request) { return request.url.endsWith('/logout') ? null : request; }
      *parse(page) {
        const render = { actions: [{ click: 'button', times: 20 }], capture: '/api' };
        for (const request of page.followAll(page.css('a'), this.shelf)) yield request.with({ render });
      }
      *shelf(page) {
        for (const id of page.captured.flatMap((each) => each.json())) yield page.follow('/item?' + id, this.item, id);
      }
      *item(page, id) {
        const user = page.get('h1::text') ?? page.retry();
        const video = page.download(id === 9 ? '/video.mp4' : null);
        yield { id, user, depth: page.depth, photos: page.images().map((url) => page.download(url)), video };
      }`),
  };
  const expected = USERS.flatMap((user) =>
    range(ITEMS, (id) => ({
      id,
      user,
      depth: 2,
      photos: [kept(`${site.origin}/photo?${id}`, `/photo?${id} of ${user}`, 'html')],
      video: id === 9 ? kept(`${site.origin}/video.mp4`, VIDEO, 'mp4') : null,
    })),
  );
  const folder = scratchFolder(files);

  async function check({ status, output }, reparseFlags) {
    expect({ status, output }).toMatchObject({ status: 0, output: expect.not.stringContaining(PASSWORD) });
    const items = readItems(folder, 'items.jsonl');
    expect(sorted(items)).toEqual(sorted(expected));
    expect(listFiles(folder)).toHaveLength(USERS.length * ITEMS + 1);
    expectWholeFiles(folder);
    expect(site.logins.length).toBeGreaterThan(4);
    expect(site.log.filter(({ url, headers }) => url === '/logout' || headers['x-proxy'] === undefined)).toEqual([]);
    site.stop();
    const reparse = ['reparse', 'test', '-O', 'again.jsonl', '-s', 'chromium=/none', ...reparseFlags];
    expect(await launchWarm(folder, reparse).ended).toMatchObject({ status: 0 });
    expect(readItems(folder, 'again.jsonl')).toEqual(items);
  }
  return { site, events, files, folder, check };
}

function expectWholeFiles(folder) {
  for (const name of listFiles(folder))
    expect(hash('sha256', readFileSync(join(folder, 'files', name)))).toBe(name.split('.')[0]);
}

describeWithChromium('a crawl of a hard site', () => {
  it('gives each item once when it is killed ten times, and again in a reparse with nothing running', async () => {
    const { site, events, folder, check } = await hardSite();
    const crawl = () => launch(folder, ['crawl', 'test', '-o', 'items.jsonl']);
    let run;
    events.onVideo = async () => {
      events.onVideo = () => {};
      await sleep(200);
      run.kill();
    };
    for (const [nth, requests] of KILLS.entries()) {
      // Every third kill may come earlier, as a login form is being sent.
      site.onForm = () => nth % 3 === 0 && run.kill();
      const last = site.log.length + requests;
      run = crawl();
      while (site.log.length < last && !run.isOver) await sleep(1);
      run.kill();
      expect(await run.ended).toEqual({ status: null, output: expect.any(String) });
      expectWholeFiles(folder);
    }
    site.onForm = () => {};
    // The kill in the middle of the video may be still to come.
    while ((await (run = crawl()).ended).status === null) expectWholeFiles(folder);
    await check(await run.ended, ['--workers', '2']);
  }, 300_000);

  describeWithRedis('on workers', () => {
    it("gives the same items, with files on the coordinator's disk, though workers die in the middle of one", async () => {
      const [{ events, files, folder, check }, redis] = await Promise.all([hardSite(), startRedis()]);
      const [theirs, temporary] = [scratchFolder(files), scratchFolder()];
      const cluster = ['--cluster', redis.url];
      const hire = () => launch(theirs, ['worker', 'test', ...cluster], { env: { TMPDIR: temporary } });
      const workers = [hire(), hire()];
      events.onVideo = () => {
        events.onVideo = () => {};
        for (const worker of workers) worker.kill();
        workers.push(hire(), hire());
      };
      const crawl = ['crawl', 'test', '-O', 'items.jsonl', '-s', 'timeoutMs=10000', ...cluster];
      const ended = await launchWarm(folder, crawl).ended;
      expect([readdirSync(theirs), redis.keys('*:file:*')]).toEqual([['spiders'], []]);
      await check(ended, cluster);
      expect(workers.map(({ output }) => output).join()).not.toContain(PASSWORD);
    }, 300_000);
  });
});
