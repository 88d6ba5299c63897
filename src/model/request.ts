import { WeirError } from './errors.js';

/** Registered, so that a request made by another copy of weir is still told from an item. */
const BRAND: unique symbol = Symbol.for('weir.request');

/** A spider's method. `page/` gives it its full type. */
export type AnyCallback = (page: never, data: never) => unknown;

export interface RequestOptions {
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array | null;
  /** The method of the spider that gets the page. The default is `parse`. */
  readonly callback?: AnyCallback;
  /** The callback's second argument. It is stored as JSON. */
  readonly data?: unknown;
}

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

/** A page to fetch, and what to do with it. */
export class Request implements HttpRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | Uint8Array | null;
  readonly callback: AnyCallback | undefined;
  readonly data: unknown;

  constructor(url: string | URL, { method = 'GET', headers = {}, body = null, callback, data }: RequestOptions = {}) {
    const parsed = URL.parse(String(url));
    if (parsed === null || !isHttpUrl(parsed)) {
      throw new WeirError(`A request needs an absolute http or https URL, and got ${JSON.stringify(String(url))}.`);
    }
    this.url = parsed.href;
    this.method = method.toUpperCase();
    this.headers = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
    this.body = body;
    this.callback = callback;
    this.data = data;
  }

  get [BRAND](): true {
    return true;
  }
}

export function isRequest(value: unknown): value is Request {
  return typeof value === 'object' && value !== null && BRAND in value;
}
