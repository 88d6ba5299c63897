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

/** The packed form is private, so that a copy with another body can't carry it. */
class PackedResponse {
  /** One getter for all, so that they share a shape. It is their own, so that a copy has the body. */
  static readonly #BODY: PropertyDescriptor = {
    enumerable: true,
    get(this: PackedResponse & StoredResponse): Uint8Array {
      const { isStored, bytes } = this.#packed;
      if (isStored === true) throw new Error(`The body of ${this.url} is in the pageStore, and was not read`);
      return (this.#body ??= unpackBody(bytes));
    },
  };
  readonly #packed: PackedBody;
  #body: Uint8Array | undefined;

  constructor(head: Omit<StoredResponse, 'body'>, packed: PackedBody) {
    this.#packed = packed;
    Object.defineProperty(Object.assign(this, head), 'body', PackedResponse.#BODY);
  }

  static findPacked(response: object): PackedBody | undefined {
    return #packed in response ? response.#packed : undefined;
  }
}

export function packedResponse(head: Omit<StoredResponse, 'body'>, packed: PackedBody): StoredResponse {
  return new PackedResponse(head, packed) as PackedResponse & StoredResponse;
}

export function packedBodyOf(response: StoredResponse): PackedBody | undefined {
  return PackedResponse.findPacked(response);
}

/** All but the body, which is not read. */
export function headOf(response: StoredResponse): Omit<StoredResponse, 'body'> {
  const head: Partial<Record<keyof StoredResponse, unknown>> = {};
  for (const name of Object.keys(response) as (keyof StoredResponse)[])
    if (name !== 'body') head[name] = response[name];
  return head as Omit<StoredResponse, 'body'>;
}
