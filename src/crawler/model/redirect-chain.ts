/** What a request carries along a chain of redirects. docs/internals/store.md says how its requests are fingerprinted. */
import type { CallbackOutput } from './executor.js';
import type { QueuedRequest } from './queued-request.js';

type Step = Pick<QueuedRequest, 'chain' | 'redirectedFrom'>;

export function stepOf({ chain, redirectedFrom }: Step): string {
  return `${chain?.id} ${redirectedFrom?.length}`;
}

/** The same hop, asked for this chain alone. */
export function askedAlone(request: QueuedRequest, sharedTarget?: string): QueuedRequest {
  return { ...request, hop: { own: stepOf(request), sharedTarget } };
}

type Reader = Pick<QueuedRequest, 'callback' | 'dataKey'>;

/** Who gets a page once: a callback, and the same callback for each further start request with other data. */
export function readerOf({ callback, dataKey }: Reader): string {
  return dataKey === undefined ? callback : `${callback}\n=${dataKey}`;
}

/** The same request, asked for one reader alone, since the answer that the run has was meant for another. */
export function askAgain(request: QueuedRequest, reader: string = readerOf(request)): CallbackOutput {
  const hop = { isLate: request.hop?.isLate, own: `again ${reader}` };
  return { items: [], requests: [{ ...request, hop }], redirects: true, askedAgain: true, hadNoResponse: true };
}

/** A run has one request for each exchange and seat. The seat is the reader, unless the request only looks. */
export function buildDedupeKey(request: Step & Reader & Pick<QueuedRequest, 'hop'>): string {
  return request.hop?.looksOnly === true ? `${readerOf(request)}\n${stepOf(request)}` : readerOf(request);
}

/** Whether a committed visit only looked where its answer leads. */
export function onlyLooked({ dedupeKey, ...reader }: Reader & { readonly dedupeKey?: string }): boolean {
  return dedupeKey !== undefined && dedupeKey !== readerOf(reader);
}

export function callbackAt(dedupeKey: string): string {
  return dedupeKey.split('\n', 1)[0];
}
