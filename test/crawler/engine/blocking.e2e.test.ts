import { expect, it } from 'vitest';
import { links, project, site, sleep } from '../../support/crawling.js';

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

it("doesn't blame the page store for a callback that blocks for longer than the store may take", async () => {
  const { origin } = await site({ '/': links('/slow', '/other'), '*': '' });
  let asked;
  let [writes, blockers] = [0, 0];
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
      if (!page.url.endsWith('/') && blockers++ === 0) {
        await waiting;
        release(block(10_300));
      }
      yield { path: page.url };
      yield* page.followAll(page.css('a'));
    },
  };
  expect((await project(members, { pageStore: new SlowStore() }).crawl()).items).toHaveLength(3);
}, 60_000);
