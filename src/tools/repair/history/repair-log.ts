/**
 * What `--write` has changed. A mended query finds nothing on the old pages, so a further repair runs the old one there.
 */
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Store } from '../../../crawler/storage/store.js';
import { parseOrNot } from '../../../util/json.js';
import { replaceContent } from '../source/write.js';

export interface RepairLog {
  /** The crawls whose pages were the old ones and the new ones. */
  readonly baselineCrawl: number;
  readonly crawl: number;
  /** The mended links led to pages that `crawl` lacks. */
  readonly lacksPages: boolean;
  /** The callbacks whose links were mended. */
  readonly linkCallbacks: readonly string[];
  /** By the digest of a query's key, its text before the repairs. */
  readonly originals: Readonly<Record<string, string>>;
}

function locateLog(store: Store, spider: string): string {
  return join(store.folder, 'repairs', `${encodeURIComponent(spider)}.json`);
}

export function readRepairLog(store: Store, spider: string): RepairLog | undefined {
  const file = locateLog(store, spider);
  const log = existsSync(file) ? (parseOrNot(readFileSync(file, 'utf8')) as Partial<RepairLog> | undefined) : undefined;
  return log?.originals === undefined ? undefined : (log as RepairLog);
}

export function writeRepairLog(store: Store, spider: string, log: RepairLog): void {
  const file = locateLog(store, spider);
  mkdirSync(dirname(file), { recursive: true });
  replaceContent(new Map([[file, Buffer.from(JSON.stringify(log))]]));
}
