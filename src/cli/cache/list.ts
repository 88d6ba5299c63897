/** `weir cache stats`, `ls` and `verify`. */
import { once } from 'node:events';
import { contentTypeOf } from '../../crawler/model/response.js';
import { storedPagesOf } from '../../crawler/storage/stored-pages.js';
import { parseContentType } from '../../document/encoding/content-type.js';
import { measureCache } from '../../tools/cache/stats.js';
import { verifyRun } from '../../tools/cache/verify.js';
import { maskSecrets } from '../../util/masking.js';
import { count, formatCount, utcTime } from '../../util/printable.js';
import type { Arguments } from '../arguments.js';
import { print, printJson, printJsonLine, say, size } from '../terminal.js';
import { reachable, withRuns } from './runs.js';

export function stats(argv: Arguments<'cacheStats'>): Promise<void> {
  return withRuns(argv, 'all', async (store, all) => {
    const measured = await measureCache(store, reachable(store, all));
    if (argv.json) return printJson(measured);
    const { folder, format, diskBytes, pages, bodies, bytes, runs } = measured;
    print(`${folder}: format ${format}, ${size(diskBytes)} on disk`);
    print(
      `${count(pages, 'page')} of ${size(bytes)} as served, with ${formatCount(bodies)} distinct ${bodies === 1 ? 'body' : 'bodies'}`,
    );
    if (all.some((run) => run.hasPagesOutside))
      print("Pages in the pageStore setting's keyv store don't count toward the disk.");
    for (const run of runs) {
      const statuses = Object.entries(run.statuses).map(([status, amount]) => `${status}: ${formatCount(amount)}`);
      const title = `run ${run.run}  ${run.spider}  ${run.kind}  ${utcTime(run.startedAt)}`;
      print(
        `  ${title}  ${count(run.pages, 'page')}, ${size(run.bytes)}${statuses.length > 0 ? ` (${statuses.join(', ')})` : ''}`,
      );
    }
  });
}

export function ls(argv: Arguments<'cacheLs'>): Promise<void> {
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

export function verify(argv: Arguments<'cacheVerify'>): Promise<void> {
  return withRuns(argv, 'all', async (store, runs) => {
    const damaged = [];
    let pages = 0;
    for (const run of reachable(store, runs)) {
      for await (const { url, damage } of verifyRun(store, run)) {
        pages++;
        if (damage === undefined) continue;
        damaged.push({ run: run.id, url, damage });
        if (!argv.json) print(`Damaged in run ${run.id}: ${url}: ${damage}`);
      }
    }
    if (argv.json) printJson({ pages, damaged });
    else
      print(`Checked ${count(pages, 'page')}: ${damaged.length === 0 ? 'none' : formatCount(damaged.length)} damaged.`);
    if (damaged.length === 0) return;
    say('A damaged page counts as missing. weir reparse <spider> --fetch-missing downloads it again.');
    process.exitCode = 1;
  });
}
