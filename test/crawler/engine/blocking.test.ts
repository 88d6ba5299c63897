import { expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { project, site, sleep } from '../../support/crawling.js';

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
