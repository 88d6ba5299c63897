import type { HttpRequest } from './request.js';

/** A request as plain data that can be stored, with the callback that gets its page. */
export interface Visit extends HttpRequest {
  /** The name of a method of the spider. */
  readonly callback: string;
  /** The callback's data as JSON, or `null` for none. */
  readonly data: string | null;
  /** The URLs that redirected to this one, first to last. */
  readonly redirectedFrom: readonly string[];
}

/** One response, as it came but for its Content-Encoding. */
export interface Snapshot {
  readonly url: string;
  readonly status: number;
  /** In order, with names in lower case. */
  readonly headers: readonly (readonly [name: string, value: string])[];
  readonly body: Uint8Array;
  /** The charset of the Content-Type header, as written. */
  readonly declaredCharset: string | null;
  /** In milliseconds since 1970. */
  readonly fetchedAt: number;
}

export interface Failure {
  readonly kind: 'callback' | 'download' | 'status' | 'missing';
  readonly url: string;
  readonly message: string;
}

/** All that a visit led to. It is recorded whole or not at all. */
export interface Outcome {
  /** Each as JSON. */
  readonly items: readonly string[];
  readonly visits: readonly Visit[];
  readonly failure?: Failure;
}

/** Thrown by a fetcher that has no page to give. The crawl goes on. */
export class FetchError extends Error {
  constructor(
    readonly kind: Failure['kind'],
    message: string,
  ) {
    super(message);
  }
}

export function failed(failure: Failure): Outcome {
  return { items: [], visits: [], failure };
}

export function headerOf({ headers }: Pick<Snapshot, 'headers'>, name: string): string | undefined {
  return headers.findLast((header) => header[0] === name)?.[1];
}
