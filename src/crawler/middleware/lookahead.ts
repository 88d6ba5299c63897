/**
 * A redirect to a login or a challenge must not be stored as its page, and only where it ends tells what it is. So
 * where that matters, a try follows its redirects at once, and their own requests later find their answers waiting.
 */
import { isSuccess } from '../../document/request/statuses.js';
import { splitUserInfo } from '../../util/urls.js';
import { isRedirect } from '../downloader/location.js';
import { pageOf, refreshOf } from '../executor/inline-executor.js';
import { BlockError, FetchError, Postponed } from '../model/errors.js';
import { findLogin } from '../model/fingerprint.js';
import type { Claim } from '../model/job-state.js';
import { type DownloadRequest, isIdempotent, type QueuedRequest, toDownloadRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { OffsiteFilter } from '../scheduler/offsite-filter.js';
import { packedBodyOf } from '../storage/packed-response.js';
import type { Attempt, DownloaderMiddleware, Fetch, MiddlewareContext } from './middleware.js';
import { buildRedirect, readLocation } from './redirect/redirects.js';

/** An answer that is dropped from memory is asked for again. */
const MAX_KEPT_BYTES = 64 * 2 ** 20;
const MAX_KEPT_ANSWERS = 1024;
const POLL_MS = 10;
const CHALLENGE_PATH = /[/._-](?:captcha|challenge|blocked|sorry|(?:access)?denied|robot-?check|verify)(?:[/._-]|$)/i;

/** One request of a try, and its answer. */
export interface TrailStep {
  readonly attempt: Attempt;
  readonly response: StoredResponse;
  /** It has only the URL of a page that could not be fetched. */
  readonly isStandIn?: boolean;
}

/** A try's own answer first, and then those that it redirected to. */
export interface Trail {
  readonly steps: readonly TrailStep[];
  /** The redirect from the last of them that could not be followed, with its error if it was tried. */
  readonly unseen?: { readonly claim: Claim; readonly error?: FetchError };
}

/** What the logins need of a try. */
export interface LoginGuard {
  /** Whether a redirect may be a refusal, by its target alone. */
  mayLeadToLogin(from: string, to: string): boolean;
  /** Gives the first trail that is not logged out. */
  run(attempt: Attempt, load: () => Promise<Trail>, next: Fetch): Promise<Trail>;
}

/** Where a response sends its reader on to, as the scraper would find. */
export function findTarget(
  { settings, loaded }: MiddlewareContext,
  request: QueuedRequest,
  response: StoredResponse,
): string | undefined {
  const { status } = response;
  if (!isSuccess(status))
    return (request.acceptStatuses ?? loaded.spider.acceptStatuses).includes(status) && request.fileFolder === undefined
      ? undefined
      : readLocation(response)?.href;
  return settings.metaRefresh && request.fileFolder === undefined
    ? refreshOf(pageOf(response, settings))?.refreshTo
    : undefined;
}

/** A claim for a request that is not in the frontier, made on behalf of one that is. */
export function deriveClaim({ jobState }: MiddlewareContext, from: Claim, request: QueuedRequest): Claim {
  const userInfo = findLogin(request) && from.address && splitUserInfo(from.address)[0];
  const address = userInfo ? request.url.replace('//', () => `//${userInfo}@`) : undefined;
  return { ...from, request, address, fingerprint: jobState.fingerprints.ofRequest(request), failedTries: 0 };
}

/** Makes tries until one ends. A claim that is not in the frontier can't go back there to wait. */
export async function waitOutRetries<Result>(
  { scheduler }: Pick<MiddlewareContext, 'scheduler'>,
  tryOnce: () => Promise<Result>,
  mustLeave?: () => boolean,
): Promise<Result> {
  for (;;) {
    try {
      return await tryOnce();
    } catch (error) {
      if (!(error instanceof Postponed) || scheduler.isClosed || mustLeave?.() === true) throw error;
      await scheduler.sleep(Math.max(error.ms, POLL_MS));
    }
  }
}

function nameHop({ chain, redirectedFrom, method, url }: QueuedRequest): string {
  return `${chain?.id} ${redirectedFrom?.length} ${method} ${splitUserInfo(url)[1]}`;
}

function isFile({ request }: Claim): boolean {
  return request.fileFolder !== undefined;
}

function sizeOf(answer: TrailStep | FetchError): number {
  return answer instanceof FetchError ? 0 : (packedBodyOf(answer.response) ?? answer.response.body).length;
}

export class LookaheadMiddleware implements DownloaderMiddleware {
  private readonly kept: Map<string, TrailStep | FetchError> = new Map();
  private keptBytes: number = 0;

  /** With `seesAll` it follows each redirect, and otherwise only one to a URL that looks like a challenge's. */
  constructor(
    private readonly context: MiddlewareContext,
    private readonly offsite: OffsiteFilter,
    private readonly seesAll: boolean,
    private readonly logins: LoginGuard | undefined,
  ) {}

  async fetch(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const { claim } = attempt;
    const kept = claim.request.chain && this.take(nameHop(claim.request));
    if (kept instanceof FetchError) throw kept;
    if (kept !== undefined) {
      attempt.sent = kept.attempt.sent;
      return kept.response;
    }
    if (this.logins !== undefined) {
      const load = async (): Promise<Trail> => this.follow({ attempt, response: await next(request, attempt) }, next);
      return this.keep(await this.logins.run(attempt, load, next));
    }
    const response = await next(request, attempt);
    return this.seesAll || isRedirect(response) ? this.keep(await this.follow({ attempt, response }, next)) : response;
  }

  private async follow(first: TrailStep, next: Fetch): Promise<Trail> {
    const steps = [first];
    for (let step = first; ; steps.push(step)) {
      const claim = await this.findHop(step, first);
      if (claim === undefined) return { steps };
      if (!this.offsite.allows(claim.request.url)) return { steps, unseen: { claim } };
      try {
        step = await this.fetchHop(claim, first.attempt, next);
      } catch (error) {
        if (!(error instanceof FetchError) || error instanceof BlockError) throw error;
        return { steps, unseen: { claim, error } };
      }
    }
  }

  /** The request that an answer leads to, if it is worth a look. */
  private async findHop(step: TrailStep, first: TrailStep): Promise<Claim | undefined> {
    const { store, run } = this.context;
    const { claim } = step.attempt;
    let request: QueuedRequest;
    try {
      const url = findTarget(this.context, claim.request, step.response);
      if (url === undefined) return undefined;
      request = { ...buildRedirect(claim, url, step.response), fileFolder: undefined };
    } catch (error) {
      // The scraper reports a bad redirect.
      if (error instanceof FetchError) return undefined;
      throw error;
    }
    const isSuspect =
      CHALLENGE_PATH.test(new URL(request.url).pathname) ||
      this.logins?.mayLeadToLogin(claim.request.url, request.url) === true;
    // Any other redirect says that a POST was carried out, and its target is then tried by itself.
    if (!isSuspect && step === first && (!this.seesAll || !isIdempotent(claim.request) || isFile(claim)))
      return undefined;
    const hop = deriveClaim(
      this.context,
      claim,
      isIdempotent(request) ? request : { ...request, method: 'GET', body: null, idempotent: undefined },
    );
    // What the run has stored has passed the same tests.
    return isSuspect || (await store.cache.record(run.id, hop.fingerprint)) === undefined ? hop : undefined;
  }

  /** A block counts against the request that led to it, which is the one to ask for again. */
  private async fetchHop(claim: Claim, first: Attempt, next: Fetch): Promise<TrailStep> {
    const attempt: Attempt = { claim, lease: first.lease };
    const mayRetry = isIdempotent(first.claim.request);
    claim.failedTries = first.claim.failedTries;
    first.lease.end();
    try {
      const send = (): Promise<StoredResponse> => next(toDownloadRequest(claim), attempt);
      return { attempt, response: await waitOutRetries(this.context, send, () => attempt.isBlocked === true) };
    } catch (error) {
      if (attempt.isBlocked !== true || !(error instanceof Postponed)) throw error;
      first.claim.failedTries = claim.failedTries;
      throw mayRetry ? error : new BlockError(`redirect to a block`, 302);
    }
  }

  private keep({ steps: [first, ...hops], unseen }: Trail): StoredResponse {
    // What was looked at as a page is no answer for a file.
    if (isFile(first.attempt.claim)) return first.response;
    for (const step of hops) this.put(step.attempt.claim.request, step);
    if (unseen?.error !== undefined) this.put(unseen.claim.request, unseen.error);
    return first.response;
  }

  private put(request: QueuedRequest, answer: TrailStep | FetchError): void {
    const key = nameHop(request);
    this.take(key);
    // The request of a redirect to a page that the run has never comes.
    for (const oldest of this.kept.keys()) {
      if (this.kept.size < MAX_KEPT_ANSWERS && this.keptBytes < MAX_KEPT_BYTES) break;
      this.take(oldest);
    }
    this.kept.set(key, answer);
    this.keptBytes += sizeOf(answer);
  }

  private take(key: string): TrailStep | FetchError | undefined {
    const answer = this.kept.get(key);
    if (answer !== undefined && this.kept.delete(key)) this.keptBytes -= sizeOf(answer);
    return answer;
  }
}
