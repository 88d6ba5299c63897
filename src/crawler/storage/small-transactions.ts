/** Many changes to an lmdb file on a disk that may be nearly full. */
import { dirname } from 'node:path';
import type { Database, Key, RangeOptions } from 'lmdb';
import { freeBytesAt } from './compact.js';
import type { Environment } from './environment.js';

/** Small transactions reuse the pages that those before them freed. */
const KEYS_PER_TRANSACTION = 2000;
/** To change a key may take a new leaf and new branches above it. */
const BYTES_PER_CHANGE = 64 * 1024;
/** What the first few transactions take, before those after them can reuse their pages. */
export const WORKING_BYTES: number = 192 * 1024;

/** Runs `change` in a transaction for each slice of the items. */
export async function writeInSlices<Item>(
  environment: Environment,
  items: Iterable<Item>,
  change: (slice: readonly Item[]) => void,
): Promise<void> {
  const slice: Item[] = [];
  const affordable = Math.max(freeBytesAt(dirname(environment.path)) / BYTES_PER_CHANGE, 1);
  let done = 0;
  const flush = async (): Promise<void> => {
    done += slice.length;
    await environment.write(() => change(slice.splice(0)));
    // LMDB reuses a page only once the commit that freed it is on the disk.
    if (affordable < KEYS_PER_TRANSACTION) await environment.synced();
  };
  for (const item of items)
    if (slice.push(item) >= Math.min(affordable + done / 32, KEYS_PER_TRANSACTION)) await flush();
  if (slice.length > 0) await flush();
}

export function removeKeys<TableKey extends Key>(
  environment: Environment,
  table: Database<unknown, TableKey>,
  range: RangeOptions,
  goes: (key: TableKey) => boolean = () => true,
): Promise<void> {
  const keys = table.getKeys({ ...range, snapshot: false }).filter(goes);
  return writeInSlices(environment, keys, (slice) => slice.forEach((key) => environment.batch.remove(table, key)));
}
