import { charsetOf } from '../encoding/content-type.js';
import { toUtf8 } from '../encoding/decode.js';
import { UsageError } from '../model/errors.js';
import { type HttpRequest, Request } from '../model/request.js';
import { contentTypeOf, FetchError, type Rendering, type Snapshot } from '../model/visit.js';
import { thrownBy } from '../runner/explain.js';
import type { LoadedSpider } from '../runner/project.js';
import type { HttpResponse } from '../spider/middleware.js';
import { StoreError } from '../store/errors.js';
import { Postponed } from './turn.js';

const BOM = '\ufeff';

export type Send = (request: HttpRequest) => Promise<Snapshot>;

/** The header or a `<meta>` may still name the encoding that the text came in. A byte order mark outranks both. */
function bytesOf(text: string, contentType: string | undefined): Buffer {
  const bytes = Buffer.from(text);
  const isReadRight =
    text.startsWith(BOM) || toUtf8(bytes, { contentType, trustBytes: false }).utf8.toString() === text;
  return isReadRight ? bytes : Buffer.from(BOM + text);
}

/** Spiders need not be typed, so what their middleware gives is checked, and the obvious forms are taken. */
function snapshotOf(response: Partial<HttpResponse> | undefined, url: string, rendering?: Rendering): Snapshot {
  const { status, headers: given = [], body: content = '' } = response ?? {};
  if (
    status === undefined ||
    !Number.isInteger(status) ||
    !(typeof content === 'string' || content instanceof Uint8Array)
  )
    throw new TypeError('Middleware must return a response: { status, headers, body }, or what next() gave.');
  const pairs = Symbol.iterator in given ? [...given] : Object.entries<string>(given);
  const headers = pairs.map(([name, value]) => [name.toLowerCase(), value] as const);
  const contentType = contentTypeOf({ headers });
  const body = typeof content === 'string' ? bytesOf(content, contentType) : content;
  const declaredCharset = charsetOf(contentType);
  return { url, status, headers, body, declaredCharset, fetchedAt: Date.now(), rendering };
}

function checked({ url, method, headers, body }: HttpRequest): HttpRequest {
  const request = new Request(url, { method, headers, body });
  return { url: request.url, method: request.method, headers: request.headers, body: request.body };
}

/** Sends a request through the spider's middleware. The page keeps the URL that was asked for. */
export async function throughMiddleware(loaded: LoadedSpider, request: HttpRequest, send: Send): Promise<Snapshot> {
  const { middleware } = loaded.spider;
  // Middleware knows nothing of rendering, and may build its response anew.
  let rendering: Rendering | undefined;
  let mistake: UsageError | undefined;
  const innermost: Send = async (changed) => {
    const snapshot = await send(checked(changed)).catch((error: unknown) => {
      if (error instanceof UsageError) mistake = error;
      throw error;
    });
    ({ rendering } = snapshot);
    return snapshot;
  };
  const from = (index: number): Send => {
    if (index === middleware.length) return innermost;
    return async (changed) =>
      snapshotOf(await middleware[index](checked(changed), from(index + 1)), request.url, rendering);
  };
  try {
    return await from(0)(request);
  } catch (error) {
    if (mistake !== undefined) throw mistake;
    if (error instanceof FetchError || error instanceof Postponed || error instanceof StoreError) throw error;
    const { message, reason } = thrownBy(loaded, error, 'middleware', request.url);
    throw new FetchError('callback', message, reason);
  }
}
