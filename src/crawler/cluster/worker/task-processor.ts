import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isSuccess } from '../../../document/request/statuses.js';
import { BodyBudget } from '../../downloader/body/budget.js';
import { Downloader } from '../../downloader/downloader.js';
import { DownloadError } from '../../downloader/faults.js';
import { buildLinkTest } from '../../executor/known-links.js';
import { ThreadCrash } from '../../executor/thread-pool.js';
import { FetchError } from '../../model/errors.js';
import type { CallbackOutput, Executor, LinkTest, MetaRefresh } from '../../model/executor.js';
import type { DownloadRequest, QueuedRequest } from '../../model/queued-request.js';
import type { StoredResponse } from '../../model/response.js';
import { findResponseBlock } from '../../spider/response-block.js';
import type { Settings } from '../../spider/settings.js';
import { hashOfBody } from '../../storage/body-codec.js';
import {
  decodePage,
  decodeRequest,
  type DownloadTask,
  encodePage,
  encodeStoredPage,
  grantDurationMs,
  packOutput,
  type PortablePage,
  type NumberedTask,
  type TaskResult,
} from '../protocol.js';
import type { SharedPages } from '../shared-pages.js';
import type { WorkerChannel } from './channel.js';

/** Does what a task asks: a download, a callback, or the one and then the other. */
export class TaskProcessor {
  downloads: number = 0;
  calls: number = 0;
  private readonly downloader: Downloader;
  private readonly isKnown: LinkTest;
  private readonly bodies: BodyBudget = new BodyBudget();
  /** Holds large files until the coordinator has them. */
  private fileFolder: string | undefined;

  /** `onFault` is for what must stop the worker. */
  constructor(
    private readonly settings: Settings,
    private readonly executor: Executor,
    private readonly channel: WorkerChannel,
    private readonly onFault: (error: unknown) => void,
    private readonly sharedPages?: SharedPages,
  ) {
    this.downloader = new Downloader(settings);
    this.isKnown = buildLinkTest(channel.links, settings.maxDepth);
  }

  async process(task: NumberedTask, token: string): Promise<TaskResult> {
    const { executor } = this;
    const unfinished = { kind: 'returned' as const, token, wasSent: false };
    try {
      if ('download' in task)
        return (await this.download(task, token, () => (unfinished.wasSent = true))) ?? unfinished;
      const request = decodeRequest<QueuedRequest>(task.request);
      return this.finishCall(
        await ('page' in task
          ? executor.run(request, decodePage(task.page), this.isKnown)
          : executor.recover(request, task.failure)),
      );
    } catch (error) {
      if (error instanceof ThreadCrash)
        return { kind: 'crash', cause: error.message, isToBlame: error.isToBlame || task.isAlone };
      if (error instanceof DownloadError) return { kind: 'fault', fault: error.fault };
      if (error instanceof FetchError)
        return { kind: 'fault', fault: { code: 'too-large', message: error.message, sent: true, head: null } };
      this.onFault(error);
      return unfinished;
    } finally {
      this.bodies.hold(task, 0);
    }
  }

  /** Drops the downloads that are under way. */
  async close(): Promise<void> {
    await this.downloader.close();
    if (this.fileFolder !== undefined) rmSync(this.fileFolder, { recursive: true, force: true });
  }

  private async download(
    task: DownloadTask & NumberedTask,
    token: string,
    markSent: () => void,
  ): Promise<TaskResult | undefined> {
    const { settings, executor, channel } = this;
    const sendBy = performance.now() + grantDurationMs(settings, task.download);
    const grantedAt = await channel.askToSend(task.id, token);
    if (grantedAt === undefined) return undefined;
    const epoch = grantedAt - performance.now();
    const late = new AbortController();
    const onSent = (): void => {
      // A worker that was frozen must not send once its lease may have gone to another, or its crawl been resumed.
      if (performance.now() > Math.min(sendBy, channel.coordinatorUntil)) return late.abort();
      markSent();
      void channel.send(task.id, { kind: 'sent' });
    };
    const reserve = (bytes: number): ReturnType<BodyBudget['reserve']> => this.bodies.reserve(task, bytes);
    let download = decodeRequest<DownloadRequest>(task.download);
    if (download.fileFolder !== undefined)
      download = { ...download, fileFolder: (this.fileFolder ??= mkdtempSync(join(tmpdir(), 'weir-files-'))) };
    const fetched = await this.downloader
      .fetch(download, { ...task.options, onSent, reserve, signal: late.signal })
      .catch((error: unknown) => {
        if (!(error instanceof DownloadError && error.fault.code === 'aborted')) throw error;
      });
    if (fetched === undefined) return undefined;
    const response = { ...fetched, fetchedAt: Math.floor(epoch + performance.now()) };
    this.downloads++;
    // Any other response may yet be retried, followed or refused, and that is the coordinator's to decide.
    const isCleared = findResponseBlock(response) === undefined;
    const isGood = isCleared && isSuccess(response.status) && response.rendering?.setback === undefined;
    const request = isGood ? task.request : undefined;
    // The page must be safe before a callback can kill this process: it may be the answer to a POST.
    await channel.send(task.id, {
      kind: 'page',
      page: await this.preparePage(response, isCleared, request !== undefined),
      runsCallback: request !== undefined,
    });
    const { file } = fetched;
    if (file !== undefined)
      await channel.sendFile(task.id, file.path).finally(() => rmSync(file.path, { force: true }));
    return (
      request && this.finishCall(await executor.run(decodeRequest<QueuedRequest>(request), response, this.isKnown))
    );
  }

  /** The coordinator reads no body whose callback runs here, unless it looks like a block page. */
  private async preparePage(
    response: StoredResponse,
    isCleared: boolean,
    runsCallback: boolean,
  ): Promise<PortablePage> {
    if (this.sharedPages !== undefined && runsCallback) {
      const hash = hashOfBody(response.body);
      if (await this.sharedPages.put(hash, response)) return encodeStoredPage(response, hash);
    }
    return { ...encodePage(response), isCleared };
  }

  private finishCall(output: CallbackOutput | MetaRefresh): TaskResult {
    this.calls++;
    return { kind: 'output', output: packOutput(output) };
  }
}
