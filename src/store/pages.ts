import { join } from 'node:path';
import { Environment } from './environment.js';
import { keyvOnLmdb } from './lmdb-keyv.js';
import { PageCache } from './page-cache.js';

export interface Pages {
  readonly cache: PageCache;
  synced(): Promise<void>;
  close(): Promise<void>;
}

/** Opens a store's page cache alone. To read it takes no lock, so any thread may, while a crawl writes. */
export function openPages(folder: string, access: 'read' | 'write' = 'read'): Pages {
  const environment = new Environment(join(folder, 'pages.mdb'), access);
  const cache = new PageCache(keyvOnLmdb(environment));
  return {
    cache,
    synced: () => environment.synced(),
    close() {
      cache.close();
      return environment.close();
    },
  };
}
