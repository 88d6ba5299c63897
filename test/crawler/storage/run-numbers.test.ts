import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Store } from '../../../src/crawler/storage/store.js';
import { dailyShop } from '../../support/daily-shop.js';

it("doesn't give a new crawl the number, and so the pages, of one that was killed before its first save", async () => {
  const shop = await dailyShop({}, 1);
  await shop.crawl({ settings: { cache: 'off' } });
  const store = new Store(shop.settings.dataDir);
  const [first] = store.runs();
  const killed = store.beginRun({ ...first, verdict: undefined });
  const stale = { url: `${shop.origin}/`, status: 200, headers: [], body: Buffer.from('No products'), fetchedAt: 0 };
  await store.cache.put(killed.id, store.historyOf(first).requestAt(0).fingerprint, stale);
  await store.close();
  await expect(shop.crawl({ changes: join(shop.folder, 'changes.jsonl') })).rejects.toThrow('has none');
  expect((await shop.crawl({ fresh: true })).items).toHaveLength(1);
});
