import type { Failure, FailureKind } from '../../document/request/request.js';
import type { Notice } from './response.js';

export const OTHERS = 'others';

export interface FailureGroup {
  readonly kind: FailureKind;
  readonly reason: string;
  /** They are files of `page.download()`, and not pages. */
  readonly isFile?: boolean;
  count: number;
  readonly examples: string[];
}

export interface NoticeGroup extends Omit<Notice, 'message'> {
  readonly host: string;
  count: number;
}

/** One of the spider's own counters. */
export interface Counter {
  readonly name: string;
  value: number;
  /** The part that `open()` and `start()` counted. */
  atStart?: number;
}

/** What a run has done so far, over all its resumes, as plain data. `extensions/stats-collector.ts` counts it. */
export interface Stats {
  /** Pages that reached a callback. */
  pages: number;
  items: number;
  errors: number;
  /** Requests sent, with retries and robots.txt. */
  requests: number;
  retries: number;
  /** Responses that were challenges or denials, each try by itself. */
  blocked: number;
  /** How often `login` has run. */
  logins: number;
  /** Requests that `onRequest` dropped. */
  droppedRequests: number;
  /** Responses that came from an earlier crawl, unasked or unchanged. */
  reused: number;
  /** Files of `page.download()`: those that came, their size, and those that an earlier crawl had already. */
  files?: { downloaded: number; bytes: number; unchanged: number };
  /** Links that were not followed, with repeats. */
  offsite: number;
  tooDeep: number;
  /** Requests that the run already had for the same callback. */
  duplicateRequests: number;
  /** Links into URL traps, and the first of them. */
  traps?: { count: number; readonly example: string };
  /** Redirects to a request that the run already had, and the first of them. */
  merged?: { count: number; readonly from: string; readonly to: string };
  /** Items left out: by a transform, for a key that the run had seen, and by the schema. */
  dropped: number;
  duplicates: number;
  invalid: number;
  /** Items that were kept because they lack the key that tells duplicates. */
  keyless: number;
  /** How many items are invalid in each field, with the first reason given. */
  readonly issues: { readonly field: string; readonly message: string; count: number }[];
  readonly failures: FailureGroup[];
  readonly notices: NoticeGroup[];
  /** How many items have a value in each field, in the order of first sight. */
  readonly fields: { readonly name: string; filled: number }[];
  counters?: Counter[];
}

/** How a good run's items compare with those last seen. */
export interface ChangeCounts {
  /** The run that they were compared with. */
  readonly baseline: number | null;
  added: number;
  changed: number;
  gone: number;
  /** Items that are kept as last seen, because their pages could not be fetched or the schema refused them. */
  unfetched: number;
  /** The run's items that lack their key, and the keys that several of its items have. */
  keyless: number;
  repeatedKeys: number;
}

/** The counts are of the whole run, over all its resumes. */
export interface RunSummary {
  /** The run's number in the store. */
  readonly run: number;
  /** `stopped` is by a limit or an interruption. `failed` is whatever makes the command exit with 1. */
  readonly status: 'finished' | 'stopped' | 'failed';
  readonly pages: number;
  readonly items: number;
  readonly dropped: number;
  readonly duplicates: number;
  readonly invalid: number;
  /** Requests that gave no page, and callbacks that threw. */
  readonly errors: number;
  /** A sentence for each check that failed. */
  readonly failedChecks: readonly string[];
  /** What the spider has counted with `this.stats.inc()`, if anything. */
  readonly counters?: Readonly<Record<string, number>>;
  /** Present if the run has delivered its changes. */
  readonly changes?: Readonly<ChangeCounts>;
}

export function countersByName({ counters = [] }: Stats): Record<string, number> {
  return Object.fromEntries(counters.map(({ name, value }) => [name, value]));
}

export type LimitName = 'maxPages' | 'maxItems' | 'maxTimeMs' | 'maxErrors';

/** Why a run stopped before its end. `unwanted` means that nobody reads its output any more. */
export type StopReason = LimitName | 'interrupted' | 'unwanted';

export interface Progress {
  readonly summary: Stats;
  /** Requests that wait or are under way. */
  readonly queued: number;
  /** The share of the work that is done, from 0 to 1, where that can be known. */
  readonly fraction?: number;
}

export function emptyStats(): Stats {
  const counts = { pages: 0, items: 0, errors: 0, requests: 0, retries: 0, reused: 0, offsite: 0, tooDeep: 0 };
  return {
    ...counts,
    blocked: 0,
    logins: 0,
    droppedRequests: 0,
    duplicateRequests: 0,
    dropped: 0,
    duplicates: 0,
    invalid: 0,
    keyless: 0,
    issues: [],
    failures: [],
    notices: [],
    fields: [],
  };
}

/** No callback threw or killed the process, and a start page could be had. */
export function hasSucceeded(summary: Stats): boolean {
  return summary.pages > 0 && !hasBrokenCode(summary);
}

export function countMissing({ failures }: Pick<Stats, 'failures'>): number {
  return failures.reduce((sum, { kind, count }) => sum + (kind === 'missing' ? count : 0), 0);
}

export function hasBrokenCode({ failures }: Stats): boolean {
  return failures.some(breaksRun);
}

export function breaksRun({ kind }: Pick<Failure, 'kind'>): boolean {
  return kind === 'callback' || kind === 'crash';
}

/** Whether a page was left out on purpose, or never fetched. A block that has a status is the site's, and is an error. */
export function isLeftOut({ kind, status }: Pick<Failure, 'kind' | 'status'>): boolean {
  return kind === 'robots' || kind === 'missing' || kind === 'skipped' || (kind === 'blocked' && status === undefined);
}

/** A callback's message names its page already. */
export function failureLine({ kind, url, message }: Failure): string {
  return kind === 'callback' ? message : `Gave up on ${url}: ${message}`;
}
