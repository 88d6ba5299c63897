import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { checkSnapshots } from 'weir-crawler';

// After a crawl, `npx weir snapshot <spider>` saves a few of its pages, with their items and requests.
const folder = new URL('snapshots/', import.meta.url);

it.runIf(existsSync(folder))(
  'gives the items and requests of the snapshots',
  async () => {
    expect(await checkSnapshots({ project: folder })).toBeGreaterThan(0);
  },
  60_000,
);
