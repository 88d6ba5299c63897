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

export function buildPage(
  { loaded, settings }: MiddlewareContext,
  request: QueuedRequest,
  response: StoredResponse,
): Page {
  return pageOf(response, settings, buildProvenance(loaded.spider, request));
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
  // A downloaded file is no page, unless the site has sent one in its place.
  const isFile = request.fileFolder !== undefined && isSuccess(response.status);
  if (isFile && contentTypeOf(response)?.includes('html') !== true) return false;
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
