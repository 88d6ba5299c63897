/** `weir worker`: serves one coordinator after another, until it is stopped. */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Downloader } from '../../downloader/downloader.js';
import type { LoadedSpider } from '../../executor/project.js';
import type { Settings } from '../../spider/settings.js';
import { parseAddress } from '../address.js';
import { Board, isAlive, type Posting } from '../board.js';
import { Link } from '../link.js';
import { type RunConfig, TICK_MS } from '../protocol.js';
import { checkFitForCluster, workerSettings } from '../settings.js';
import { WorkerSession, type ShiftEnd } from './shift.js';
import { SpiderThread } from './spider-thread.js';

const ENDINGS: Readonly<Record<ShiftEnd, string>> = {
  ended: 'The run has ended.',
  replaced: 'Another coordinator has taken over.',
  absent: 'The coordinator has gone.',
  dismissed: 'The coordinator did not hear from this worker in time, and has given its work to others.',
  stopped: 'Stopped.',
};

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

async function nextCoordinator(
  link: Link,
  board: Board,
  signal: AbortSignal,
): Promise<{ session: string; offer: RunConfig } | undefined> {
  const complain = (error: unknown): undefined => link.complain(error);
  for (let before: Posting | undefined; !signal.aborted; await sleep(TICK_MS / 2)) {
    const now = await board.read().catch(complain);
    if (isAlive(before, now) && !now.bulletin.hasEnded) {
      const offer = await board.offerOf(now.session).catch(complain);
      if (offer !== undefined) return { session: now.session, offer };
    }
    before = now;
  }
  return undefined;
}

async function serve(job: WorkerJob, link: Link): Promise<void> {
  const { loaded, signal, onNote } = job;
  const source = { file: loaded.file, name: loaded.spider.name };
  const board = new Board(link.redis, source.name);
  let shift: WorkerSession | undefined;
  const stopped = once(signal, 'abort').then(() => shift?.stop());
  while (!signal.aborted) {
    const thread = new SpiderThread(source);
    // A fault in loading is told if it is still there once there is a coordinator.
    await Promise.race([thread.manifest().catch(() => {}), stopped]);
    onNote(`Waiting for a coordinator of "${source.name}" on ${link.label}.`);
    const found = await Promise.race([nextCoordinator(link, board, signal), stopped]);
    if (found === undefined || signal.aborted) return thread.close();
    const settings = workerSettings(found.offer.settings, job.settings, job.overridden);
    shift = new WorkerSession({ ...found, link, board, settings, source, thread, onNote });
    const end = await shift.run();
    onNote(`${ENDINGS[end]} Downloads here: ${shift.tally.downloads}. Callbacks: ${shift.tally.calls}.`);
  }
}

export async function work(job: WorkerJob): Promise<void> {
  const address = parseAddress(job.url);
  checkFitForCluster(job.loaded);
  // A `ca` in the project's files names a file of the coordinator's.
  const own = workerSettings({ ...job.settings, ca: null }, job.settings, job.overridden);
  // Finds a bad certificate file or proxy variable now, and not when a run needs this worker.
  await new Downloader(own).close();
  const link = await Link.open(address, own.ca, job.onNote);
  await serve(job, link).finally(() => link.close());
}
