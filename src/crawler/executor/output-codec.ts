/**
 * A callback's output on its way between threads. Each field of each object in a message costs its name, a look-up and a store,
 * so a page's links would cost more than the page. Most differ only in their URLs, and travel as those.
 */
import type { CallbackOutput, LinkTest } from '../model/executor.js';
import { isPlainGet, type QueuedRequest } from '../model/queued-request.js';
import { copyWithUrl, differOnlyInUrl } from './serialize.js';

/** A request, and the URLs of those after it that are like it. */
type Group = [first: QueuedRequest, ...urls: string[]];

/** `rest` is left out for a page that went as most do. */
export type EncodedOutput = [
  items: CallbackOutput['items'],
  groups: Group[],
  knownLinks: number,
  rest?: Omit<CallbackOutput, 'items' | 'requests' | 'knownLinks'>,
];

const USUAL_FIELDS: ReadonlySet<string> = new Set(['items', 'requests', 'knownLinks', 'isPage']);

function isEmpty(value: unknown): boolean {
  return value === undefined || value === 0 || (Array.isArray(value) && value.length === 0);
}

/** Whether nothing but its URL and its callback tells it from another. */
function hasOnlyUrl(request: QueuedRequest): boolean {
  return isPlainGet(request) && request.session === undefined && Object.keys(request.headers).length === 0;
}

export function encodeOutput(output: CallbackOutput): EncodedOutput {
  const groups: Group[] = [];
  for (const request of output.requests) {
    const group = groups.at(-1);
    if (group !== undefined && differOnlyInUrl(group[0], request)) group.push(request.url);
    else groups.push([request]);
  }
  const { knownLinks = 0 } = output;
  let isUsual = output.isPage === true;
  for (const name in output) isUsual &&= USUAL_FIELDS.has(name) || isEmpty(output[name as keyof CallbackOutput]);
  if (isUsual) return [output.items, groups, knownLinks];
  const { items, requests: _, knownLinks: __, ...rest } = output;
  return [items, groups, knownLinks, rest];
}

/** `parent` is the request whose output it is. */
export function decodeOutput(
  [items, groups, dropped, rest]: EncodedOutput,
  parent: QueuedRequest,
  isKnown?: LinkTest,
): CallbackOutput {
  const requests: QueuedRequest[] = [];
  let knownLinks = dropped;
  for (const group of groups) {
    const [first] = group;
    const test = hasOnlyUrl(first) ? isKnown : undefined;
    for (let index = 0; index < group.length; index++) {
      const url = index === 0 ? first.url : (group[index] as string);
      if (test?.(url, first.callback, parent) === true) knownLinks++;
      else requests.push(copyWithUrl(first, url));
    }
  }
  return rest === undefined ? { items, requests, knownLinks, isPage: true } : { items, requests, ...rest, knownLinks };
}
