/** What becomes of a redirect to a request that the run already has, and how a request gets an answer of its own. */
import { nameStep, nameReader, skipsCallback } from '../../model/dedupe-key.js';
import type { CallbackOutput } from '../../model/executor.js';
import type { QueuedRequest } from '../../model/queued-request.js';
import type { RedirectFilter } from '../../storage/dupe-filter.js';

/** The same request, under a fingerprint that `mark` keeps apart from all others. */
export function askAlone(request: QueuedRequest, mark: string, sharedTarget?: string): QueuedRequest {
  return { ...request, hop: { own: mark, sharedTarget } };
}

export function readAloneMark({ hop }: QueuedRequest): string | undefined {
  return hop?.own;
}

/** Redirects a request to itself, for one reader alone, since the answer that the run has was meant for another. */
export function askAgain(request: QueuedRequest, reader: string = nameReader(request)): CallbackOutput {
  const hop = { isLate: request.hop?.isLate, own: `again ${reader}` };
  return { items: [], requests: [{ ...request, hop }], redirects: true, askedAgain: true, hadNoResponse: true };
}

/** Whether its chain has already decided who gets a request's answer, so that the cache has no say in it. */
export function isSettledByRedirects(request: QueuedRequest): boolean {
  return readAloneMark(request) !== undefined || skipsCallback(request);
}

/** A redirect is a duplicate only if it ends at a page that another request gives to the same callback. */
export const filterRedirect: RedirectFilter = (request, { isNew, isFingerprintKnown, done }) => {
  if (readAloneMark(request) !== undefined) return isNew ? request : undefined;
  if (isNew) return isFingerprintKnown ? { ...request, hop: { isLate: true } } : request;
  if (done !== undefined && done.redirects !== true && done.failure === undefined) return undefined;
  if (request.hop?.sawPage !== true) return { ...request, hop: { isLate: true, looksOnly: true } };
  return done && askAlone(request, nameStep(request));
};
