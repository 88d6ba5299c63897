/** Turns what a callback yields into plain data, at once, because spiders reuse objects. */
import { describe, isRecord } from '../../document/page/arguments.js';
import { FILE_REQUEST } from '../../document/page/download.js';
import { Form } from '../../document/page/forms/form.js';
import { Queryable } from '../../document/page/selection.js';
import type { Request } from '../../document/request/request.js';
import { stringifyData } from '../../util/json.js';
import { findPasswordFields } from '../../util/masking.js';
import type { QueuedRequest } from '../model/queued-request.js';
import { checkedRender } from '../spider/render.js';
import { checkedProxy } from '../spider/request-hooks.js';
import { methodNameOf, type Spider } from '../spider/spider.js';

function isPlainObject(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

function unfit(key: string, what: string): TypeError {
  return new TypeError(`The item${key === '' ? '' : `'s "${key}"`} is ${what}`);
}

/** JSON would quietly write most of these as `{}`, or leave them out. */
export function itemValue(key: string, value: unknown): unknown {
  // As a number, it would be rounded without a word by whatever reads the file with JSON.parse.
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'function') throw unfit(key, 'a function. Did you mean to call it?');
  if (typeof value === 'symbol') throw unfit(key, "a symbol, which JSON can't hold.");
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  if (value instanceof Queryable) throw unfit(key, 'a selection. Call get(), getAll() or text() on it.');
  if (value instanceof Form) throw unfit(key, 'a form. Take its fields, or call submit() on it.');
  if (FILE_REQUEST in value)
    throw unfit(key, 'a download that weir has not seen. It must be in the item as the callback yields it.');
  if (isRecord(value)) return value;
  if (value instanceof Set) return [...value];
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Promise) throw unfit(key, 'a promise. Await it first.');
  if (Object.keys(value).length > 0 && !(value instanceof Error)) return value;
  const kind = Object.prototype.toString.call(value);
  throw unfit(key, `${kind}, whose content JSON would lose. Turn it into text, a list or a plain object.`);
}

/** Such an item needs no checks, and JSON.stringify() is several times faster with no replacer. */
function isFlat(item: unknown): boolean {
  if (!isPlainObject(item) || Symbol.iterator in (item as object)) return false;
  for (const value of Object.values(item as object))
    if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'boolean' && value !== null)
      return false;
  return true;
}

export function serializeItem(item: unknown): string {
  if (isFlat(item)) return JSON.stringify(item);
  if (typeof item === 'object' && item !== null && Symbol.iterator in item && !(item instanceof Map)) {
    throw new TypeError(`A callback yielded a list, ${describe(item)}. Use yield* to yield each of its members.`);
  }
  if (typeof item !== 'object' || item === null)
    throw new TypeError(`A callback yields objects and requests, not ${describe(item)}.`);
  if (item instanceof Form) throw new TypeError('A callback yielded a form. Call submit() on it.');
  if (item instanceof Promise) throw new TypeError('A callback yielded a promise. Await it first.');
  const json = JSON.stringify(item, itemValue) as string | undefined;
  if (json?.startsWith('{') === true) return json;
  throw new TypeError(`A callback yields objects and requests, not ${describe(item)}.`);
}

/** The callback must get what it was sent, so anything that JSON would change is refused. */
function dataValue(this: Readonly<Record<string, unknown>>, key: string, value: unknown): unknown {
  const original = this[key];
  const isScalar =
    original === undefined || original === null || typeof original === 'string' || typeof original === 'boolean';
  if (typeof original === 'bigint') return original;
  if (typeof original === 'object' && original !== null && FILE_REQUEST in original)
    throw new TypeError(
      "Callback data can't hold a download. Pass its url, and call download() where the item is yielded.",
    );
  if (isScalar || Number.isFinite(original) || Array.isArray(original) || isPlainObject(original)) return value;
  throw new TypeError(
    `Callback data is stored as JSON, which can't hold ${describe(original)}${key === '' ? '' : ` in "${key}"`}.`,
  );
}

type Parent = Pick<QueuedRequest, 'session' | 'proxy'>;

/** A request stays in the session of the page that yields it, and a session keeps to its proxy. */
export function inheritSession({ session, proxy }: Request, parent: Parent | undefined): Parent {
  const inherits = parent?.session !== undefined && (session === undefined || session === parent.session);
  return inherits
    ? { session: parent.session, proxy: proxy ?? parent.proxy }
    : { session: session ?? undefined, proxy };
}

/** Whether the request is its URL and its callback, with nothing to check and nothing else to tell it from another. */
export function isBareLink(request: Request): boolean {
  for (const name in request.headers) if (Object.hasOwn(request.headers, name)) return false;
  return (
    request.method === 'GET' &&
    request.body === null &&
    request.data === undefined &&
    request.onError === undefined &&
    request.refetch === undefined &&
    request.render === undefined &&
    request.session === undefined &&
    request.proxy === undefined &&
    findPasswordFields(request.url) === undefined
  );
}

export function nameCallback(spider: Spider, { callback }: Request): string {
  return callback === undefined ? 'parse' : methodNameOf(spider, callback);
}

export function toQueuedRequest(spider: Spider, request: Request, depth: number, parent?: Parent): QueuedRequest {
  const { onError, data, body } = request;
  const { session, proxy } = inheritSession(request, parent);
  return {
    url: request.url,
    method: request.method,
    headers: request.headers,
    body: body instanceof Uint8Array ? Buffer.from(body) : body,
    callback: nameCallback(spider, request),
    onError: onError === undefined ? undefined : methodNameOf(spider, onError),
    data: data === undefined ? undefined : stringifyData(data, dataValue),
    depth,
    priority: request.priority,
    acceptStatuses: request.acceptStatuses,
    idempotent: request.idempotent,
    refetch: request.refetch,
    render: checkedRender(request.render ?? spider.render),
    session,
    proxy: proxy === parent?.proxy ? proxy : checkedProxy(proxy),
    timeoutMs: request.timeoutMs,
    secretDigests: findPasswordFields(request.url),
    growth: undefined,
  };
}

/**
 * Copies a request from `toQueuedRequest` in the same shape. JSON leaves `growth` out, and a spread copy that gains a
 * field gets a shape of its own, for which V8 looks up each field anew.
 */
export function copyWithUrl(request: QueuedRequest, url: string): QueuedRequest {
  return {
    url,
    method: request.method,
    headers: request.headers,
    body: request.body,
    callback: request.callback,
    onError: request.onError,
    data: request.data,
    depth: request.depth,
    priority: request.priority,
    acceptStatuses: request.acceptStatuses,
    idempotent: request.idempotent,
    refetch: request.refetch,
    render: request.render,
    session: request.session,
    proxy: request.proxy,
    timeoutMs: request.timeoutMs,
    secretDigests: request.secretDigests,
    growth: request.growth,
  };
}

function areSameHeaders(a: QueuedRequest['headers'], b: QueuedRequest['headers']): boolean {
  for (const name in a) if (a[name] !== b[name]) return false;
  for (const name in b) if (!(name in a)) return false;
  return true;
}

/** For two requests from `toQueuedRequest`, each of whose fields it names: a loop over them takes ten times as long. */
export function differOnlyInUrl(a: QueuedRequest, b: QueuedRequest): boolean {
  return (
    a.callback === b.callback &&
    a.data === b.data &&
    a.method === b.method &&
    a.body === b.body &&
    a.onError === b.onError &&
    a.depth === b.depth &&
    a.priority === b.priority &&
    a.acceptStatuses === b.acceptStatuses &&
    a.idempotent === b.idempotent &&
    a.refetch === b.refetch &&
    a.render === b.render &&
    a.session === b.session &&
    a.proxy === b.proxy &&
    a.timeoutMs === b.timeoutMs &&
    a.secretDigests === b.secretDigests &&
    a.growth === b.growth &&
    areSameHeaders(a.headers, b.headers)
  );
}
