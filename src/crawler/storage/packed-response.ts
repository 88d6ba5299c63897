/** Responses that pass between the cache and other machines, and are unpacked only if something here reads them. */
import type { StoredResponse } from '../model/response.js';
import { unpackBody } from './body-codec.js';

export interface PackedBody {
  /** Of the body as it came. */
  readonly hash: string;
  /** Unpacked. */
  readonly length: number;
  /** Packed with no dictionary. */
  readonly bytes: Uint8Array;
  /** A worker has put it in the `pageStore`, and `bytes` is empty. */
  readonly isStored?: boolean;
  /** A worker has found that the response is no block page. */
  readonly isCleared?: boolean;
}

/** By identity, so that a copy with another body can't carry the packed form of the first. */
const bodies: WeakMap<StoredResponse, PackedBody> = new WeakMap();

export function packedResponse(head: Omit<StoredResponse, 'body'>, packed: PackedBody): StoredResponse {
  let body: Uint8Array | undefined;
  const response = {
    ...head,
    get body(): Uint8Array {
      if (packed.isStored === true) throw new Error(`The body of ${head.url} is in the pageStore, and was not read`);
      return (body ??= unpackBody(packed.bytes));
    },
  };
  bodies.set(response, packed);
  return response;
}

export function packedBodyOf(response: StoredResponse): PackedBody | undefined {
  return bodies.get(response);
}

/** All but the body, which is not read. */
export function headOf(response: StoredResponse): Omit<StoredResponse, 'body'> {
  const head: Partial<Record<keyof StoredResponse, unknown>> = {};
  for (const name of Object.keys(response) as (keyof StoredResponse)[])
    if (name !== 'body') head[name] = response[name];
  return head as Omit<StoredResponse, 'body'>;
}
