/** The thread of a `Packer`. It runs a page cache whose writes it gathers for the main thread. */
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { RecentMap } from '../../util/recent-map.js';
import type { ByteStore } from './body-store.js';
import { joinEntries } from './log-files.js';
import type { PackerSetup, PackerTask } from './packer.js';
import { PageCache } from './page-cache.js';
import { PageLog } from './page-log.js';

/** These stand in for the index until it has them. A body that is missed is only stored twice. */
const RECENT_VALUES = 256;
const LARGEST_RECENT_VALUE = 64 * 1024;

const { folder, memory } = workerData as PackerSetup;
const port = parentPort as MessagePort;
const log = new PageLog(folder, 'read');
const recent = new RecentMap<Buffer>(RECENT_VALUES);
const written: [key: string, value: Buffer][] = [];

const bytes: ByteStore = {
  get: (key) => Promise.resolve(recent.get(key) ?? log.getIndexed(key)),
  set(key, value) {
    if (value.length <= LARGEST_RECENT_VALUE) recent.set(key, value);
    return Promise.resolve(written.push([key, value]));
  },
  delete: () => Promise.reject(new Error('A packer deletes nothing')),
};
const cache = new PageCache(bytes, undefined, 'own');

async function pack(tasks: readonly PackerTask[]): Promise<void> {
  for (const [run, fingerprint, offset, length, head, request] of tasks)
    await cache.put(run, fingerprint, { body: Buffer.from(memory, offset, length), ...head }, request ?? undefined);
  const entries = joinEntries(written.splice(0));
  // A busy thread's timers wait, and while it holds its view of the index, that file grows with each commit.
  log.index.resetReadTxn();
  port.postMessage(entries, [entries.buffer]);
}

let lastBatch: Promise<void> = Promise.resolve();
port.on('message', (tasks: string | null) => {
  lastBatch = lastBatch.then(() =>
    tasks === null ? log.close().then(() => port.close()) : pack(JSON.parse(tasks) as PackerTask[]),
  );
});
port.postMessage(null);
