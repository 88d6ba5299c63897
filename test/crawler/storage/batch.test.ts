import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { Environment } from '../../../src/crawler/storage/environment.js';
import { CrawlLock } from '../../../src/crawler/storage/lock.js';
import { range } from '../../support/crawling.js';
import { scratchFolder } from '../../support/harness.js';

function opened(path = join(scratchFolder(), 'a.mdb')) {
  const environment = new Environment(path);
  onTestFinished(() => environment.close());
  const table = environment.table('rows', 'json');
  const put = (key, value) => environment.write(() => environment.batch.putJson(table, key, value));
  return { environment, table, put, path };
}

it.each([
  ['a key that is too long', 'é'.repeat(1000), 1, 'is too long'],
  ['a value that is not JSON', 'key', 1n, 'BigInt'],
])('commits nothing of a batch with %s, nor any later one', async (_, key, value, cause) => {
  const { table, put } = opened();
  await put('before', 1);
  const ends = await Promise.allSettled([...range(2000, (n) => put(n, n)), put(key, value)]);
  expect(new Set(ends.map(({ status }) => status))).toEqual(new Set(['rejected']));
  await expect(put('after', 1)).rejects.toThrow(cause);
  expect([...table.getKeys()]).toEqual(['before']);
});

it('shows a reader all of a long batch or none', async () => {
  const { table, put } = opened();
  const counts = new Set([table.getCount()]);
  const timer = setInterval(() => counts.add(table.getCount()));
  await Promise.all(range(50_000, (n) => put(n, n)));
  clearInterval(timer);
  expect([...counts.add(table.getCount())]).toEqual([0, 50_000]);
});

it.each(['before', 'after'])("writes nothing once the lock is taken over, %s the batch's actions ran", async (when) => {
  const first = opened();
  const second = opened(first.path);
  const lock = new CrawlLock(first.environment, first.table, 'shop');
  await first.put('kept', 1);
  const takeOver = () => {
    // As the holder looks from another container: no such process.
    second.table.putSync(['lock', 'shop'], { ...first.table.get(['lock', 'shop']), pid: 2 ** 30 });
    new CrawlLock(second.environment, second.table, 'shop');
  };
  if (when === 'before') takeOver();
  const late = first.environment.write(() => {
    first.environment.batch.putJson(first.table, 'late', 1);
    if (when === 'after') queueMicrotask(takeOver);
  });
  await expect(late).rejects.toThrow('Another crawl of "shop" has taken over');
  lock.release();
  await second.put('own', 1);
  expect(['kept', 'late', 'own'].map((key) => second.table.get(key))).toEqual([1, undefined, 1]);
  expect(() => new CrawlLock(first.environment, first.table, 'shop')).toThrow('already running');
});
