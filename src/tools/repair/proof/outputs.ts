/** What a callback gave on a page, as flat records whose fields can be compared. */
import type { QueuedRequest } from '../../../crawler/model/queued-request.js';
import { isFilled } from '../../../crawler/model/item-fields.js';
import { isRecord } from '../../../document/page/arguments.js';
import { groupBy } from '../../../util/group-by.js';
import { parseData, stringifyJson } from '../../../util/json.js';
import { originOf } from '../../../util/urls.js';

const MOST_DEPTH = 4;
const LINKS = 'links to ';

/** By a path such as `offer.price` or `reviews[].text`, the values that are filled, each as JSON. */
export type FlatRecord = Map<string, string[]>;

function add(to: FlatRecord, path: string, value: unknown, depth: number, isMember: boolean = false): void {
  // A trial downloads nothing, so a file is known by its URL.
  if (path !== '' && isRecord(value) && ['url', 'path', 'sha256', 'bytes'].every((name) => name in value))
    add(to, path, value.url, depth);
  else if (depth < MOST_DEPTH && Array.isArray(value))
    for (const member of value) add(to, isRecord(member) ? `${path}[]` : path, member, depth + 1, true);
  else if (depth < MOST_DEPTH && isRecord(value))
    for (const [name, inner] of Object.entries(value))
      add(to, path === '' ? name : `${path}.${name}`, inner, depth + 1);
  // A blank member of a list counts, or a selector that adds some would pass.
  else if (isFilled(value) || (isMember && typeof value === 'string')) {
    const values = to.get(path);
    if (values === undefined) to.set(path, [stringifyJson(value)]);
    else values.push(stringifyJson(value));
  }
}

export function flattenItem(json: string): FlatRecord {
  const record: FlatRecord = new Map();
  add(record, '', JSON.parse(json), 0);
  return record;
}

export function isLinkField(name: string): boolean {
  return name.startsWith(LINKS);
}

/** The links to each callback are a field, and so is each part of the data that goes with them. */
export function flattenRequests(requests: readonly QueuedRequest[], pageUrl: string): FlatRecord {
  const record: FlatRecord = new Map();
  const origin = `${originOf(pageUrl)}/`;
  for (const [callback, own] of groupBy(requests, (request) => request.callback)) {
    const unique = [...new Map(own.toReversed().map((request) => [request.url, request])).values()].toReversed();
    add(
      record,
      `${LINKS}${callback}()`,
      unique.map(({ url }) => (url.startsWith(origin) ? url.slice(origin.length - 1) : url)),
      0,
    );
    for (const { data } of unique) if (data !== undefined) add(record, `data for ${callback}()`, parseData(data), 0);
  }
  return record;
}

/** A value's white space is no part of what it says. */
export function spellField(values: readonly string[] = []): string[] {
  return values.map((json) => json.replaceAll(/\s|\\[nrt]/g, ''));
}

/** Pairs the items of an old page and a new one, by the values that only one of each has. */
export function pairItems(
  before: readonly FlatRecord[],
  after: readonly FlatRecord[],
): [before: number, after: number][] {
  if (before.length === 1 && after.length === 1) return [[0, 0]];
  const index = (records: readonly FlatRecord[]): Map<string, { at: number }[]> =>
    groupBy(
      records.flatMap((record, at) =>
        Array.from(record, ([name, values]) => ({ at, mark: `${name} ${spellField(values).join()}` })),
      ),
      ({ mark }) => mark,
    );
  const [old, now] = [index(before), index(after)];
  const votes = [...now].flatMap(([mark, owners]) => {
    const others = old.get(mark) ?? [];
    return owners.length === 1 && others.length === 1 ? [[others[0].at, owners[0].at] as [number, number]] : [];
  });
  const [takenOld, takenNew] = [new Set<number>(), new Set<number>()];
  return [...groupBy(votes, (pair) => pair.join()).values()]
    .sort((a, b) => b.length - a.length)
    .map(([pair]) => pair)
    .filter(([one, other]) => !takenOld.has(one) && !takenNew.has(other) && takenOld.add(one) && takenNew.add(other));
}
