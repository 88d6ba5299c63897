import { isRequest } from '../model/request.js';
import type { Visit } from '../model/visit.js';
import { Page } from '../page/page.js';
import { serializeItem, visitOf } from '../runner/serialize.js';
import { hooksOf } from '../spider/hooks.js';
import type { Spider } from '../spider/spider.js';

/** A request as a crawl would queue it. */
export interface YieldedRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | Uint8Array | null;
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

function yielded({ url, method, headers, body, callback, data }: Visit): YieldedRequest {
  return { url, method, headers, body, callback, data: data === undefined ? undefined : JSON.parse(data) };
}

/**
 * Runs one of a spider's callbacks on a page, for a test, with no network and no store. What it yields is checked and
 * copied as in a crawl, so whatever a crawl would refuse is an error here too.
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

  const results: unknown = await Reflect.apply(callback, spider, [page, data]);
  if (
    typeof results !== 'object' ||
    results === null ||
    !(Symbol.iterator in results || Symbol.asyncIterator in results)
  )
    throw new TypeError(`A callback must be a generator: write *${name}(...), and yield its items.`);
  const gathered: CallbackResult = { items: [], requests: [] };
  const take = (result: unknown): void => {
    if (isRequest(result)) gathered.requests.push(yielded(visitOf(spider, result, 1)));
    else gathered.items.push(JSON.parse(serializeItem(result)) as Record<string, unknown>);
  };
  for await (const result of results as Results) take(result);
  const visit = { url: page.url, method: 'GET', headers: {}, body: null, callback: name, depth: 0 };
  for (const request of hooksOf(spider)?.requestsAfter?.(page, visit) ?? []) take(request);
  return gathered;
}
