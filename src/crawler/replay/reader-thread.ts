/** The thread of `ReadAhead`. */
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { workerData } from 'node:worker_threads';
import type { StoredResponse } from '../model/response.js';
import { Environment } from '../storage/environment.js';
import { LEDGER_FILE } from '../storage/format.js';
import { RunHistory } from '../storage/history.js';
import type { PageCache } from '../storage/page-cache.js';
import { PageLog } from '../storage/page-log.js';
import { cacheOnLog } from '../storage/pages.js';
import { hadOwnResponse, openTables } from '../storage/tables.js';
import { BATCH_BYTES } from '../storage/unpack-queue.js';
import { MOST_HELD_BYTES, type PageBatch, type PageRow, type ReaderSetup, Shared } from './reader-messages.js';

/** About what a row takes. It keeps a crawl of empty pages within the bounds too. */
const ROW_BYTES = 2048;

const NO_PAGE = Promise.resolve(undefined);

const { folder, crawl, port, shared } = workerData as ReaderSetup;

function joinPages(pages: readonly (StoredResponse | undefined)[]): Pick<PageBatch, 'rows' | 'bodies'> {
  const bodies = Buffer.allocUnsafeSlow(pages.reduce((sum, page) => sum + (page?.body.length ?? 0), 0));
  let end = 0;
  const rows = pages.map((page): PageRow | null => {
    if (page === undefined) return null;
    const { url, status, headers, declaredCharset, fetchedAt, rendering = null, body } = page;
    bodies.set(body, end);
    end += body.length;
    return [end - body.length, body.length, url, status, headers, declaredCharset, fetchedAt, rendering];
  });
  return { rows: JSON.stringify(rows), bodies: bodies.buffer };
}

async function readBatch(history: RunHistory, cache: PageCache, from: number): Promise<PageBatch> {
  const reads: Promise<StoredResponse | undefined>[] = [];
  let bytes = 0;
  const admits = (size: number): boolean => size <= MOST_HELD_BYTES && (bytes += size) >= 0;
  for (let request; bytes < BATCH_BYTES && (request = history.requestAt(from + reads.length)); bytes += ROW_BYTES)
    reads.push(hadOwnResponse(request) ? cache.getAhead(crawl, request.fingerprint, admits) : NO_PAGE);
  const { rows, bodies } = joinPages(await Promise.all(reads));
  return { end: from + reads.length, rows, bodies, weight: bytes + rows.length };
}

async function waitForRoom(): Promise<void> {
  // lmdb lets go of its view on a timer. While that is held, no writer can reuse the file's free pages.
  await setTimeout(1);
  for (;;) {
    const held = Atomics.load(shared, Shared.HeldBytes);
    if (held <= MOST_HELD_BYTES / 2 || Atomics.load(shared, Shared.IsClosed) !== 0) return;
    Atomics.wait(shared, Shared.HeldBytes, held);
  }
}

async function sendBatches(history: RunHistory, cache: PageCache): Promise<void> {
  for (let position = 0; Atomics.load(shared, Shared.IsClosed) === 0;) {
    const from = Math.max(position, Atomics.load(shared, Shared.From));
    const batch = await readBatch(history, cache, from);
    if (batch.end === from) return;
    position = batch.end;
    Atomics.add(shared, Shared.HeldBytes, batch.weight);
    port.postMessage(batch, [batch.bodies]);
    // zstd's buffers are freed only when the event loop turns.
    await setImmediate();
    if (Atomics.load(shared, Shared.HeldBytes) > MOST_HELD_BYTES) await waitForRoom();
  }
}

async function readPages(): Promise<void> {
  const ledger = new Environment(join(folder, LEDGER_FILE), 'read');
  const log = new PageLog(folder, 'read');
  try {
    await sendBatches(new RunHistory(openTables(ledger), crawl), cacheOnLog(log, 'own'));
  } finally {
    await Promise.all([ledger.close(), log.close()]);
  }
}

void readPages();
