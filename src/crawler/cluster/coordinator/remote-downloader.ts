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
  /** Present until it has been called. */
  onSent: (() => void) | undefined;
  readonly resolve: (end: DownloadEnd) => void;
  grant: { readonly token: string; readonly expiresAt: number } | undefined;
}

function tellSent(download: Download): void {
  const { onSent } = download;
  download.onSent = undefined;
  onSent?.();
}

export class RemoteDownloader {
  private readonly downloads: Map<string, Download> = new Map();
  /** By request, for downloads that were lost. */
  private readonly crashes: Map<string, CrashCount> = new Map();
  private readonly expiries: Waits = new Waits(SYSTEM_CLOCK);

  constructor(
    private readonly tasks: TaskQueue,
    private readonly executor: RemoteExecutor,
    private readonly grantDurationMs: (request: DownloadRequest) => number,
  ) {
    tasks.on('progress', (id, progress) => this.hear(id, progress));
    tasks.on('stop', () => this.expiries.endAll());
  }

  get size(): number {
    return this.downloads.size;
  }

  /** The worker goes on to the callback of `expected`, if it gets a good page. */
  async fetch(
    download: DownloadRequest,
    options: ExchangeOptions,
    lease: SlotLease,
    expected?: QueuedRequest,
  ): Promise<StoredResponse> {
    const { named, keepFirst } = options;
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
    onSent?: () => void,
  ): Promise<DownloadEnd> {
    return new Promise((resolve) => {
      this.downloads.set(id, { lease, grantMs, onSent, resolve, grant: undefined });
      void ended.then((end) => this.settle(id, end));
    });
  }

  /** Only the first call counts. */
  private finish(id: string, end: DownloadEnd): void {
    const download = this.downloads.get(id);
    if (download === undefined) return;
    this.downloads.delete(id);
    // The event that says so may have been lost.
    if (end.kind === 'page' || (end.kind === 'fault' && end.fault.sent)) tellSent(download);
    download.resolve(end);
  }

  private hear(id: string, progress: TaskProgress): void {
    const download = this.downloads.get(id);
    if (progress.kind === 'sent' && download !== undefined) tellSent(download);
    if (progress.kind === 'page') this.finish(id, progress);
    if (progress.kind !== 'ready') return;
    const { token } = progress;
    const isGranted = download?.grant === undefined && download?.lease.isGood === true && !this.tasks.isStopping;
    if (isGranted) download.grant = { token, expiresAt: performance.now() + download.grantMs };
    this.tasks.answer({ token, isGranted, time: Date.now() });
  }

  /** The task has ended, and no page has come. */
  private settle(id: string, end: TaskEnd): void {
    const download = this.downloads.get(id);
    if (download === undefined) return;
    const { grant } = download;
    if (grant === undefined) return this.finish(id, { kind: 'returned' });
    const isFromHolder = end.kind === 'returned' ? end.token === grant.token : end.kind !== 'lost';
    if (end.kind === 'fault' || (end.kind === 'returned' && isFromHolder && end.wasSent === false))
      return this.finish(id, end);
    const lost =
      end.kind === 'lost' ? end : ({ kind: 'lost', cause: 'its page never came', isToBlame: false } as const);
    // Its worker may only be cut off or frozen, so it keeps its lease until it must have ended. Its page may yet come.
    if (isFromHolder || this.tasks.isStopping) this.finish(id, lost);
    else this.expiries.after(Math.max(grant.expiresAt - performance.now(), 0), () => this.finish(id, lost));
  }
}
