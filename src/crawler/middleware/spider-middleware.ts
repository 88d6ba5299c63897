import { charsetOf } from '../../document/encoding/content-type.js';
import { toUtf8 } from '../../document/encoding/decode.js';
import { type HttpRequest, Request } from '../../document/request/request.js';
import { UsageError } from '../../util/errors.js';
import { didYouMean } from '../../util/nearest.js';
import { hostOf } from '../../util/urls.js';
import { explain, thrownBy } from '../executor/explain.js';
import type { LoadedSpider } from '../executor/project.js';
import { UNWATCHED } from '../executor/quarantine.js';
import { Call, CallbackTimeoutError, watched } from '../executor/watchdog.js';
import { FetchError, Postponed } from '../model/errors.js';
import type { DownloadRequest } from '../model/queued-request.js';
import { contentTypeOf, type Rendering, type StoredResponse } from '../model/response.js';
import type { HttpResponse } from '../spider/middleware.js';
import { StoreError } from '../storage/errors.js';
import type { CredentialsMiddleware } from './credentials.js';
import type { Attempt, DownloaderMiddleware, Fetch, MiddlewareContext } from './middleware.js';

const BOM = '\ufeff';
const REQUEST_KEYS = ['url', 'method', 'headers', 'body'] satisfies (keyof HttpRequest)[];
const RESPONSE_KEYS = ['status', 'headers', 'body'] satisfies (keyof HttpResponse)[];

/** The header or a `<meta>` may still name the encoding that the text came in. A byte order mark outranks both. */
function encodeText(text: string, contentType: string | undefined): Buffer {
  const bytes = Buffer.from(text);
  const isReadRight =
    text.startsWith(BOM) || toUtf8(bytes, { contentType, trustBytes: false }).utf8.toString() === text;
  return isReadRight ? bytes : Buffer.from(BOM + text);
}

/** A key that weir doesn't read would be dropped as if it had been obeyed. It is so for every page, and stops the run. */
class IgnoredKeyError extends UsageError {}

function refuseOtherKeys(value: object, keys: readonly string[], what: string): void {
  for (const [key, given] of Object.entries(value)) {
    if (given === undefined || keys.includes(key)) continue;
    const advice =
      key === 'proxy' ? ' Give a request its proxy where you make it, or in onRequest().' : didYouMean(key, keys);
    throw new IgnoredKeyError(
      `Middleware gave ${what} the key "${key}", and it takes only ${keys.join(', ')}.${advice}`,
    );
  }
}

/** Spiders need not be typed, so what their middleware gives is checked, and the obvious forms are taken. */
function checkResponse(response: Partial<StoredResponse> | undefined, url: string): HttpResponse {
  const { url: ownUrl, status, headers: given = [], body: content = '' } = response ?? {};
  if (
    status === undefined ||
    !Number.isInteger(status) ||
    !(typeof content === 'string' || content instanceof Uint8Array)
  )
    throw new TypeError(
      'Middleware must return a response: { status, headers, body }, what next() gave, or null to skip the request.',
    );
  refuseOtherKeys(ownUrl === url ? { ...response, url: undefined } : { ...response }, RESPONSE_KEYS, 'a response');
  const pairs = Symbol.iterator in given ? [...given] : Object.entries<string>(given);
  const headers = pairs.map(([name, value]) => [name.toLowerCase(), value] as const);
  return {
    status,
    headers,
    body: typeof content === 'string' ? encodeText(content, contentTypeOf({ headers })) : content,
  };
}

function checkRequest(given: HttpRequest): HttpRequest {
  const { url, method, headers, body } = given;
  const request = new Request(url, { method, headers, body });
  refuseOtherKeys(given, REQUEST_KEYS, 'a request');
  return { url: request.url, method: request.method, headers: request.headers, body: request.body };
}

/** A copy of a request that tells whether its URL was looked at. A spread reads the body too, and so doesn't count. */
function watchUrl(request: HttpRequest): { request: HttpRequest; wasRead: () => boolean } {
  let reads = 0;
  const get = (target: HttpRequest, key: string | symbol): unknown => {
    reads += Number(key === 'url') - Number(key === 'body');
    return Reflect.get(target, key);
  };
  return { request: new Proxy(request, { get }), wasRead: () => reads > 0 };
}

/** Runs the spider's own `middleware`, which sees only plain requests and responses, under `callbackTimeoutMs`. */
export class SpiderMiddleware implements DownloaderMiddleware {
  constructor(
    private readonly context: MiddlewareContext,
    private readonly credentials: CredentialsMiddleware,
  ) {}

  async fetch(request: DownloadRequest, attempt: Attempt, next: Fetch): Promise<StoredResponse> {
    const { loaded, watch = UNWATCHED } = this.context;
    const { claim, lease } = attempt;
    const { url, method, headers, body } = request;
    const call = new Call('middleware', claim.request);
    // The waits for a lease and for a response don't count against the time limit.
    const send = (changed: HttpRequest): Promise<StoredResponse> =>
      call.isAbandoned
        ? Promise.reject(new Error('The request has been given up.'))
        : call.waitFor(next({ ...request, ...changed }, attempt));
    const run = (): Promise<StoredResponse> => runAll(loaded, { url, method, headers, body }, send, this.credentials);
    try {
      // A lease that is held while waiting may be the one that the others need.
      return await watch(
        claim,
        () => watched(loaded.spider, call, run),
        () => lease.end(),
      );
    } catch (error) {
      throw error instanceof CallbackTimeoutError
        ? new FetchError('callback', error.message, error.failure.reason)
        : error;
    }
  }
}

/** The page keeps the URL that was asked for. */
async function runAll(
  loaded: LoadedSpider,
  request: HttpRequest,
  send: (request: HttpRequest) => Promise<StoredResponse>,
  credentials: CredentialsMiddleware,
): Promise<StoredResponse> {
  const { middleware } = loaded.spider;
  const { url } = request;
  const isForeign = !credentials.includes(url);
  // Middleware knows nothing of rendering or of large files, and may build its response anew.
  let rendering: Rendering | undefined;
  let file: StoredResponse['file'];
  let mistake: UsageError | undefined;
  const rethrow = (error: unknown): never => {
    if (error instanceof UsageError) mistake = error;
    throw error;
  };
  // `weir fetch` reads the rendering, which is hidden from a spread so that only the keys that count come back.
  const handOver = ({ status, headers, body }: HttpResponse): HttpResponse =>
    Object.defineProperty({ status, headers, body }, 'rendering', { value: rendering });
  const from = async (index: number, given: HttpRequest): Promise<HttpResponse> => {
    if (index === middleware.length) {
      const response = await send(given).catch(rethrow);
      ({ rendering, file } = response);
      return handOver(response);
    }
    const before = { ...given, headers: { ...given.headers } };
    const spy = isForeign ? watchUrl(given) : undefined;
    const next = async (passed: HttpRequest): Promise<HttpResponse> => {
      const changed = checkRequest(passed);
      // It has chosen that host itself.
      if (hostOf(changed.url) !== hostOf(before.url)) return from(index + 1, changed);
      const headers = credentials.filterAdded(url, before.headers, changed.headers, spy?.wasRead() ?? true);
      return from(index + 1, { ...changed, headers });
    };
    const response = await middleware[index](spy?.request ?? given, next);
    if (response === null) throw new FetchError('skipped', 'middleware skipped it', 'middleware');
    return handOver(checkResponse(response, url));
  };
  try {
    const response = await from(0, checkRequest(request));
    const declaredCharset = charsetOf(contentTypeOf(response));
    return { url, ...response, declaredCharset, fetchedAt: Date.now(), rendering, file };
  } catch (error) {
    if (mistake !== undefined) throw mistake;
    if (error instanceof FetchError || error instanceof Postponed || error instanceof StoreError) throw error;
    if (error instanceof IgnoredKeyError) throw new UsageError(explain(loaded, error, 'middleware'));
    const { message, reason } = thrownBy(loaded, error, 'middleware', url);
    throw new FetchError('callback', message, reason);
  }
}
