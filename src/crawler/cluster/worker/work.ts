/** `weir worker`: serves one coordinator after another, until it is stopped. */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Downloader } from '../../downloader/downloader.js';
import { dismissSpare, startSpare } from '../../executor/piscina.js';
import type { LoadedSpider } from '../../executor/project.js';
import type { Settings } from '../../spider/settings.js';
import { parseAddress } from '../address.js';
import { RedisConnection } from '../connection.js';
import { CoordinatorLock, isRunning, type LockHolder } from '../coordinator-lock.js';
import { HEARTBEAT_MS } from '../protocol.js';
import { checkFitForCluster, type RunConfig, workerSettings } from '../settings.js';
import { WorkerSession } from './session.js';

export interface WorkerJob {
  readonly url: string;
  readonly loaded: LoadedSpider;
  /** As this machine has them. */
  readonly settings: Settings;
  /** The names of the settings that came from outside the project's files. */
  readonly overridden: readonly string[];
  /** Lets the work in hand finish. */
  readonly signal: AbortSignal;
  readonly onNote: (line: string) => void;
}

async function waitForCoordinator(
  { complain }: RedisConnection,
  lock: CoordinatorLock,
  signal: AbortSignal,
): Promise<{ session: string; config: RunConfig } | undefined> {
  for (let before: LockHolder | undefined; !signal.aborted; await sleep(HEARTBEAT_MS / 3)) {
    const holder = await lock.readHolder().catch(complain);
    if (isRunning(before, holder)) {
      const config = await lock.readConfig(holder.session).catch(complain);
      if (config !== undefined) return { session: holder.session, config };
    }
    before = holder;
  }
  return undefined;
}

async function serve(job: WorkerJob, connection: RedisConnection): Promise<void> {
  const { loaded, signal, onNote } = job;
  const lock = new CoordinatorLock(connection.redis, loaded.spider.name);
  let session: WorkerSession | undefined;
  const stopped = once(signal, 'abort').then(() => session?.stop());
  while (!signal.aborted) {
    startSpare();
    onNote(`Waiting for a coordinator of "${loaded.spider.name}" on ${connection.label}.`);
    const found = await Promise.race([waitForCoordinator(connection, lock, signal), stopped]);
    if (found === undefined || signal.aborted) return dismissSpare();
    const settings = workerSettings(found.config.settings, job.settings, job.overridden);
    session = new WorkerSession({
      ...found,
      connection,
      lock,
      settings,
      loaded,
      pageStore: job.settings.pageStore,
      onNote,
    });
    await session.run();
  }
}

export async function work(job: WorkerJob): Promise<void> {
  const address = parseAddress(job.url);
  checkFitForCluster(job.loaded);
  // A `ca` in the project's files names a file of the coordinator's.
  const own = workerSettings({ ...job.settings, ca: null }, job.settings, job.overridden);
  // Finds a bad certificate file or proxy variable now, and not when a run needs this worker.
  await new Downloader(own).close();
  const connection = await RedisConnection.open(address, own.ca, job.onNote);
  connection.keepAlive();
  await serve(job, connection).finally(() => connection.close());
}
