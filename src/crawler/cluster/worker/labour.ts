import { isSuccess } from '../../../document/request/statuses.js';
import { BodyBudget } from '../../downloader/body/budget.js';
import { Downloader } from '../../downloader/downloader.js';
import { DownloadError, faultOf } from '../../downloader/faults.js';
import { FetchError, type DownloadRequest, type StoredResponse } from '../../model/queued-request.js';
import type { Settings } from '../../spider/settings.js';
import type { FrameWriter } from '../frames.js';
import {
  type Assignment,
  type CallbackTask,
  clock,
  type Download,
  portablePage,
  type PortablePage,
  restored,
  type TaskProgress,
} from '../protocol.js';
import type { Callbacks } from './callbacks.js';

/** Carries out assignments, and reports each step. */
export class Labour {
  downloads: number = 0;
  calls: number = 0;
  private readonly downloader: Downloader;
  private readonly bodies: BodyBudget = new BodyBudget();
  private isClosed: boolean = false;

  constructor(
    private readonly settings: Settings,
    private readonly callbacks: Callbacks,
    private readonly frames: FrameWriter,
  ) {
    this.downloader = new Downloader(settings);
  }

  /** Throws only what must stop the worker. */
  async perform({ id, startBy, epoch, work }: Assignment): Promise<void> {
    if (clock() > startBy) return;
    const report = (step: TaskProgress): void => {
      if (!this.isClosed) this.frames.write({ ...step, id });
    };
    report({ kind: 'taken' });
    try {
      const call = 'order' in work ? await this.download(work, startBy + this.settings.timeoutMs, epoch, report) : work;
      const end = call && (await this.callbacks.call(call));
      if (end === undefined) return;
      this.calls++;
      report(end);
    } finally {
      this.bodies.hold(work, 0);
    }
  }

  /** Drops the downloads that are under way. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.downloader.close();
  }

  /** Gives the callback to go on to, if there is one. */
  private async download(
    work: Download,
    sendBy: number,
    epoch: number,
    report: (step: TaskProgress) => void,
  ): Promise<CallbackTask | undefined> {
    let page: PortablePage;
    try {
      const response = await this.fetch(work, sendBy, () => report({ kind: 'sent' }));
      page = portablePage({ ...response, fetchedAt: Math.floor(epoch + clock()) });
    } catch (error) {
      if (!(error instanceof FetchError)) throw error;
      const tooLarge = { code: 'too-large', message: error.message, sent: true, head: null } as const;
      report({ kind: 'fault', fault: error instanceof DownloadError ? error.fault : tooLarge });
      return undefined;
    }
    this.downloads++;
    // Any other response may yet be retried, followed or refused, and that is the coordinator's to decide.
    const isGood = isSuccess(page.head.status) && page.head.rendering?.setback === undefined;
    const call = isGood && work.request !== undefined ? { request: work.request, page } : undefined;
    report({ kind: 'page', page, goesOn: call !== undefined });
    // The page must be safe before a callback can kill this process: it may be the answer to a POST.
    if (call !== undefined) await this.frames.flush();
    return call;
  }

  /** A worker that was frozen while it connected must not send once its host's turn may have gone to another. */
  private async fetch(work: Download, sendBy: number, onSent: () => void): Promise<StoredResponse> {
    const { order, options } = work;
    const late = new AbortController();
    const onSending = (): void => (clock() > sendBy ? late.abort() : onSent());
    try {
      return await this.downloader.fetch(restored<DownloadRequest>(order), {
        ...options,
        onSent: onSending,
        signal: late.signal,
        reserve: (bytes) => this.bodies.reserve(work, bytes),
      });
    } catch (error) {
      if (!late.signal.aborted) throw error;
      throw faultOf('timeout', `timed out after ${this.settings.timeoutMs} ms (timeoutMs) before it could be sent`);
    }
  }
}
