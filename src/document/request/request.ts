import { inspect } from 'node:util';
import { WeirError } from '../../util/errors.js';
import { stringifyJson } from '../../util/json.js';
import { didYouMean } from '../../util/nearest.js';
import { isPlainUrl } from '../../util/plain-urls.js';
import { readRender, type Render } from './render.js';
import { readAcceptedStatuses } from './statuses.js';

/** Registered, so that a request made by another copy of weir is still told from an item. */
const BRAND: unique symbol = Symbol.for('weir.request');

/** A spider's method. `page/` gives it its full type. */
export type AnyCallback = (page: never, data: never) => unknown;

export type FailureKind =
  'download' | 'status' | 'robots' | 'blocked' | 'uncertain' | 'crash' | 'missing' | 'callback' | 'skipped';

/** Why a request gave no page. */
export interface Failure {
  readonly kind: FailureKind;
  readonly url: string;
  /** A word or two, shared by failures of the same cause: `timeout`, `HTTP 404`. */
  readonly reason: string;
  readonly message: string;
  /** The status of the last response, if that was the cause. */
  readonly status?: number;
}

export type ErrorCallback = (failure: Failure, data: never) => unknown;

type FormValue = string | number | bigint | boolean;

export interface RequestOptions {
  /** The default is GET, or POST where there is a body. */
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array | null;
  /** A value to send as a JSON body. */
  readonly json?: unknown;
  /** Fields to send as a URL-encoded body, in UTF-8. */
  readonly form?: Readonly<Record<string, FormValue | readonly FormValue[]>> | URLSearchParams;
  /** The method of the spider that gets the page. The default is `parse`. */
  readonly callback?: AnyCallback;
  /** The method of the spider that is told if there is no page. The default is `onError`, if the spider has one. */
  readonly onError?: ErrorCallback;
  /** The second argument of either callback. It is stored as JSON. */
  readonly data?: unknown;
  /** A whole number. Higher goes first, and the default is 0. */
  readonly priority?: number;
  /** Statuses outside 2xx that the callback wants, in place of the spider's list. */
  readonly acceptStatuses?: readonly number[];
  /** Whether sending it twice does no harm, so that it may be retried. The default depends on the method. */
  readonly idempotent?: boolean;
  /** Fetch it again although the run has seen it. */
  readonly refetch?: boolean;
  /** Whether a browser runs the page's scripts first. The default is the spider's `render`. */
  readonly render?: Render;
  /** Names the cookie jar and the proxy that it uses. The default is the yielding page's session, and `null` is none. */
  readonly session?: string | null;
  /** In place of the `proxy` setting: a URL, a list of them, or `off`. */
  readonly proxy?: string | readonly string[];
  /** In place of the `timeoutMs` setting. */
  readonly timeoutMs?: number;
}

/** What a callback needs as data. One typed `AnyCallback` says nothing of that. */
type Needed<Data> = [Data] extends [never] ? unknown : Data;

/** Options whose `data` is what both callbacks take. */
interface CheckedOptions<Data, ErrorData> extends RequestOptions {
  readonly callback?: (page: never, data: Data) => unknown;
  readonly onError?: (failure: Failure, data: ErrorData) => unknown;
  readonly data?: NoInfer<Needed<Data> & Needed<ErrorData>>;
}

/** Data may be left out only if the callback can do without. */
type WithData<Data> = undefined extends Needed<Data> ? unknown : { readonly data: unknown };

// prettier-ignore
const OPTION_NAMES: readonly string[] = [
  'method', 'headers', 'body', 'json', 'form', 'callback', 'onError', 'data', 'priority', 'acceptStatuses',
  'idempotent', 'refetch', 'render', 'session', 'proxy', 'timeoutMs',
] satisfies (keyof RequestOptions)[];

/** A longer timer would fire at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1001;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** What goes to the server. */
export interface HttpRequest {
  readonly url: string;
  readonly method: string;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | Uint8Array | null;
}

export function isHttpUrl(url: URL): boolean {
  return url.protocol === 'http:' || url.protocol === 'https:';
}

/** Most requests go to the same site as the one before, which then needs no parsing, even if it has a port. */
let lastOrigin: string = 'http://localhost';

function hrefOf(url: string | URL): string {
  if (typeof url === 'string' && isPlainUrl(url, lastOrigin)) return url;
  const parsed = url instanceof URL ? url : URL.parse(url);
  if (parsed === null || !isHttpUrl(parsed))
    throw new WeirError(`A request needs an absolute http or https URL, and got ${JSON.stringify(String(url))}.`);
  lastOrigin = parsed.origin;
  return parsed.href;
}

/** Not the value itself, which may be a secret. */
function kindOf(value: unknown): string {
  return value === null || value === undefined ? String(value) : `a value of type ${typeof value}`;
}

export function withLowerCaseNames(headers: Readonly<Record<string, string>>): Record<string, string> {
  const entries = Symbol.iterator in headers ? [...(headers as Iterable<[string, string]>)] : Object.entries(headers);
  for (const [name, value] of entries)
    if (typeof value !== 'string') throw new WeirError(`The header "${name}" must be text, not ${kindOf(value)}.`);
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
}

function formBody(form: NonNullable<RequestOptions['form']>): string {
  if (form instanceof URLSearchParams) return form.toString();
  const fields = new URLSearchParams();
  for (const [name, values] of Object.entries(form)) {
    for (const value of [values].flat()) {
      if (!['string', 'number', 'bigint', 'boolean'].includes(typeof value))
        throw new WeirError(`The form field "${name}" must be text, a number or a boolean, not ${inspect(value)}.`);
      fields.append(name, String(value));
    }
  }
  return fields.toString();
}

function contentOf({ body = null, json, form }: RequestOptions): { body: HttpRequest['body']; type?: string } {
  if (Number(body !== null) + Number(json !== undefined) + Number(form !== undefined) > 1)
    throw new WeirError('A request takes only one of body, json and form.');
  if (json !== undefined) return { body: stringifyJson(json), type: 'application/json' };
  if (form !== undefined) return { body: formBody(form), type: 'application/x-www-form-urlencoded' };
  if (body === null || typeof body === 'string' || body instanceof Uint8Array) return { body };
  throw new WeirError("A request's body must be text or bytes. To send an object, use the option json or form.");
}

function isTextOrTexts(value: unknown): boolean {
  const values: unknown[] = Array.isArray(value) ? value : [value];
  return values.length > 0 && values.every((each) => typeof each === 'string');
}

function check(options: RequestOptions): void {
  if (typeof options !== 'object' || options === null)
    throw new WeirError(`A request takes options, such as { callback: this.product }, not ${kindOf(options)}.`);
  for (const name in options) {
    if (!OPTION_NAMES.includes(name))
      throw new WeirError(
        `A request has no option "${name}".${didYouMean(name, OPTION_NAMES)} It takes ${OPTION_NAMES.join(', ')}.`,
      );
  }
  const { method, priority } = options;
  if (method !== undefined && !TOKEN.test(method)) throw new WeirError(`${inspect(method)} is not an HTTP method.`);
  if (priority !== undefined && !Number.isSafeInteger(priority))
    throw new WeirError(`A request's priority must be a whole number, not ${inspect(priority)}.`);
  readRender(options.render);
  const { session, proxy, timeoutMs } = options;
  if (session !== undefined && session !== null && (typeof session !== 'string' || session === ''))
    throw new WeirError(`A request's session must be a name, such as 'north', not ${inspect(session)}.`);
  if (proxy !== undefined && !isTextOrTexts(proxy))
    throw new WeirError(`A request's proxy must be a URL, a list of at least one, or 'off', not ${kindOf(proxy)}.`);
  if (timeoutMs !== undefined && !(Number.isInteger(timeoutMs) && timeoutMs >= 1 && timeoutMs <= MAX_TIMEOUT_MS))
    throw new WeirError(
      `A request's timeoutMs must be a whole number from 1 to ${MAX_TIMEOUT_MS}, not ${inspect(timeoutMs)}.`,
    );
}

/** The options of `follow()` and `followAll()`. They vouch for the URL too: the page has resolved it. */
export class FollowOptions {
  constructor(
    readonly callback: AnyCallback | undefined,
    readonly data: unknown,
  ) {}
}

function isFollowed(options: RequestOptions): boolean {
  return options instanceof FollowOptions;
}

const NO_CONTENT: ReturnType<typeof contentOf> = { body: null };

/** A page to fetch, and what to do with it. The type parameters only check the options: any request is a `Request`. */
export class Request<Data = unknown, ErrorData = unknown> implements HttpRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | Uint8Array | null;
  readonly callback: AnyCallback | undefined;
  readonly onError: ErrorCallback | undefined;
  readonly data: unknown;
  readonly priority: number | undefined;
  readonly acceptStatuses: readonly number[] | undefined;
  readonly idempotent: boolean | undefined;
  readonly refetch: boolean | undefined;
  readonly render: Render | undefined;
  readonly session: string | null | undefined;
  readonly proxy: string | readonly string[] | undefined;
  readonly timeoutMs: number | undefined;

  constructor(
    url: string | URL,
    options?: CheckedOptions<Data, ErrorData> & NoInfer<WithData<Data> & WithData<ErrorData>>,
  );
  constructor(url: string | URL, options: RequestOptions = {}) {
    const isChecked = isFollowed(options);
    if (!isChecked) check(options);
    const { body, type } = isChecked ? NO_CONTENT : contentOf(options);
    const headers = options.headers === undefined ? {} : withLowerCaseNames(options.headers);
    this.url = isChecked ? (url as string) : hrefOf(url);
    this.method = options.method?.toUpperCase() ?? (body === null ? 'GET' : 'POST');
    this.headers = type === undefined ? headers : { 'content-type': type, ...headers };
    this.body = body;
    this.callback = options.callback;
    this.onError = options.onError;
    this.data = options.data;
    this.priority = options.priority;
    this.acceptStatuses = options.acceptStatuses && readAcceptedStatuses(options.acceptStatuses);
    this.idempotent = options.idempotent;
    this.refetch = options.refetch;
    this.render = options.render;
    this.session = options.session;
    this.proxy = options.proxy;
    this.timeoutMs = options.timeoutMs;
  }

  /** A copy with another URL or other options. Headers are added to those that it has. */
  with<NewData, NewErrorData>(
    changes: CheckedOptions<NewData, NewErrorData> & { readonly url?: string | URL },
  ): Request;
  with(given: RequestOptions & { readonly url?: string | URL }): Request {
    if (typeof given !== 'object' || given === null) check(given);
    const { url: newUrl, ...changes } = given;
    check(changes);
    const { url, method, headers, body, ...kept }: Omit<Request, 'with'> = this;
    const hasNewBody = changes.json !== undefined || changes.form !== undefined || (changes.body ?? null) !== null;
    const { 'content-type': _, ...untyped } = headers;
    return new Request(newUrl ?? url, {
      ...kept,
      ...(hasNewBody ? {} : { body }),
      method: hasNewBody && method === 'GET' ? 'POST' : method,
      ...changes,
      headers: { ...(hasNewBody ? untyped : headers), ...withLowerCaseNames(changes.headers ?? {}) },
    });
  }

  get [BRAND](): true {
    return true;
  }
}

export function isRequest(value: unknown): value is Request {
  return typeof value === 'object' && value !== null && BRAND in value;
}
