/** One crawl with sessions, logins that expire, proxies, clicks, captures and files, through the built command. */
import { hash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { range, sleep } from '../../support/crawling.js';
import { readItems, scratchFolder, spiderSource } from '../../support/harness.js';
import { forwardProxy, membersSite } from '../../support/members-site.js';
import { describeWithChromium } from '../../support/needs.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { sorted } from '../../support/spiders.js';
import { launch, until } from '../cluster/support.js';
import { scripted } from '../downloader/browser/support.js';
import { kept, listFiles } from './support.js';

const USERS = ['ann', 'bob'];
const ITEMS = 18;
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
  const site = await membersSite({
    lifetime: 15,
    routes: {
      '/shelf': forMembers(() => SHELF),
      '/api': (_, __, { url }) => JSON.stringify(range(6, (n) => n + Number(/\d+/.exec(url)[0]))),
      '/item': forMembers(({ user }, { url }) => `<h1>${user}</h1><img src="/photo${url.slice(5)}">`),
      '/photo': forMembers(({ user }, { url }) => `${url} of ${user}`),
      '/video.mp4': async (response) => {
        await new Promise((resolve) => response.write(VIDEO.subarray(0, 3_000_000), resolve));
        await Promise.resolve(events.onVideo());
        response.end(VIDEO.subarray(3_000_000));
      },
    },
  });
  const proxies = [await forwardProxy('one'), await forwardProxy('two')];
  const files = {
    'spiders/test.ts': spiderSource(`
      parallel = true;
      settings = { delayMs: 0, retryDelayMs: 1, proxy: ${JSON.stringify(proxies.map(({ url }) => url))} };
      start() {
        const render = { actions: [{ click: 'button', times: 20 }], capture: '/api' };
        return ${JSON.stringify(USERS)}.map((session) => new Request('${site.origin}/shelf', { session, render }));
      }
      isLoggedOut(page) { return page.css('#login').length > 0; }
      *login(page) { yield page.form().submit({ user: page.request.session, password: 'secret' }); }
      *parse(page) {
        for (const id of page.captured.flatMap((each) => each.json())) yield page.follow('/item?' + id, this.item, id);
      }
      *item(page, id) {
        const video = page.download(id === 9 ? '/video.mp4' : null);
        yield { id, user: page.get('h1::text'), photos: page.images().map((url) => page.download(url)), video };
      }`),
  };
  const expected = USERS.flatMap((user) =>
    range(ITEMS, (id) => ({
      id,
      user,
      photos: [kept(`${site.origin}/photo?${id}`, `/photo?${id} of ${user}`, 'html')],
      video: id === 9 ? kept(`${site.origin}/video.mp4`, VIDEO, 'mp4') : null,
    })),
  );
  return { site, events, files, expected: sorted(expected) };
}

function expectWholeFiles(folder) {
  for (const name of listFiles(folder))
    expect(hash('sha256', readFileSync(join(folder, 'files', name)))).toBe(name.split('.')[0]);
}

describeWithChromium('a crawl of a hard site', () => {
  it('gives each item once when it is killed ten times, and again in a reparse with nothing running', async () => {
    const { site, events, files, expected } = await hardSite();
    const folder = scratchFolder(files);
    const crawl = () => launch(folder, ['crawl', 'test', '-o', 'items.jsonl']);
    let run;
    events.onVideo = async () => {
      events.onVideo = () => {};
      await sleep(200);
      run.kill();
    };
    for (const requests of [3, 11, 6, 14, 9, 4, 13, 7, 10, 5]) {
      const last = site.log.length + requests;
      run = crawl();
      await until(() => site.log.length >= last || run.isOver);
      run.kill();
      expect(await run.ended).toMatchObject({ status: null });
      expectWholeFiles(folder);
    }
    // The kill in the middle of the video may be still to come.
    while ((await (run = crawl()).ended).status === null) expectWholeFiles(folder);
    expect(await run.ended).toMatchObject({ status: 0 });
    const items = readItems(folder, 'items.jsonl');
    expect(sorted(items)).toEqual(expected);
    expect(listFiles(folder)).toHaveLength(USERS.length * ITEMS + 1);
    expectWholeFiles(folder);
    expect(site.log.filter(({ headers }) => headers['x-proxy'] === undefined)).toEqual([]);

    site.stop();
    const flags = ['-O', 'again.jsonl', '-s', 'chromium=/none', '--workers', '2'];
    expect(await launch(folder, ['reparse', 'test', ...flags]).ended).toMatchObject({ status: 0 });
    expect(readItems(folder, 'again.jsonl')).toEqual(items);
  }, 300_000);

  describeWithRedis('on workers', () => {
    it("puts the files on the coordinator's disk, though a worker dies in the middle of one", async () => {
      const [{ site, events, files, expected }, redis] = await Promise.all([hardSite(), startRedis()]);
      const [folder, theirs, temporary] = [scratchFolder(files), scratchFolder(files), scratchFolder()];
      const cluster = ['--cluster', redis.url];
      const hire = () => launch(theirs, ['worker', 'test', ...cluster], { env: { TMPDIR: temporary } });
      let workers = [hire(), hire()];
      events.onVideo = () => {
        events.onVideo = () => {};
        for (const worker of workers) worker.kill();
        workers = [hire(), hire()];
      };
      const crawl = ['crawl', 'test', '-O', 'items.jsonl', '-s', 'timeoutMs=10000', ...cluster];
      expect(await launch(folder, crawl).ended).toMatchObject({ status: 0 });
      const items = readItems(folder, 'items.jsonl');
      expect(sorted(items)).toEqual(expected);
      expect(listFiles(folder)).toHaveLength(USERS.length * ITEMS + 1);
      expectWholeFiles(folder);
      expect([readdirSync(theirs), redis.keys('*:file:*')]).toEqual([['spiders'], []]);

      site.stop();
      expect(await launch(folder, ['reparse', 'test', '-O', 'again.jsonl', ...cluster]).ended).toMatchObject({
        status: 0,
      });
      expect(readItems(folder, 'again.jsonl')).toEqual(items);
    }, 300_000);
  });
});
