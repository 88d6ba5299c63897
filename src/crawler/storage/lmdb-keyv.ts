import { Keyv } from 'keyv';
import type { Database } from 'lmdb';
import type { Environment } from './environment.js';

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
