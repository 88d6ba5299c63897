/** How a run hands its downloads and callbacks to other machines. `cluster/` implements it. */
import type { ExchangeOptions } from '../downloader/downloader.js';
import type { Executor } from '../model/executor.js';
import type { DownloadRequest, QueuedRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { Outlet } from '../scheduler/scheduler.js';
import type { SlotLease } from '../scheduler/slot-lease.js';

/** Its methods throw `Postponed` for work that must be done again, or left for a resume. */
export interface Remote extends Outlet {
  readonly executor: Executor;
  fetch(request: DownloadRequest, options: ExchangeOptions, lease: SlotLease): Promise<StoredResponse>;
  /** Says whose page a lease is for, so that the machine that downloads it can go on to its callback. */
  expect(request: QueuedRequest, lease: SlotLease): void;
  /** Ends the run on the workers, and gives the names of the spider's state that their callbacks changed. */
  finish(): Promise<string[]>;
  close(): Promise<void>;
}
