/** `weir cache stats`, `ls` and `verify`. */
import { once } from 'node:events';
import { contentTypeOf } from '../../crawler/model/queued-request.js';
import { STORE_FORMAT } from '../../crawler/storage/format.js';
import { storedPagesOf } from '../../crawler/storage/stored-pages.js';
import { parseContentType } from '../../document/encoding/content-type.js';
import { verifyRun } from '../../tools/archive/verify.js';
import { maskSecrets } from '../../util/masking.js';
import { count, print, printJson, printJsonLine, say, utcTime } from '../terminal.js';
import type { RunArguments } from './arguments.js';
import { reachable, withRuns } from './runs.js';
import { diskBytesOf, size } from './sizes.js';

export interface ListArguments extends RunArguments {
  readonly json: boolean | undefined;
  readonly match?: string;
}

export function stats(argv: ListArguments): Promise<void> {
  return withRuns(argv, 'all', async (store, all) => {
    const bodies = new Set<string>();
    const runs = [];
    for (const run of reachable(store, all)) {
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
    if (argv.json)
      return printJson({ folder, format: STORE_FORMAT, diskBytes, pages, bodies: bodies.size, bytes, runs });
    print(`${folder}: format ${STORE_FORMAT}, ${size(diskBytes)} on disk`);
    print(
      `${count(pages, 'page')} of ${size(bytes)} as served, with ${bodies.size.toLocaleString('en')} distinct ${bodies.size === 1 ? 'body' : 'bodies'}`,
    );
    if (all.some((run) => run.hasPagesOutside))
      print("Pages in the pageStore setting's keyv store don't count toward the disk.");
    for (const run of runs) {
      const statuses = Object.entries(run.statuses).map(
        ([status, amount]) => `${status}: ${amount.toLocaleString('en')}`,
      );
      const title = `run ${run.run}  ${run.spider}  ${run.kind}  ${utcTime(run.startedAt)}`;
      print(
        `  ${title}  ${count(run.pages, 'page')}, ${size(run.bytes)}${statuses.length > 0 ? ` (${statuses.join(', ')})` : ''}`,
      );
    }
  });
}

export function ls(argv: ListArguments): Promise<void> {
  const { match } = argv;
  return withRuns(argv, 'latest', async (store, runs) => {
    for (const run of reachable(store, runs)) {
      for await (const { record, callbacks } of storedPagesOf(store, run)) {
        const { url, status, bodyLength: bytes } = record;
        if (match !== undefined && !url.includes(match) && !maskSecrets(url).includes(match)) continue;
        const type = parseContentType(contentTypeOf(record)).essence;
        const fetchedAt = new Date(record.fetchedAt).toISOString();
        if (argv.json) printJsonLine({ run: run.id, url, status, type, bytes, fetchedAt, callbacks });
        else print(`${run.id}  ${status}  ${size(bytes).padStart(8)}  ${(type || '-').padEnd(16)}  ${url}`);
        // A slow reader must not make the list pile up in memory, and one that has gone ends it.
        if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain').catch(() => {});
        if (process.stdout.errored !== null) return;
      }
    }
  });
}

export function verify(argv: ListArguments): Promise<void> {
  return withRuns(argv, 'all', async (store, runs) => {
    const damaged = [];
    let pages = 0;
    for (const run of reachable(store, runs)) {
      for await (const { fingerprint, damage } of verifyRun(store, run)) {
        pages++;
        if (damage === undefined) continue;
        const { url } = fingerprint;
        damaged.push({ run: run.id, url, damage });
        if (!argv.json) print(`Damaged in run ${run.id}: ${url}: ${damage}`);
      }
    }
    if (argv.json) printJson({ pages, damaged });
    else
      print(
        `Checked ${count(pages, 'page')}: ${damaged.length === 0 ? 'none' : damaged.length.toLocaleString('en')} damaged.`,
      );
    if (damaged.length === 0) return;
    say('A damaged page counts as missing. weir reparse <spider> --fetch-missing downloads it again.');
    process.exitCode = 1;
  });
}
