import type { Page } from '../../document/page/page.js';
import { Queryable } from '../../document/page/selection.js';
import { isSuccess } from '../../document/request/statuses.js';
import { messageOf } from '../../util/errors.js';
import { thrownBy } from '../executor/explain.js';
import { pageOf } from '../executor/inline-executor.js';
import { buildProvenance } from '../executor/provenance.js';
import { UNWATCHED } from '../executor/quarantine.js';
import { Call, CallbackTimeoutError, watched } from '../executor/watchdog.js';
import { FetchError } from '../model/errors.js';
import type { Claim } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';
import { contentTypeOf, type StoredResponse } from '../model/response.js';
import type { MiddlewareContext } from './middleware.js';

const SNIFFED_BYTES = 1024;
const SITEMAP_CALLBACKS: ReadonlySet<string> = new Set(['weirRobots', 'weirSitemap']);

export function buildPage(
  { loaded, settings }: MiddlewareContext,
  request: QueuedRequest,
  response: StoredResponse,
): Page {
  return pageOf(response, settings, buildProvenance(loaded.spider, request));
}

/**
 * For the answer to a request for a file or a sitemap. A test such as "it has no logout link" is also true of a PDF that is labelled
 * as HTML, of a bare 404, and of the XML with which a bucket says that it lacks a key.
 */
function mayBeRefusal(response: StoredResponse): boolean {
  const { status, body } = response;
  const start = Buffer.from(body.subarray(0, SNIFFED_BYTES)).toString();
  if (isSuccess(status)) return contentTypeOf(response)?.includes('html') === true && /^\s*</.test(start);
  return status !== 404 && status !== 410 && !/^<\?xml[^>]*>\s*<Error>/.test(start);
}

/** Runs the spider's own `isBlocked` or `isLoggedOut` under `callbackTimeoutMs`. If it throws, the request fails. */
export async function testPage(
  context: MiddlewareContext,
  method: 'isBlocked' | 'isLoggedOut',
  claim: Claim,
  response: StoredResponse,
): Promise<boolean> {
  const { loaded, watch = UNWATCHED } = context;
  const { request } = claim;
  const isForPage = request.fileFolder === undefined && !SITEMAP_CALLBACKS.has(request.callback);
  if (!isForPage && !mayBeRefusal(response)) return false;
  const run = async (): Promise<boolean> => {
    try {
      const verdict: unknown = await loaded.spider[method]?.(buildPage(context, request, response));
      if (verdict instanceof Queryable)
        throw new TypeError(`${method}() must return true or false, not a selection. Compare its length.`);
      return Boolean(verdict);
    } catch (error) {
      // A test that reads an API's answers with `page.json()` need not cope with a gateway's error page.
      if (!isSuccess(response.status) && messageOf(error).includes('JSON')) return false;
      const { message, reason } = thrownBy(loaded, error, method, request.url);
      throw new FetchError('callback', message, reason);
    }
  };
  return watch(claim, () => watched(loaded.spider, new Call(method, request), run)).catch((error: unknown) => {
    throw error instanceof CallbackTimeoutError
      ? new FetchError('callback', error.message, error.failure.reason)
      : error;
  });
}
