import { onlyLooked } from '../model/redirect-chain.js';
import type { SnapshotRecord } from './page-cache.js';
import type { Store } from './store.js';
import type { DoneVisit, RunRecord } from './tables.js';

export interface StoredPage {
  readonly run: RunRecord;
  readonly exchange: string;
  /** Those that asked for it. An imported page has none. */
  readonly callbacks: readonly string[];
  /** Whether a visit took it for a page or a redirect, and not for a failure. */
  readonly wasAccepted: boolean;
  /** The exchange of a plain request for it, if a gate made it take another. */
  readonly page: string | undefined;
  /** What its request's headers add to its name. */
  readonly variant: string | undefined;
  readonly record: SnapshotRecord;
}

export interface Exchange extends Omit<StoredPage, 'record'> {
  readonly url: string;
  readonly login?: DoneVisit['login'];
  readonly hadResponse: boolean;
}

export function keepsPages(run: RunRecord): boolean {
  return run.kind === 'crawl' || run.fetchesMissing === true;
}

/** A crawl, and the reparses that downloaded what it lacks. */
export function runsWithPagesOf(store: Store, crawl: RunRecord): RunRecord[] {
  return [
    crawl,
    ...store
      .runs()
      .filter((run) => run.replays === crawl.id && keepsPages(run))
      .reverse(),
  ];
}

/** Each exchange that a run has committed, once, in the order of commits. */
export function* exchangesOf(store: Store, run: RunRecord): Iterable<Exchange> {
  const history = store.historyOf(run);
  for (const visit of history.visits()) {
    const { url, exchange, position, login, variant } = visit;
    if (onlyLooked(visit)) continue;
    const visits = history.visitsOf(exchange, visit);
    if (!visits.includes(visit) || visits.some((other) => other.position < position)) continue;
    yield {
      run,
      url,
      login,
      variant,
      exchange,
      callbacks: visits.map(({ callback }) => callback).filter((callback) => callback !== ''),
      page: visits.find(({ page }) => page !== undefined)?.page,
      wasAccepted: visits.some(({ failure }) => failure === undefined),
      hadResponse: visits.some(({ hadNoResponse }) => hadNoResponse !== true),
    };
  }
}

/** The responses that a run keeps, without their bodies. Redirects and 404s are among them. */
export async function* storedPagesOf(store: Store, run: RunRecord): AsyncIterable<StoredPage> {
  for (const exchange of exchangesOf(store, run)) {
    const record = await store.cache.record(run.id, exchange.exchange);
    if (record !== undefined) yield { ...exchange, record };
  }
}
