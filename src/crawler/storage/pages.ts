import { Keyv } from 'keyv';
import type { CodecThread } from './body-codec.js';
import type { OpenLock } from './open-lock.js';
import { ensureStoreId, OutsideKeyv } from './outside-keyv.js';
import { Packer } from './packer.js';
import { PageCache } from './page-cache.js';
import { PageLog } from './page-log.js';
import type { PageStore } from './settings.js';

/** Errors are thrown, because by default a failed read looks like a miss. */
function keyvOnLog(log: PageLog): Keyv<Buffer> {
  const store = {
    get: (key: string): { value: Buffer } | undefined => {
      const value = log.get(key);
      return value === undefined ? undefined : { value };
    },
    set: (key: string, { value }: { value: Buffer }): void => log.set(key, value),
    delete: (key: string): Promise<boolean> =>
      log.delete({ start: key, end: key, inclusiveEnd: true }).then(() => true),
    clear: (): Promise<void> => log.delete({}),
  };
  return new Keyv<Buffer>({
    store,
    serialize: undefined,
    deserialize: undefined,
    useKeyPrefix: false,
    throwOnErrors: true,
  });
}

export function cacheOnLog(log: PageLog, thread?: CodecThread): PageCache {
  return new PageCache(keyvOnLog(log), (key) => log.get(key), thread);
}

export interface Pages {
  readonly cache: PageCache;
  readonly packer?: Packer;
  /** Resolves once each page whose `put` has resolved survives a power cut. */
  synced(): Promise<void>;
  close(): Promise<void>;
}

/**
 * Opens a store's page cache alone. To read it takes no lock, so any thread may, while a crawl writes. The process must
 * have the `Store` open too, which keeps a prune away.
 */
export function openPages(
  folder: string,
  access: 'read' | 'write' = 'read',
  outside: PageStore | null = null,
  lock?: OpenLock,
): Pages {
  if (outside !== null) {
    const keyv = new OutsideKeyv(ensureStoreId(folder), outside);
    return { cache: new PageCache(keyv), synced: () => Promise.resolve(), close: () => keyv.close() };
  }
  const log = new PageLog(folder, access, lock);
  const packer = new Packer(folder, log);
  const close = (): Promise<void> => packer.close().then(() => log.close());
  return { cache: cacheOnLog(log), packer, synced: () => log.flush(), close };
}
