import { join } from 'node:path';
import { Keyv } from 'keyv';
import type { Database } from 'lmdb';
import { Environment } from './environment.js';
import { PAGES_FILE } from './format.js';
import { OutsideKeyv } from './outside-keyv.js';
import { PageCache } from './page-cache.js';
import type { PageStore } from './settings.js';

export function cacheTableOf(environment: Environment): Database<Buffer, string> {
  return environment.table('cache', 'binary');
}

/** A keyv store of bytes in an lmdb file. Errors are thrown, because by default a failed read looks like a miss. */
export function keyvOnLmdb(environment: Environment): Keyv<Buffer> {
  const table = cacheTableOf(environment);
  const { batch } = environment;
  const store = {
    get: (key: string): { value: Buffer } | undefined => {
      const value = table.get(key);
      return value === undefined ? undefined : { value };
    },
    set: (key: string, { value }: { value: Buffer }): Promise<void> =>
      environment.write(() => batch.putBytes(table, key, value)),
    delete: (key: string): Promise<boolean> =>
      environment.write(() => (batch.remove(table, key), table.doesExist(key))),
    clear: (): Promise<void> => environment.write(() => table.getKeys().forEach((key) => batch.remove(table, key))),
  };
  return new Keyv<Buffer>({
    store,
    serialize: undefined,
    deserialize: undefined,
    useKeyPrefix: false,
    throwOnErrors: true,
  });
}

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
