import { Request } from '../model/request.js';
import type { Page } from '../page/page.js';
import type { Settings } from './settings.js';

/** Registered, so that a spider is known even if it extends another copy of weir. */
const BRAND: unique symbol = Symbol.for('weir.spider');

/** The base of all spiders. Callbacks are generator methods, sync or async, that yield items and requests. */
export abstract class Spider {
  static readonly [BRAND]: boolean = true;

  /** What `weir crawl` calls it. */
  abstract name: string;
  startUrls: readonly string[] = [];
  settings: Partial<Settings> = {};
  /** The values given with `-a`. */
  args: Readonly<Record<string, string | undefined>> = {};
  /** The field that identifies an item, for diffs. */
  key?: string;
  /** Set this if the callbacks keep no state on `this`, so that they may run on any thread or machine. */
  parallel: boolean = false;

  /** The first requests. */
  start(): Iterable<Request> | AsyncIterable<Request> {
    return this.startUrls.map((url) => new Request(url));
  }

  /** The default callback. */
  parse(page: Page, _data?: unknown): Iterable<unknown> | AsyncIterable<unknown> {
    throw new TypeError(
      `${this.constructor.name} has no parse() method, and the request for ${page.url} names no other callback.`,
    );
  }
}

export type SpiderClass = new () => Spider;

export function isSpiderClass(value: unknown): value is SpiderClass {
  return typeof value === 'function' && BRAND in value && !Object.hasOwn(value, BRAND);
}
