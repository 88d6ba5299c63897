/** The seam at which a run hands its downloads and callbacks to other machines. `cluster/` fills it. */
import type { ExchangeOptions } from '../downloader/downloader.js';
import type { Executor } from '../model/interfaces.js';
import type { DownloadRequest, StoredResponse, QueuedRequest } from '../model/queued-request.js';
import type { Outlet } from '../scheduler/scheduler.js';
import type { SlotLease } from '../scheduler/slot-lease.js';
import type { RunStart } from '../spider/run.js';
import type { Job } from './job.js';

/** Its methods throw `Postponed` for work that must be done again, or left for a resume. */
export interface Remote extends Executor {
  readonly outlet: Outlet;
  /** For a fault that must stop the run. */
  onError: (error: unknown) => void;
  fetch(order: DownloadRequest, options: ExchangeOptions, lease: SlotLease): Promise<StoredResponse>;
  /** Says whose page a turn is for, so that the machine that downloads it can go on to its callback. */
  expect(request: QueuedRequest, lease: SlotLease): void;
  close(): Promise<void>;
}

export type Connect = (job: Job, kind: RunStart['kind']) => Promise<Remote>;

/** Gives `perform` the job's other machines, if it has any, and lets them go afterwards. */
export async function withRemote<Result>(
  job: Job,
  kind: RunStart['kind'],
  perform: (remote: Remote | undefined) => Promise<Result>,
): Promise<Result> {
  const remote = await job.connect?.(job, kind);
  try {
    return await perform(remote);
  } finally {
    await remote?.close();
  }
}
