import { flag, oneOf, readList, type Rule, type Rules, text, wholeNumber } from '../../util/setting-rules.js';
import { DEDUPE_SETTINGS } from '../model/dedupe-rules.js';
import { LOG_LEVELS, type LogLevel } from '../model/log.js';
import type { Extension } from '../model/run-signals.js';

export interface CrawlSettings {
  /** The least gap between the starts of two requests to a host. A longer Crawl-delay wins. */
  delayMs: number;
  /** Requests in flight to one host. */
  perHost: number;
  /** Requests in flight in all. */
  concurrency: number;
  /** Obey robots.txt. */
  robots: boolean;
  /** How often to retry after a transient error, such as a timeout or a 503. */
  retries: number;
  /** The mean wait before the first retry. It doubles with each one. */
  retryDelayMs: number;
  /** The longest pause that a Retry-After header can cause. */
  maxRetryAfterMs: number;
  /** What to do with a page that an earlier crawl stored: ask whether it changed, or use it. `off` stores none. */
  cache: 'revalidate' | 'prefer' | 'off';
  /** Follow `<meta http-equiv=refresh>` like a redirect. */
  metaRefresh: boolean;
  /** The most links to follow from a start request. */
  maxDepth: number | null;
  /** More URL parameters that don't make a request another. `*` is any text, and `-name` makes a built-in one count. */
  ignoreParams: readonly string[];
  /** The same for a request's headers. */
  ignoreHeaders: readonly string[];
  /** The most links to follow that each repeat a parameter or a segment of their URL once more. */
  maxUrlGrowth: number | null;
  /** Pause the crawl after this many pages. */
  maxPages: number | null;
  /** Pause the crawl once it has this many items. */
  maxItems: number | null;
  /** Pause the crawl after this long. */
  maxTimeMs: number | null;
  /** Pause the crawl after this many errors. */
  maxErrors: number | null;
  /** The longest that a callback or middleware may take over one request. */
  callbackTimeoutMs: number | null;
  /** The most that a callback may yield for one page. */
  maxOutputBytes: number | null;
  /** How progress and faults are written to standard error. */
  logFormat: 'text' | 'json';
  /** The time between lines of progress, where standard error is not a terminal. */
  logEveryMs: number;
  /** The lowest level of a spider's `this.log` that is shown. */
  logLevel: LogLevel;
  /** Functions that listen to each run's signals. */
  extensions: readonly Extension[];
  /** An unfinished crawl that began longer ago than this is not resumed. */
  resumeWithinMs: number | null;
  /** After a good crawl, prune all but this many of those with the same spider and arguments. */
  keepRuns: number | null;
  /** The store's folder, under the project's root. */
  dataDir: string;
}

function limit(least: number): Rule<number | null> {
  const { expected, read } = wholeNumber(least, least);
  return {
    fallback: null,
    expected: `${expected}, or "none"`,
    read: (value) => (value === null || value === 'none' || value === Infinity ? null : read(value)),
  };
}

const NAMES: Rule<readonly string[]> = {
  fallback: [],
  expected: 'a list of names, such as ["ref", "track_*", "-utm_content"]',
  read(value) {
    const names = readList(value);
    return names?.every((name) => /^-?[^\s=&;?-][^\s=&;?]*$/.test(name)) === true ? names : undefined;
  },
};

export const CRAWL_RULES: Rules<CrawlSettings> = {
  delayMs: wholeNumber(1000, 0),
  perHost: wholeNumber(2, 1),
  concurrency: wholeNumber(64, 1),
  robots: flag(true),
  retries: wholeNumber(3, 0),
  retryDelayMs: wholeNumber(500, 0),
  maxRetryAfterMs: wholeNumber(600_000, 0),
  cache: oneOf('revalidate', ['revalidate', 'prefer', 'off']),
  metaRefresh: flag(true),
  maxDepth: limit(0),
  ignoreParams: NAMES,
  ignoreHeaders: NAMES,
  maxUrlGrowth: { ...limit(1), fallback: DEDUPE_SETTINGS.maxUrlGrowth },
  maxPages: limit(1),
  maxItems: limit(1),
  maxTimeMs: limit(1),
  maxErrors: limit(1),
  callbackTimeoutMs: { ...limit(1), fallback: 60_000 },
  maxOutputBytes: { ...limit(1), fallback: 100_000_000 },
  logFormat: oneOf('text', ['text', 'json']),
  logEveryMs: wholeNumber(10_000, 1),
  logLevel: oneOf('info', LOG_LEVELS),
  extensions: {
    fallback: [],
    expected: 'a list of functions, each (signals) => { signals.on(...) }',
    read: (value) =>
      Array.isArray(value) && value.every((each) => typeof each === 'function') ? (value as Extension[]) : undefined,
  },
  resumeWithinMs: limit(0),
  keepRuns: limit(1),
  dataDir: text('.weir'),
};
