import { headerOf, type StoredResponse } from '../model/response.js';
import { packedBodyOf } from '../storage/packed-response.js';
import { type BlockKind, findBlock } from './block-pages.js';

/** A page that has come from a worker is judged there, so that it need not be unpacked here. */
export function findResponseBlock(response: StoredResponse): BlockKind | undefined {
  if (packedBodyOf(response)?.isCleared === true) return undefined;
  const { body } = response;
  return findBlock({ status: response.status, body, header: (name) => headerOf(response, name) });
}
