import { randomUUID } from 'node:crypto';
import { describe } from '../../../document/page/arguments.js';
import { buildReferer, type Referrer } from '../../../document/request/referrer.js';
import { isRequest } from '../../../document/request/request.js';
import { isSuccess } from '../../../document/request/statuses.js';
import { WeirError } from '../../../util/errors.js';
import { parseData } from '../../../util/json.js';
import { looksLikeLogin } from '../../../util/login-urls.js';
import { addSecrets, maskSecrets } from '../../../util/masking.js';
import { explain } from '../../executor/explain.js';
import { toQueuedRequest } from '../../executor/serialize.js';
import { Call, watched } from '../../executor/watchdog.js';
import { FetchError, Postponed } from '../../model/errors.js';
import { isIdempotent, type QueuedRequest, toDownloadRequest } from '../../model/queued-request.js';
import type { StoredResponse } from '../../model/response.js';
import { deriveClaim, findTarget, type TrailStep, waitOutRetries } from '../lookahead.js';
import type { Attempt, Fetch, MiddlewareContext } from '../middleware.js';
import { buildPage, testPage } from '../page-tests.js';
import { buildRedirect } from '../redirect/redirects.js';

/** No duplicate filter ends a login that goes round in circles. */
const MAX_REQUESTS = 30;
/** A login form often comes with one of these. */
const FORM_STATUSES: readonly number[] = [401, 403];
/** A session that never logs in. */
const GUEST = 'weir guest';

type Access = 'open' | 'refused' | 'failed';

/** One run of the spider's `login`. Each request that it yields is finished, with its callback, before the next. */
export class LoginRun {
  readonly postedTo: string[] = [];
  /** A sentence on how it ended, for when it has not helped. */
  outcome: string = 'It yielded no request.';
  /** The page at which its last request ended. */
  last: TrailStep | undefined;
  private requests: number = 0;
  private advice: string = '';

  /** `refused` is the try that found the session logged out. */
  constructor(
    private readonly context: MiddlewareContext,
    private readonly refused: Attempt,
    private readonly next: Fetch,
  ) {}

  /** Throws a `WeirError` if it can't go on. `isStale`: other refusals may have replaced the form's token or its cookie. */
  async run(refusal: TrailStep, isStale: boolean): Promise<void> {
    const { request } = refusal.attempt.claim;
    const fresh =
      (isStale || refusal.isStandIn === true) && isIdempotent(request)
        ? await this.fetch({ ...request, fileFolder: undefined, render: request.render && {} })
        : refusal;
    if (fresh instanceof FetchError && refusal.isStandIn === true)
      this.advice = `\nThat page is empty: ${fresh.message}.`;
    const isUsable =
      !(fresh instanceof FetchError) &&
      (fresh === refusal || (await testPage(this.context, 'isLoggedOut', fresh.attempt.claim, fresh.response)));
    await this.call('login', isUsable ? fresh : refusal, undefined);
  }

  /** Whether the session is now let in at a URL. */
  async opens(url: string | undefined): Promise<boolean> {
    return url !== undefined && (await this.tryPage(url, this.refused.claim.request.session)) === 'open';
  }

  /** Whether it has ended at a page that a guest is refused, such as an account's. */
  async endsInside(): Promise<boolean> {
    if (this.last === undefined) return false;
    const { attempt, response } = this.last;
    if (attempt.claim.request.method !== 'GET' || looksLikeLogin(new URL(response.url))) return false;
    return (await this.judge(this.last)) === 'open' && (await this.tryPage(response.url, GUEST)) === 'refused';
  }

  private async tryPage(url: string, session: string | undefined): Promise<Access> {
    const { callback, depth, proxy } = this.refused.claim.request;
    const end = await this.fetch({ url, method: 'GET', headers: {}, body: null, callback, depth, session, proxy });
    return end instanceof FetchError ? 'failed' : this.judge(end);
  }

  private async judge({ attempt, response }: TrailStep): Promise<Access> {
    if (await testPage(this.context, 'isLoggedOut', attempt.claim, response)) return 'refused';
    return isSuccess(response.status) ? 'open' : 'failed';
  }

  private async call(method: string, { attempt, response }: TrailStep, data: string | undefined): Promise<void> {
    const { loaded, settings } = this.context;
    const { spider } = loaded;
    const { request: parent } = attempt.claim;
    const page = buildPage(this.context, parent, response);
    const call = new Call(method, parent);
    const referer = settings.referer && !('referer' in settings.headers) ? { url: page.url } : undefined;
    let stopped: { readonly error: unknown } | undefined;
    const run = async (): Promise<void> => {
      const callback = Reflect.get(spider, method) as (...given: unknown[]) => unknown;
      // A callback that only looks at its page need not be a generator.
      const results = (await callback.call(spider, page, data === undefined ? undefined : parseData(data))) ?? [];
      for await (const result of results as AsyncIterable<unknown>) {
        if (!isRequest(result))
          throw new TypeError(`A login and its callbacks yield only requests, not ${describe(result)}.`);
        if (++this.requests > MAX_REQUESTS) throw new TypeError(`A login may make ${MAX_REQUESTS} requests at most.`);
        const queued = toQueuedRequest(spider, result, parent.depth, parent);
        // What the spider's `render` waits for and clicks is on other pages.
        const render = result.render === undefined ? queued.render && {} : queued.render;
        const request = withReferer({ ...queued, render, proxy: queued.proxy ?? parent.proxy }, referer);
        await call
          .waitFor(this.send(request, result.callback !== undefined))
          .catch((error: unknown) => (stopped = { error }));
        if (stopped !== undefined || call.isAbandoned) return;
      }
    };
    await watched(spider, call, run).catch((error: unknown) => {
      throw new WeirError(
        `The login failed: ${explain(loaded, error, method)}, on ${maskSecrets(page.url)}${this.advice}`,
      );
    });
    if (stopped !== undefined) throw stopped.error;
  }

  /** Without a callback, only the refused request can tell whether a failure matters. */
  private async send(request: QueuedRequest, hasCallback: boolean): Promise<void> {
    const { spider } = this.context.loaded;
    addSecrets(request.secretDigests ?? []);
    if (request.method === 'POST') this.postedTo.push(request.url);
    const last = await this.fetch({ ...request, idempotent: request.idempotent ?? true, salt: randomUUID() });
    const end =
      last instanceof FetchError
        ? `failed: ${last.message}`
        : `ended at ${last.response.url} with HTTP ${last.response.status}`;
    this.outcome = `Its ${request.method} to ${request.url} ${end}.`;
    this.last = last instanceof FetchError ? undefined : last;
    if (!hasCallback) return;
    const accepted = [...FORM_STATUSES, ...(request.acceptStatuses ?? spider.acceptStatuses)];
    if (last instanceof FetchError || !(isSuccess(last.response.status) || accepted.includes(last.response.status)))
      throw new WeirError(maskSecrets(`The login failed. ${this.outcome}`));
    await this.call(request.callback, last, request.data);
  }

  /** To the end of its redirects, which may leave `allowedDomains`, as a single sign-on does. */
  private async fetch(first: QueuedRequest): Promise<TrailStep | FetchError> {
    const { context, refused } = this;
    try {
      for (let request = first; ;) {
        if (context.scheduler.isClosed) throw new Postponed();
        const claim = { ...deriveClaim(context, refused.claim, request), parent: undefined };
        const attempt: Attempt = { claim, lease: refused.lease };
        const send = (): Promise<StoredResponse> => this.next(toDownloadRequest(claim), attempt);
        const response = await waitOutRetries(context, send);
        const url = findTarget(context, request, response);
        if (url === undefined) return { attempt, response };
        request = buildRedirect(claim, url, response);
      }
    } catch (error) {
      if (error instanceof FetchError) return error;
      throw error;
    }
  }
}

/** Guards against forged requests look at the `Referer`. */
function withReferer(request: QueuedRequest, page: Referrer | undefined): QueuedRequest {
  const referer = page && buildReferer(page, [request.url]);
  return referer === undefined ? request : { ...request, headers: { referer, ...request.headers } };
}
