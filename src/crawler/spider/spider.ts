import type { Page } from '../../document/page/page.js';
import type { Render } from '../../document/request/render.js';
import type { AnyCallback, Failure, Request } from '../../document/request/request.js';
import { UsageError } from '../../util/errors.js';
import type { AnySink } from '../feeds/sinks.js';
import type { RunSignals } from '../model/run-signals.js';
import { findBlock } from './block-pages.js';
import type { Checks } from './checks.js';
import type { Schema, Transform } from './items.js';
import { addLogAndStats, type Log, type SpiderStats } from './log.js';
import type { Middleware } from './middleware.js';
import type { RunEnd, RunStart } from './run.js';
import type { Settings } from './settings.js';
import { holdLinesOf, requestsFor } from './start-urls.js';

/** Registered, so that a spider is known even if it extends another copy of weir. */
const BRAND: unique symbol = Symbol.for('weir.spider');

/** The base of all spiders. Callbacks are generator methods, sync or async, that yield items and requests. */
export abstract class Spider {
  /** @internal */
  static readonly [BRAND]: boolean = true;

  /** What `weir crawl` calls it. */
  abstract name: string;
  /** A list, or a stream that is read as the crawl needs more. */
  startUrls: Iterable<string> | AsyncIterable<string> = [];
  /** Links are followed only to these domains and those below them. With none, they are followed anywhere. */
  allowedDomains: readonly string[] = [];
  /** Statuses outside 2xx that callbacks want, such as 404. */
  acceptStatuses: readonly number[] = [];
  /** Whether a browser runs each page's scripts first. A request's own `render` wins. */
  render?: Render;
  /** Wrappers around each download, the outermost first. */
  middleware: readonly Middleware[] = [];
  settings: Partial<Settings> = {};
  /** The values given with `-a`. */
  args: Readonly<Record<string, string | undefined>> = {};
  /** The field or fields that identify an item, for tables, changes, diffs and the ids that sinks get. */
  key?: string | readonly string[];
  /** Fields that no comparison of items looks at, such as the time of the crawl. */
  diffIgnore?: readonly string[];
  /** Set this if the callbacks keep no state on `this`, so that they may run on any thread or machine. */
  parallel: boolean = false;

  /** Functions that each item passes through, in order. */
  transforms?: readonly Transform<never>[];
  /** Any Standard Schema. Its output is the item, and an item that it refuses is kept aside. */
  schema?: Schema;
  /** Of the items that agree in this field, or in all these, only the first is kept. */
  unique?: string | readonly string[];
  /** Where items go once they are committed. */
  sinks?: readonly AnySink[];
  /** What a run must meet to be good. The built-in checks apply unless this turns them off, and `false` turns off all. */
  checks?: Checks | boolean;

  /** Writes to the run's log, with secrets masked. */
  declare log: Log;
  /** Counts things for the run's summary and metrics. */
  declare stats: SpiderStats;

  /** Called before anything else, on each start or resume, and on each copy of the spider. It may be async. */
  open?(start: RunStart, signals: RunSignals): unknown;

  /** Called once `open` has returned and the run has ended, in whatever way. It may be async. */
  close?(end: RunEnd): unknown;

  /** The first requests. */
  start(): Iterable<Request> | AsyncIterable<Request> {
    return requestsFor(this.startUrls);
  }

  /** Whether the site has refused a page for want of a login. weir then runs the spider's `*login(page)`, and asks again. */
  isLoggedOut?(page: Page): boolean | Promise<boolean>;

  /** Whether a page is a challenge or a denial, so that its request is tried again. The default knows the usual ones. */
  isBlocked(page: Page): boolean | Promise<boolean> {
    const { status, body, headers } = page;
    return findBlock({ status, body, header: (name) => headers[name] }) !== undefined;
  }

  /** Gets each request that follows from a page. It gives the request or a changed one, or `null` to drop it. */
  onRequest?(request: Request, page: Page): Request | null | void | Promise<Request | null | void>;

  /** The default error callback: it is told of a request that gave no page, and may yield items and requests. */
  onError?(failure: Failure, data?: unknown): Iterable<unknown> | AsyncIterable<unknown> | void | Promise<void>;

  /** The default callback. */
  parse(page: Page, _data?: unknown): Iterable<unknown> | AsyncIterable<unknown> {
    throw new TypeError(
      `${this.constructor.name} has no parse() method, and the request for ${page.url} names no other callback.`,
    );
  }
}

addLogAndStats(Spider.prototype);

/** It goes by the brand, since the spider may extend another copy of weir. */
export function hasOwnBlockTest(spider: Spider): boolean {
  for (
    let owner: object = spider;
    !Object.hasOwn(owner.constructor, BRAND);
    owner = Object.getPrototypeOf(owner) as object
  )
    if (Object.hasOwn(owner, 'isBlocked')) return true;
  return false;
}

export type SpiderClass = new () => Spider;

export function isSpiderClass(value: unknown): value is SpiderClass {
  return typeof value === 'function' && BRAND in value && !Object.hasOwn(value, BRAND);
}

/** A base class can't give its default to a field that a subclass has made a getter. */
export function constructSpider(Class: SpiderClass): Spider {
  try {
    const spider = new Class();
    holdLinesOf(spider.startUrls);
    return spider;
  } catch (error) {
    const field =
      error instanceof TypeError ? /property (\w+) of .* only a getter/.exec(error.message)?.[1] : undefined;
    if (field === undefined) throw error;
    throw new UsageError(`${field} is a field, and can't be a getter. Write ${field} = ..., or set it in open().`);
  }
}

export function methodNameOf(spider: Spider, callback: AnyCallback): string {
  if (Reflect.get(spider, callback.name) === callback) return callback.name;
  const field = Object.entries(spider).find(([, value]) => value === callback);
  if (field !== undefined) return field[0];
  throw new TypeError(
    'A callback must be a method of the spider, such as this.product, so that a stored request can name it.',
  );
}
