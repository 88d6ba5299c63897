/**
 * An outcome on its way between threads. Each field of each object in a message costs its name, a look-up and a store,
 * so a page's links would cost more than the page. Most differ only in their URLs, and travel as those.
 */
import { differOnlyInUrl } from '../executor/serialize.js';
import type { CallbackOutput, QueuedRequest } from '../model/queued-request.js';

/** A request, and the URLs of those after it that are like it. */
type Fold = [first: QueuedRequest, ...urls: string[]];

/** `rest` is left out for a page that went as most do. */
export type EncodedOutput = readonly [
  items: CallbackOutput['items'],
  folds: Fold[],
  rest?: Omit<CallbackOutput, 'items' | 'requests'>,
];

function isEmpty(value: unknown): boolean {
  return value === undefined || value === 0 || (Array.isArray(value) && value.length === 0);
}

export function encodeOutput(outcome: CallbackOutput): EncodedOutput {
  const folds: Fold[] = [];
  for (const request of outcome.requests) {
    const fold = folds.at(-1);
    if (fold !== undefined && differOnlyInUrl(fold[0], request)) fold.push(request.url);
    else folds.push([request]);
  }
  let isUsual = outcome.isPage === true;
  for (const name in outcome)
    isUsual &&=
      name === 'items' || name === 'visits' || name === 'isPage' || isEmpty(outcome[name as keyof CallbackOutput]);
  if (isUsual) return [outcome.items, folds];
  const { items, requests: _, ...rest } = outcome;
  return [items, folds, rest];
}

export function decodeOutput([items, folds, rest]: EncodedOutput): CallbackOutput {
  const requests: QueuedRequest[] = [];
  for (const fold of folds) {
    const [first] = fold;
    requests.push(first);
    for (let index = 1; index < fold.length; index++) requests.push({ ...first, url: fold[index] as string });
  }
  return rest === undefined ? { items, requests, isPage: true } : { items, requests, ...rest };
}
