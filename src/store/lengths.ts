import { statSync } from 'node:fs';
import { join } from 'node:path';
import { open } from 'lmdb';
import { LEDGER_FILE, PAGES_FILE, prepareFolder } from './format.js';
import { Presence } from './presence.js';

export interface ShortFile {
  readonly path: string;
  readonly bytes: number;
  readonly expected: number;
}

async function expectedBytes(path: string): Promise<number> {
  const root = open({ path, readOnly: true });
  const { pageSize, lastPageNumber } = root.getStats() as { pageSize: number; lastPageNumber: number };
  await root.close();
  return pageSize * (lastPageNumber + 1);
}

/**
 * The databases that are shorter than their headers say. To read past the end of one kills the process. This is a sign
 * and no proof, because lmdb may leave free pages at the end unwritten.
 */
export async function shortFilesIn(folder: string): Promise<ShortFile[]> {
  prepareFolder(folder);
  const presence = new Presence(folder, 'use');
  const short: ShortFile[] = [];
  for (const path of [LEDGER_FILE, PAGES_FILE].map((name) => join(folder, name))) {
    const sizeNow = (): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    // A file that can't be opened at all is reported when the store is.
    const expected = sizeNow() === 0 ? 0 : await expectedBytes(path).catch(() => 0);
    if (sizeNow() < expected) short.push({ path, bytes: sizeNow(), expected });
  }
  presence.leave();
  return short;
}
