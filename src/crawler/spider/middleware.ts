import type { HttpRequest } from '../../document/request/request.js';

export interface HttpResponse {
  readonly status: number;
  /** In order, with names in lower case. */
  readonly headers: readonly (readonly [name: string, value: string])[];
  readonly body: Uint8Array;
}

/**
 * Wraps each download. It may change the request or the response, answer by itself, call `next` more than once, or
 * skip the request with `null`. Each call of `next` waits for its host's download slot.
 */
export type Middleware = (
  request: HttpRequest,
  next: (request: HttpRequest) => Promise<HttpResponse>,
) => HttpResponse | null | Promise<HttpResponse | null>;
