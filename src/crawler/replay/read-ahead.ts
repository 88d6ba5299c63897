import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { ownFile } from '../../util/own-files.js';
import { createSharedInts } from '../executor/heartbeat.js';
import type { StoredResponse } from '../model/response.js';
import { MOST_HELD_BYTES, type PageBatch, type PageRow, type ReaderSetup, Shared } from './reader-messages.js';

/** A reader that has fallen behind goes on this far ahead of the main thread, so that the two don't read the same pages. */
const LEAP = 32;

type HeldBatch = Omit<PageBatch, 'rows'> & { readonly rows: (PageRow | null)[] };

/**
 * Has a thread read and unpack a crawl's pages in the crawl's order, which is that of a reparse. It is never waited for:
 * the main thread reads by itself what is not at hand, so a thread that is slow or has failed costs only time.
 */
export class ReadAhead {
  private readonly shared: Int32Array = createSharedInts(Shared.Length);
  private readonly channel: MessageChannel = new MessageChannel();
  private readonly batches: HeldBatch[] = [];
  private thread: Worker | undefined;
  private exited: Promise<unknown> | undefined;

  /** The caller must `close` it. */
  start(folder: string, crawl: number): void {
    const workerData: ReaderSetup = { folder, crawl, port: this.channel.port2, shared: this.shared };
    const options = { workerData, transferList: [workerData.port], execArgv: [], env: {} };
    const thread = new Worker(ownFile('dist/threads/page-reader.cjs'), options).on('error', () => {});
    // The watchdog can tell that a callback waits for nothing only if the thread lets the process end.
    thread.unref();
    this.thread = thread;
    this.exited = new Promise((resolve) => thread.once('exit', resolve));
  }

  /** The page that the crawl got at a position, if it is at hand. Those before `firstWanted` are given up. */
  take(position: number, firstWanted: number = position): StoredResponse | undefined {
    const { batches } = this;
    do this.dropBefore(firstWanted);
    while ((batches.at(-1)?.end ?? 0) <= position && this.receive());
    if (batches.length === 0) Atomics.store(this.shared, Shared.From, firstWanted + LEAP);
    const batch = batches.find(({ end }) => end > position);
    const index = batch === undefined ? -1 : batch.rows.length - (batch.end - position);
    const row = index < 0 ? null : batch?.rows[index];
    if (!batch || !row) return undefined;
    // A callback may change its page's bytes.
    batch.rows[index] = null;
    const [offset, length, url, status, headers, declaredCharset, fetchedAt, rendering] = row;
    const body = Buffer.from(batch.bodies, offset, length);
    return { url, status, headers, declaredCharset, fetchedAt, body, rendering: rendering ?? undefined };
  }

  async close(): Promise<void> {
    Atomics.store(this.shared, Shared.IsClosed, 1);
    Atomics.store(this.shared, Shared.HeldBytes, 0);
    Atomics.notify(this.shared, Shared.HeldBytes);
    this.channel.port1.close();
    this.batches.length = 0;
    this.thread?.ref();
    await this.exited;
  }

  private receive(): boolean {
    const batch = receiveMessageOnPort(this.channel.port1)?.message as PageBatch | undefined;
    if (batch !== undefined) this.batches.push({ ...batch, rows: JSON.parse(batch.rows) as HeldBatch['rows'] });
    return batch !== undefined;
  }

  private dropBefore(position: number): void {
    for (const { batches, shared } = this; batches.length > 0 && batches[0].end <= position; batches.shift()) {
      const held = Atomics.sub(shared, Shared.HeldBytes, batches[0].weight) - batches[0].weight;
      // To wake the thread for each batch would cost more than the batch.
      if (held <= MOST_HELD_BYTES / 2) Atomics.notify(shared, Shared.HeldBytes);
    }
  }
}
