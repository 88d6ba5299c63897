import { Page } from '../../document/page/page.js';
import type { HttpRequest } from '../../document/request/request.js';
import { WeirError } from '../../util/errors.js';
import { parseData } from '../../util/json.js';
import type { QueuedRequest } from '../model/queued-request.js';
import { hooksOf } from '../spider/hooks.js';
import type { Spider } from '../spider/spider.js';
import { OutputCollector } from './output-collector.js';

/** A request as a crawl would queue it. */
export interface YieldedRequest extends HttpRequest {
  /** The name of the spider's method. */
  readonly callback: string;
  readonly data: unknown;
}

export interface CallbackResult {
  readonly items: Record<string, unknown>[];
  readonly requests: YieldedRequest[];
}

type Results = Iterable<unknown> | AsyncIterable<unknown>;
type CallbackName<Owner> = string &
  { [Name in keyof Owner]: Owner[Name] extends (page: Page, data: never) => Results ? Name : never }[keyof Owner];
type DataFor<Method> = Method extends (page: Page, ...data: infer Data) => unknown ? Data : never;

function yielded({ url, method, headers, body, callback, data }: QueuedRequest): YieldedRequest {
  return { url, method, headers, body, callback, data: data === undefined ? undefined : parseData(data) };
}

/**
 * Runs one of a spider's callbacks on a page, for a test, with no network and no store. What it yields passes through
 * the spider's transforms and schema, and whatever a crawl would refuse or keep aside is an error.
 */
export async function runCallback<Owner extends Spider, Name extends CallbackName<Owner>>(
  spider: Owner,
  name: Name,
  page: Page,
  ...[data]: DataFor<Owner[Name]>
): Promise<CallbackResult> {
  if (typeof spider === 'function') throw new TypeError('runCallback() takes a spider, not its class. Use new.');
  const callback: unknown = typeof name === 'string' ? spider[name] : undefined;
  if (typeof callback !== 'function')
    throw new TypeError(`runCallback() takes the name of one of the spider's methods, such as 'parse'.`);
  if (!(page instanceof Page))
    throw new TypeError('runCallback() takes a page. Make one with parse(bytesOrText, { url }).');

  const request = { url: page.url, method: 'GET', headers: {}, body: null, callback: name, depth: 0 };
  const collector = new OutputCollector(spider, 1, undefined, request, page);
  await collector.gather(Reflect.apply(callback, spider, [page, data]), name);
  await collector.gather(hooksOf(spider)?.requestsAfter?.(page, request) ?? [], name);
  const { items, requests, invalid = [] } = await collector.completeOffline();
  if (invalid.length > 0) {
    const reasons = invalid[0].issues.map(({ field, message }) => `\n  ${field || 'the item'}: ${message}`);
    throw new WeirError(`The spider's schema refuses ${invalid[0].item}${reasons.join('')}`);
  }
  return { items: items.map((item) => JSON.parse(item) as Record<string, unknown>), requests: requests.map(yielded) };
}
