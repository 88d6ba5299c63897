import { join } from 'node:path';
import { Environment } from './environment.js';
import { PAGES_FILE } from './format.js';
import { keyvOnLmdb } from './lmdb-keyv.js';
import { OutsideKeyv } from './outside-keyv.js';
import { PageCache } from './page-cache.js';
import type { PageStore } from './settings.js';

export interface Pages {
  readonly cache: PageCache;
  synced(): Promise<void>;
  close(): Promise<void>;
}

/**
 * Opens a store's page cache alone. To read it takes no lock, so any thread may, while a crawl writes. The process must
 * have the `Store` open too, which keeps a prune away.
 */
export function openPages(folder: string, access: 'read' | 'write' = 'read', outside: PageStore | null = null): Pages {
  const holder =
    outside === null ? new Environment(join(folder, PAGES_FILE), access) : new OutsideKeyv(folder, outside);
  const isLocal = holder instanceof Environment;
  const cache = new PageCache(isLocal ? keyvOnLmdb(holder) : holder);
  return {
    cache,
    synced: () => (isLocal ? holder.synced() : Promise.resolve()),
    close() {
      cache.close();
      return holder.close();
    },
  };
}
