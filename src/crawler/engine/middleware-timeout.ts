import { Call, CallbackTimeoutError, watched } from '../executor/watchdog.js';
import type { Send } from '../middleware/spider-middleware.js';
import { FetchError, type StoredResponse, type QueuedRequest } from '../model/queued-request.js';
import type { Spider } from '../spider/spider.js';

/** Holds middleware to `callbackTimeoutMs`. Its waits for a turn and for a response don't count. */
export async function withMiddlewareTimeout(
  spider: Spider,
  queued: QueuedRequest,
  send: Send,
  runMiddleware: (send: Send) => Promise<StoredResponse>,
): Promise<StoredResponse> {
  const call = new Call('middleware', queued);
  const sendInTime: Send = (request) =>
    call.isAbandoned ? Promise.reject(new Error('The request has been given up.')) : call.waitFor(send(request));
  try {
    return await watched(spider, call, () => runMiddleware(sendInTime));
  } catch (error) {
    throw error instanceof CallbackTimeoutError
      ? new FetchError('callback', error.message, error.failure.reason)
      : error;
  }
}
