/** Counts the pages of a store, and the disk that it takes. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { STORE_FORMAT } from '../../crawler/storage/format.js';
import type { Store } from '../../crawler/storage/store.js';
import { storedPagesOf } from '../../crawler/storage/stored-pages.js';
import type { RunRecord } from '../../crawler/storage/tables.js';

type Totals = Readonly<Record<'pages' | 'bytes', number>>;
type RunTotals = Totals & Readonly<Record<'spider' | 'kind' | 'startedAt', string>>;

export interface CacheStats extends Totals, Readonly<Record<'format' | 'diskBytes' | 'bodies', number>> {
  readonly folder: string;
  readonly runs: readonly (RunTotals & { readonly run: number; readonly statuses: Record<number, number> })[];
}

export function diskBytesOf(folder: string): number {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const stats = names.flatMap((name) => statSync(join(folder, name), { throwIfNoEntry: false }) ?? []);
  // A prune on a full disk leaves holes in a file.
  return stats.reduce((sum, stat) => sum + (stat.isFile() ? Math.min(stat.size, stat.blocks * 512) : 0), 0);
}

export async function measureCache(store: Store, chosen: readonly RunRecord[]): Promise<CacheStats> {
  const bodies = new Set<string>();
  const runs = [];
  for (const run of chosen) {
    const statuses: Record<number, number> = {};
    let [pages, bytes] = [0, 0];
    for await (const { record } of storedPagesOf(store, run)) {
      pages++;
      bytes += record.bodyLength;
      statuses[record.status] = (statuses[record.status] ?? 0) + 1;
      bodies.add(record.bodyHash);
    }
    const kind = run.imported === true ? 'import' : run.kind;
    runs.push({
      run: run.id,
      spider: run.spider,
      kind,
      startedAt: new Date(run.startedAt).toISOString(),
      pages,
      bytes,
      statuses,
    });
  }
  const pages = runs.reduce((sum, run) => sum + run.pages, 0);
  const bytes = runs.reduce((sum, run) => sum + run.bytes, 0);
  const [folder, diskBytes] = [store.folder, diskBytesOf(store.folder)];
  return { folder, format: STORE_FORMAT, diskBytes, pages, bodies: bodies.size, bytes, runs };
}
