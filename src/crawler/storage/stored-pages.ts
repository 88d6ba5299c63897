import { onlyLooked } from '../model/dedupe-key.js';
import type { StoredRuns } from './history.js';
import type { PageCache } from './page-cache.js';
import type { ResponseRecord } from './page-record.js';
import type { DoneRequest, RunRecord } from './tables.js';

export interface StoredPage {
  readonly run: RunRecord;
  readonly fingerprint: string;
  /** Those that asked for it. An imported page has none. */
  readonly callbacks: readonly string[];
  /** Whether a request took it for a page or a redirect, and not for a failure. */
  readonly wasAccepted: boolean;
  /** The fingerprint of a plain request for it, if a gate made it take another. */
  readonly page: string | undefined;
  /** What its request's headers add to its name. */
  readonly variant: string | undefined;
  readonly record: ResponseRecord;
}

export interface RecordedRequest extends Omit<StoredPage, 'record'> {
  readonly url: string;
  readonly login?: DoneRequest['login'];
  readonly hadResponse: boolean;
}

export function keepsPages(run: RunRecord): boolean {
  return run.kind === 'crawl' || run.fetchesMissing === true;
}

/** A crawl, and the reparses that downloaded what it lacks. */
export function runsWithPagesOf(store: StoredRuns, crawl: RunRecord): RunRecord[] {
  return [
    crawl,
    ...store
      .runs()
      .filter((run) => run.replays === crawl.id && keepsPages(run))
      .reverse(),
  ];
}

/** Each request that a run has committed, once, in the order of commits. */
export function* listFingerprints(store: StoredRuns, run: RunRecord): Iterable<RecordedRequest> {
  const history = store.historyOf(run);
  for (const request of history.requests()) {
    const { url, fingerprint, position, login, variant } = request;
    if (onlyLooked(request)) continue;
    const requests = history.requestsOf(fingerprint, request);
    if (!requests.includes(request) || requests.some((other) => other.position < position)) continue;
    yield {
      run,
      url,
      login,
      variant,
      fingerprint,
      callbacks: requests.map(({ callback }) => callback).filter((callback) => callback !== ''),
      page: requests.find(({ page }) => page !== undefined)?.page,
      wasAccepted: requests.some(({ failure }) => failure === undefined),
      hadResponse: requests.some(({ hadNoResponse }) => hadNoResponse !== true),
    };
  }
}

/** The responses that a run keeps, without their bodies. Redirects and 404s are among them. */
export async function* storedPagesOf(
  store: StoredRuns & { readonly cache: PageCache },
  run: RunRecord,
): AsyncIterable<StoredPage> {
  for (const fingerprint of listFingerprints(store, run)) {
    const record = await store.cache.record(run.id, fingerprint.fingerprint);
    if (record !== undefined) yield { ...fingerprint, record };
  }
}
