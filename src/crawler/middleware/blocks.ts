import { isSuccess } from '../../document/request/statuses.js';
import { hostOf } from '../../util/urls.js';
import { DownloadError } from '../downloader/faults.js';
import { isRedirect } from '../downloader/location.js';
import { BlockError } from '../model/errors.js';
import type { Claim } from '../model/job-state.js';
import type { DownloadRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import { findResponseBlock } from '../spider/response-block.js';
import { hasOwnBlockTest } from '../spider/spider.js';
import type { Attempt, DownloaderMiddleware, Fetch, MiddlewareContext } from './middleware.js';
import { testPage } from './page-tests.js';
import type { ProxyMiddleware } from './proxy/middleware.js';

/** Turns a challenge page or a denial into an error that is retried, so that it is never stored. */
export class BlockMiddleware implements DownloaderMiddleware {
  readonly hasOwnTest: boolean;

  constructor(
    private readonly context: MiddlewareContext,
    private readonly proxies: ProxyMiddleware,
  ) {
    this.hasOwnTest = hasOwnBlockTest(context.loaded.spider);
  }

  async fetch(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const response = await (request.render === undefined
      ? next(request, attempt)
      : this.render(request, attempt, next));
    const found = this.findReason(attempt.claim, response);
    const reason = typeof found === 'object' ? await found : found;
    if (reason === undefined) return response;
    attempt.isBlocked = true;
    throw this.report(attempt.claim, response, reason);
  }

  /** Gives a word or two on why the response is a block, if it is one. */
  findReason(claim: Claim, response: StoredResponse): Promise<string | undefined> | string | undefined {
    const { status } = response;
    if (status === 304 || isRedirect(response)) return undefined;
    const { spider } = this.context.loaded;
    if (this.hasOwnTest) return this.askSpider(claim, response);
    const kind = findResponseBlock(response);
    if (kind !== 'denied') return kind && 'challenge page';
    const isAccepted = !isSuccess(status) && (claim.request.acceptStatuses ?? spider.acceptStatuses).includes(status);
    if (isAccepted) return undefined;
    if (spider.isLoggedOut === undefined) return 'access denied';
    return testPage(this.context, 'isLoggedOut', claim, response).then((isOut) =>
      isOut ? undefined : 'access denied',
    );
  }

  /** Counts a block, slows its host and turns it to other proxies. Gives the error for the request. */
  report(claim: Claim, { status }: StoredResponse, reason: string): BlockError {
    const { scheduler, signals } = this.context;
    signals.emit('responseBlocked');
    scheduler.slowDown(hostOf(claim.request.url));
    this.proxies.noteBlocked(claim);
    return new BlockError(reason, status);
  }

  private render(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const canLogIn = this.context.loaded.spider.isLoggedOut !== undefined;
    return next({ ...request, canLogIn }, attempt).catch((error: unknown) => this.findRefusal(attempt.claim, error));
  }

  /** A refusal lacks what a rendering waits for. Gives it as a response, and throws any other failure again. */
  private async findRefusal(claim: Claim, error: unknown): Promise<StoredResponse> {
    const { html, head } = error instanceof DownloadError ? error.fault : { html: undefined, head: null };
    if (html === undefined || head === null) throw error;
    const response: StoredResponse = {
      url: claim.request.url,
      status: head.status,
      headers: [
        ...head.headers.filter(([name]) => name !== 'content-type'),
        ['content-type', 'text/html; charset=utf-8'],
      ],
      body: Buffer.from(html),
      declaredCharset: 'utf-8',
      fetchedAt: Date.now(),
    };
    if ((await this.findReason(claim, response)) !== undefined) return response;
    if (
      this.context.loaded.spider.isLoggedOut !== undefined &&
      (await testPage(this.context, 'isLoggedOut', claim, response))
    )
      return response;
    throw error;
  }

  private async askSpider(claim: Claim, response: StoredResponse): Promise<string | undefined> {
    return (await testPage(this.context, 'isBlocked', claim, response)) ? 'isBlocked()' : undefined;
  }
}
