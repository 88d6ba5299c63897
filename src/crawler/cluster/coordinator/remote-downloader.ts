/**
 * Downloads on workers. A worker that has taken a download asks before it sends, and only the first to ask is granted.
 * So no job that waited, or that Redis repeats after a failover, gets past its host's limits or sends a POST again.
 */
import { SYSTEM_CLOCK, Waits } from '../../../util/clock.js';
import type { ExchangeOptions } from '../../downloader/downloader.js';
import { DownloadError } from '../../downloader/faults.js';
import { CrashCount } from '../../executor/quarantine.js';
import { Postponed } from '../../model/errors.js';
import type { DownloadRequest, QueuedRequest } from '../../model/queued-request.js';
import type { StoredResponse } from '../../model/response.js';
import type { SlotLease } from '../../scheduler/slot-lease.js';
import { decodePage, encodeRequest, type TaskProgress } from '../protocol.js';
import { countCrash, type RemoteExecutor } from './remote-executor.js';
import type { TaskEnd, TaskQueue } from './task-queue.js';

type DownloadEnd = Extract<TaskProgress, { kind: 'page' }> | Extract<TaskEnd, { kind: 'fault' | 'lost' | 'returned' }>;

interface Download {
  readonly lease: SlotLease;
  readonly grantMs: number;
  /** Only the first call of each counts. */
  readonly onSent: () => void;
  readonly finish: (end: DownloadEnd) => void;
  grant?: { readonly token: string; readonly expiresAt: number };
}

export class RemoteDownloader {
  /** Whose page each lease is for, so that the worker that downloads it can go on to its callback. */
  readonly expected: WeakMap<SlotLease, QueuedRequest> = new WeakMap();
  private readonly downloads: Map<string, Download> = new Map();
  /** By request, for downloads that were lost. */
  private readonly crashes: Map<string, CrashCount> = new Map();
  private readonly expiries: Waits = new Waits(SYSTEM_CLOCK);

  constructor(
    private readonly tasks: TaskQueue,
    private readonly executor: RemoteExecutor,
    private readonly grantDurationMs: (request: DownloadRequest) => number,
  ) {
    tasks.on('progress', (id, progress) => this.hear(this.downloads.get(id), progress));
    tasks.on('stop', () => this.expiries.endAll());
  }

  get size(): number {
    return this.downloads.size;
  }

  async fetch(download: DownloadRequest, options: ExchangeOptions, lease: SlotLease): Promise<StoredResponse> {
    const { named, keepFirst } = options;
    const expected = this.expected.get(lease);
    // The page of a URL with a password is copied on its way to the executor, and would not be known again.
    const request = expected?.url === download.url ? expected : undefined;
    const key = `${download.method} ${download.url}`;
    const crashes = this.crashes.get(key) ?? new CrashCount();
    const task = this.tasks.add({
      download: encodeRequest(download),
      options: { named, keepFirst },
      request: request && encodeRequest(request),
      isAlone: crashes.mustRunAlone,
    });
    const end = await this.follow(task.id, task.end, lease, this.grantDurationMs(download), options.onSent);
    if (end.kind === 'returned') throw new Postponed();
    this.crashes.delete(key);
    if (end.kind === 'fault') throw new DownloadError(end.fault);
    if (end.kind === 'page') {
      const response = decodePage(end.page);
      if (response.file !== undefined && download.fileFolder !== undefined)
        return { ...response, file: await this.tasks.receiveFile(task, response.file, download.fileFolder) };
      if (end.runsCallback && request !== undefined) this.executor.begun.set(response, { request, end: task.end });
      return response;
    }
    // It may have left at the last moment.
    lease.sent();
    // A robots.txt is too small to kill a worker, and must never be given up as if there were none.
    if (keepFirst === undefined && !this.tasks.isStopping) countCrash(crashes, end.cause, crashes.mustRunAlone);
    this.crashes.set(key, crashes);
    throw new Postponed(0, true);
  }

  private follow(
    id: string,
    ended: Promise<TaskEnd>,
    lease: SlotLease,
    grantMs: number,
    tell?: () => void,
  ): Promise<DownloadEnd> {
    return new Promise((resolve) => {
      let wasSent = false;
      const onSent = (): void => {
        if (!wasSent) tell?.();
        wasSent = true;
      };
      const finish = (end: DownloadEnd): void => {
        if (!this.downloads.delete(id)) return;
        // The event that says so may have been lost.
        if (end.kind === 'page' || (end.kind === 'fault' && end.fault.sent)) onSent();
        resolve(end);
      };
      this.downloads.set(id, { lease, grantMs, onSent, finish });
      void ended.then((end) => this.settle(this.downloads.get(id), end));
    });
  }

  private hear(download: Download | undefined, progress: TaskProgress): void {
    if (progress.kind === 'sent') download?.onSent();
    if (progress.kind === 'page') download?.finish(progress);
    if (progress.kind !== 'ready') return;
    const { token } = progress;
    const isGranted = download?.grant === undefined && download?.lease.isGood === true && !this.tasks.isStopping;
    if (isGranted) download.grant = { token, expiresAt: performance.now() + download.grantMs };
    this.tasks.answer({ token, isGranted, time: Date.now() });
  }

  /** The task has ended, and no page has come. */
  private settle(download: Download | undefined, end: TaskEnd): void {
    if (download === undefined) return;
    const { grant, finish } = download;
    if (grant === undefined) return finish({ kind: 'returned' });
    const isFromHolder = end.kind === 'returned' ? end.token === grant.token : end.kind !== 'lost';
    if (end.kind === 'fault' || (end.kind === 'returned' && isFromHolder && end.wasSent === false)) return finish(end);
    const lost =
      end.kind === 'lost' ? end : ({ kind: 'lost', cause: 'its page never came', isToBlame: false } as const);
    // Its worker may only be cut off or frozen, so it keeps its lease until it must have ended. Its page may yet come.
    if (isFromHolder || this.tasks.isStopping) finish(lost);
    else this.expiries.after(Math.max(grant.expiresAt - performance.now(), 0), () => finish(lost));
  }
}
