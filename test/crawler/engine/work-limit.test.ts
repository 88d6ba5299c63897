import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { WorkLimit } from '../../../src/crawler/engine/work-limit.js';

function fill(work) {
  while (work.findRoom()) work.begin();
  return work.underWay;
}

it('keeps to its limit as that falls, and closes once the last request has ended', async () => {
  const work = new WorkLimit(4, () => {});
  expect(fill(work)).toBe(4);
  work.end();
  expect(fill(work)).toBe(4);

  work.end();
  work.lowerTo(2);
  for (const underWay of [3, 2, 2]) {
    expect(fill(work)).toBe(underWay);
    await setImmediate();
    expect(fill(work)).toBe(underWay);
    work.end();
  }

  const closed = work.close().then(() => 'closed');
  expect(await Promise.race([closed, setImmediate('open')])).toBe('open');
  work.end();
  expect(await closed).toBe('closed');
});
