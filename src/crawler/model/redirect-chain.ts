/** What a request carries along a chain of redirects. docs/store.md says how it names exchanges. */
import type { CallbackOutput, QueuedRequest } from './queued-request.js';

/** A `fixed` redirect is the same for whoever asks. The others may depend on where the asker came from. */
export type RedirectKind = 'fixed' | 'temporary' | 'setsCookie';

/** The redirects from one request. */
export interface Chain {
  /** The exchange of that request. */
  readonly id: string;
  /** When it was made, in milliseconds since 1970. */
  readonly askedAt: number;
  /** Its headers, if it may be made again. */
  readonly headers?: QueuedRequest['headers'];
  /** How many of the redirects were not `fixed`. */
  readonly unfixed: number;
  readonly last: RedirectKind;
}

/** What holds for one step of a chain, and not for the next. */
export interface Hop {
  /** Names an exchange that is made for this chain alone. */
  readonly own?: string;
  /** The run had this exchange before the chain came to it, so its answer may be meant for another. */
  readonly isLate?: boolean;
  /** Its callback had it too. So this request only looks where the answer leads, and runs no callback. */
  readonly looksOnly?: boolean;
  /** It has looked, and the answer is a page. */
  readonly sawPage?: boolean;
  /** Where the answer that it shared with another chain led, before it was asked for alone. */
  readonly sharedTarget?: string;
  /** On a restart: where the chain was going, in case its first URL works only once, and where that URL led. */
  readonly fallback?: { readonly request: QueuedRequest; readonly via: string };
}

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

/** Thrown by a fetcher for a request that must be `askedAgain`. */
export class NotShared extends Error {}

/** The same request, asked for one reader alone, since the answer that the run has was meant for another. */
export function askedAgain(request: QueuedRequest, reader: string = readerOf(request)): CallbackOutput {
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
