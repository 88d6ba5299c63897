/** What `crawl()` and `accept()` take. */
import {
  FLAG,
  isRecord,
  type Kind,
  oneOrMany,
  type OneOrMany,
  optionChecker,
  TEXT,
} from '../../document/page/arguments.js';
import type { Settings } from '../spider/settings.js';
import type { Spider } from '../spider/spider.js';

/** A spider, its class, its name in the project around the current folder, or its file. */
export type SpiderSource = Spider | (new () => Spider) | string;

export interface CrawlOptions {
  /** As `-a` gives them. */
  readonly args?: Readonly<Record<string, string>>;
  /** As `-s` gives them. */
  readonly settings?: Partial<Settings>;
  /** Files to append to, as with `-o`. */
  readonly output?: OneOrMany<string>;
  /** Files to replace, as with `-O`. */
  readonly overwrite?: OneOrMany<string>;
  /** The file for the changes from the baseline, as with `--changes`. */
  readonly changes?: string;
  /** Begin a new run even if there is one to resume. */
  readonly fresh?: boolean;
  /** The URL of a Redis, as with `--cluster`. The spider must then be given by its name or its file. */
  readonly cluster?: string;
  /** Stops the crawl in good order, so that it can be resumed. */
  readonly signal?: AbortSignal;
  /** Gets each warning and failure. Without it nothing is printed. */
  readonly log?: (line: string) => void;
}

export type AcceptOptions = Pick<CrawlOptions, 'args' | 'settings' | 'signal' | 'log'>;

const OBJECT: Kind = { expected: 'an object', accepts: isRecord };

const SHARED_OPTIONS: Readonly<Record<keyof AcceptOptions, Kind>> = {
  args: {
    expected: 'an object of strings',
    accepts: (value) => isRecord(value) && Object.values(value).every(TEXT.accepts),
  },
  settings: OBJECT,
  signal: { expected: 'an AbortSignal', accepts: (value) => value instanceof AbortSignal },
  log: { expected: 'a function', accepts: (value) => typeof value === 'function' },
};

/** @internal */
export const checkAcceptOptions = optionChecker<AcceptOptions>('accept()', SHARED_OPTIONS);

/** @internal */
export const checkCrawlOptions = optionChecker<CrawlOptions>('crawl()', {
  ...SHARED_OPTIONS,
  output: oneOrMany(TEXT),
  overwrite: oneOrMany(TEXT),
  changes: TEXT,
  fresh: FLAG,
  cluster: TEXT,
});
