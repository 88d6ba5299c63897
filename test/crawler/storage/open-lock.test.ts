import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { OpenLock } from '../../../src/crawler/storage/open-lock.js';
import { scratchFolder } from '../../support/harness.js';

it("doesn't sleep for an opener that is waiting for another commit of this process", async () => {
  const folder = scratchFolder({ a: '', b: '' });
  let looks = 0;
  const listOpener = () => (++looks > 1 && looks < 100 ? [{ size: 2, changedAt: Date.now() }] : []);
  const [first, second] = ['a', 'b'].map((name) => new OpenLock(join(folder, name), listOpener));
  await first.commit(async () => {
    expect(statSync(join(folder, 'a')).size).toBe(1);
    expect(second.commitNow(() => looks)).toBe(1);
  });
  expect(statSync(join(folder, 'a')).size).toBe(0);
  expect(second.commitNow(() => looks)).toBe(100);
});
