/**
 * A callback's output on its way between threads. Each field of each object in a message costs its name, a look-up and a store,
 * so a page's links would cost more than the page. Most differ only in their URLs, and travel as those.
 */
import type { CallbackOutput } from '../model/executor.js';
import type { QueuedRequest } from '../model/queued-request.js';
import { differOnlyInUrl } from './serialize.js';

/** A request, and the URLs of those after it that are like it. */
type Group = [first: QueuedRequest, ...urls: string[]];

/** `rest` is left out for a page that went as most do. */
export type EncodedOutput = [
  items: CallbackOutput['items'],
  groups: Group[],
  rest?: Omit<CallbackOutput, 'items' | 'requests'>,
];

function isEmpty(value: unknown): boolean {
  return value === undefined || value === 0 || (Array.isArray(value) && value.length === 0);
}

export function encodeOutput(output: CallbackOutput): EncodedOutput {
  const groups: Group[] = [];
  for (const request of output.requests) {
    const group = groups.at(-1);
    if (group !== undefined && differOnlyInUrl(group[0], request)) group.push(request.url);
    else groups.push([request]);
  }
  let isUsual = output.isPage === true;
  for (const name in output)
    isUsual &&=
      name === 'items' || name === 'requests' || name === 'isPage' || isEmpty(output[name as keyof CallbackOutput]);
  if (isUsual) return [output.items, groups];
  const { items, requests: _, ...rest } = output;
  return [items, groups, rest];
}

export function decodeOutput([items, groups, rest]: EncodedOutput): CallbackOutput {
  const requests: QueuedRequest[] = [];
  for (const group of groups) {
    const [first] = group;
    requests.push(first);
    for (let index = 1; index < group.length; index++) requests.push({ ...first, url: group[index] as string });
  }
  return rest === undefined ? { items, requests, isPage: true } : { items, requests, ...rest };
}
