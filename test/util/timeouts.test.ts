import { expect, it } from 'vitest';
import { startTimeout } from '../../src/util/timeouts.js';
import { sleep } from '../support/crawling.js';

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

it('leaves out the time for which the event loop was blocked, and still ends', async () => {
  const events = [];
  const timedOut = new Promise((resolve) => startTimeout(400, () => resolve(events.push('timeout'))));
  block(600);
  await sleep(1);
  events.push('answer');
  await timedOut;
  expect(events).toEqual(['answer', 'timeout']);
});
