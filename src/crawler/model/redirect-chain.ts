/** What a visit carries along a chain of redirects. docs/store.md says how it names exchanges. */
import type { Outcome, Visit } from './queued-request.js';

/** A `fixed` redirect is the same for whoever asks. The others may depend on where the asker came from. */
export type RedirectKind = 'fixed' | 'temporary' | 'setsCookie';

/** The redirects from one request. */
export interface Chain {
  /** The exchange of that request. */
  readonly id: string;
  /** When it was made, in milliseconds since 1970. */
  readonly askedAt: number;
  /** Its headers, if it may be made again. */
  readonly headers?: Visit['headers'];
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
  /** Its callback had it too. So this visit only looks where the answer leads, and runs no callback. */
  readonly looksOnly?: boolean;
  /** It has looked, and the answer is a page. */
  readonly sawPage?: boolean;
  /** Where the answer that it shared with another chain led, before it was asked for alone. */
  readonly sharedTarget?: string;
  /** On a restart: where the chain was going, in case its first URL works only once, and where that URL led. */
  readonly fallback?: { readonly visit: Visit; readonly via: string };
}

type Step = Pick<Visit, 'chain' | 'redirectedFrom'>;

export function stepOf({ chain, redirectedFrom }: Step): string {
  return `${chain?.id} ${redirectedFrom?.length}`;
}

/** The same hop, asked for this chain alone. */
export function askedAlone(visit: Visit, sharedTarget?: string): Visit {
  return { ...visit, hop: { own: stepOf(visit), sharedTarget } };
}

type Reader = Pick<Visit, 'callback' | 'dataKey'>;

/** Who gets a page once: a callback, and the same callback for each further start request with other data. */
export function readerOf({ callback, dataKey }: Reader): string {
  return dataKey === undefined ? callback : `${callback}\n=${dataKey}`;
}

/** Thrown by a fetcher for a visit that must be `askedAgain`. */
export class NotShared extends Error {}

/** The same request, asked for one reader alone, since the answer that the run has was meant for another. */
export function askedAgain(visit: Visit, reader: string = readerOf(visit)): Outcome {
  const hop = { isLate: visit.hop?.isLate, own: `again ${reader}` };
  return { items: [], visits: [{ ...visit, hop }], redirects: true, askedAgain: true, hadNoResponse: true };
}

/** A run has one visit for each exchange and seat. The seat is the reader, unless the visit only looks. */
export function seatOf(visit: Step & Reader & Pick<Visit, 'hop'>): string {
  return visit.hop?.looksOnly === true ? `${readerOf(visit)}\n${stepOf(visit)}` : readerOf(visit);
}

/** Whether a committed visit only looked where its answer leads. */
export function onlyLooked({ seat, ...reader }: Reader & { readonly seat?: string }): boolean {
  return seat !== undefined && seat !== readerOf(reader);
}

export function callbackAt(seat: string): string {
  return seat.split('\n', 1)[0];
}
