/** `page.retry()` on a page that a redirect led to. The redirect may be the block, so the first URL is asked again. */
import type { CallbackOutput } from '../../model/executor.js';
import { isIdempotent, type QueuedRequest } from '../../model/queued-request.js';

/** Each new start adds this to the salt, which every redirect inherits, so no stored answer is used again. */
const MARK = ' retry';

export function countStartsOver({ salt = '' }: QueuedRequest): number {
  return salt.split(MARK).length - 1;
}

/** The salt that the request had at its first start. */
export function readFirstSalt({ salt }: QueuedRequest): string | undefined {
  return salt?.split(MARK, 1)[0] || undefined;
}

/** Gives nothing if the page's own URL is the one to ask again. */
export function startOver(request: QueuedRequest): CallbackOutput | undefined {
  const { chain, redirectedFrom: [url] = [], render, restarts, salt = '' } = request;
  // A rendered request has lost the actions that were done on the way.
  const headers = chain !== undefined && chain.unfixed > 0 && render === undefined ? chain.headers : undefined;
  // A chain that a gate has restarted holds its slot until it commits, so it can't wait there for a retry.
  if (headers === undefined && (restarts === undefined || !isIdempotent(request))) return undefined;
  const first = headers && { url, headers, redirectedFrom: undefined };
  const again = { ...request, ...first, salt: salt + MARK, chain: undefined, restarts: undefined, hop: undefined };
  return { items: [], requests: [again], redirects: true, hadNoResponse: true };
}
