import { Keyv } from 'keyv';
import type { Database } from 'lmdb';

/** A keyv store of bytes on an lmdb database. Errors are thrown, because by default a failed read looks like a miss. */
export function keyvOnLmdb(database: Database<Buffer, string>): Keyv<Buffer> {
  const store = {
    get: (key: string): { value: Buffer } | undefined => {
      const value = database.get(key);
      return value === undefined ? undefined : { value };
    },
    has: (key: string): boolean => database.doesExist(key),
    set: (key: string, { value }: { value: Buffer }): Promise<boolean> => database.put(key, value),
    delete: (key: string): Promise<boolean> => database.remove(key),
    clear: (): Promise<void> => database.clearAsync(),
  };
  return new Keyv<Buffer>({
    store,
    serialize: undefined,
    deserialize: undefined,
    useKeyPrefix: false,
    throwOnErrors: true,
  });
}
