/** A run makes one request for each fingerprint and dedupe key. docs/internals/store.md gives the format of both. */
import type { QueuedRequest } from './queued-request.js';

type Step = Pick<QueuedRequest, 'chain' | 'redirectedFrom'>;
type Reader = Pick<QueuedRequest, 'callback' | 'dataKey'>;

/** Who gets a page once: a callback, and the same callback for each further start request with other data. */
export function nameReader({ callback, dataKey }: Reader): string {
  return dataKey === undefined ? callback : `${callback}\n=${dataKey}`;
}

/** Names a place in a chain of redirects. */
export function nameStep({ chain, redirectedFrom }: Step): string {
  return `${chain?.id} ${redirectedFrom?.length}`;
}

/** Whether a request only looks where its response leads. */
export function skipsCallback({ hop }: Pick<QueuedRequest, 'hop'>): boolean {
  return hop?.looksOnly === true;
}

/** The same for a committed request. */
export function onlyLooked({ dedupeKey, ...reader }: Reader & { readonly dedupeKey?: string }): boolean {
  return dedupeKey !== undefined && dedupeKey !== nameReader(reader);
}

/** The dedupe key of a request that only looks. */
export function nameLook(reader: string, step: Step): string {
  return `${reader}\n${nameStep(step)}`;
}

export function buildDedupeKey(request: Step & Reader & Pick<QueuedRequest, 'hop'>): string {
  return skipsCallback(request) ? nameLook(nameReader(request), request) : nameReader(request);
}

export function readCallback(dedupeKey: string): string {
  return dedupeKey.split('\n', 1)[0];
}

export function readReader(dedupeKey: string): string {
  return dedupeKey.replace(/\n(?!=).*/s, '');
}
