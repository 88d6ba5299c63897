import { expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { links, project, site, sleep } from '../../support/crawling.js';

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

it("doesn't time out a request because a callback blocked the event loop meanwhile", async () => {
  let onPosted, onUnblocked;
  const posted = new Promise((resolve) => (onPosted = resolve));
  const unblocked = new Promise((resolve) => (onUnblocked = resolve));
  const { origin } = await site({
    '/slow': () => posted.then(() => ''),
    '/post': () => (onPosted(), unblocked.then(() => sleep(1)).then(() => '')),
  });
  const { paths, failures } = await project({
    start: () => [new Request(`${origin}/slow`), new Request(`${origin}/post`, { method: 'POST' })],
    *parse(page) {
      if (page.url.endsWith('slow')) onUnblocked(block(2200));
      yield { path: new URL(page.url).pathname };
    },
  }).crawl({ timeoutMs: 2000, retries: 0 });
  expect([paths, failures]).toEqual([['/slow', '/post'], []]);
});

it("doesn't blame the page store for a callback that blocks for longer than the store may take", async () => {
  const { origin } = await site({ '/': links('/slow', '/other'), '*': '' });
  let asked;
  let writes = 0;
  const waiting = new Promise((resolve) => (asked = resolve));
  let release;
  const released = new Promise((resolve) => (release = resolve));
  // The answer to the write of the last page is due just after the block.
  class SlowStore extends Map {
    async set(key, value) {
      if (key.includes('page:') && ++writes === 3) await (asked(), released.then(() => sleep(1)));
      return super.set(key, value);
    }
  }
  const members = {
    startUrls: [`${origin}/`],
    async *parse(page) {
      if (!page.url.endsWith('/') && release !== undefined) {
        await waiting;
        release = void release(block(10_300));
      }
      yield { path: page.url };
      yield* page.followAll(page.css('a'));
    },
  };
  expect((await project(members, { pageStore: new SlowStore() }).crawl()).items).toHaveLength(3);
}, 60_000);
