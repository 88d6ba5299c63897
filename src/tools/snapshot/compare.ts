/** Says how a callback's output differs from its snapshot. The order of items, requests and fields is no difference. */
import { type ItemKey, readKey, toComparable } from '../../crawler/model/item-fields.js';
import { isRecord } from '../../document/page/arguments.js';
import { groupBy } from '../../util/group-by.js';
import { visible } from '../../util/printable.js';
import { cutPair, excerpt } from '../report/wording.js';
import { mapStrings, OUTPUT_LISTS, type SnapshotOutput } from './format.js';
import { ANY_SECRET } from './secrets/secrets.js';

const NOUNS = { items: 'item', invalid: 'invalid item', requests: 'request' } as const;
const SHOWN_CHARACTERS = 200;

type Unequal = readonly [path: string, saved: unknown, now: unknown];

function matchesText(saved: string, now: string): boolean {
  const [first, ...rest] = saved.split(ANY_SECRET);
  const last = rest.pop();
  if (last === undefined) return saved === now;
  let at = now.startsWith(first) ? first.length : -1;
  for (const part of rest) at = at === -1 || !now.includes(part, at) ? -1 : now.indexOf(part, at) + part.length;
  return at !== -1 && now.slice(at).endsWith(last);
}

function* compareValues(saved: unknown, now: unknown, path: string): Iterable<Unequal> {
  if (Array.isArray(saved) && Array.isArray(now) && saved.length === now.length)
    for (const [index, each] of saved.entries()) yield* compareValues(each, now[index], `${path}[${index}]`);
  else if (isRecord(saved) && isRecord(now)) {
    const [before, after] = [new Map(Object.entries(saved)), new Map(Object.entries(now))];
    for (const name of new Set([...before.keys(), ...after.keys()]))
      yield* compareValues(before.get(name), after.get(name), path === '' ? name : `${path}.${name}`);
  } else if (typeof saved === 'string' && typeof now === 'string') {
    if (!matchesText(saved, now)) yield [path, saved, now];
  }
  // A secret's variable may be unset on this machine.
  else if (saved !== now && saved !== ANY_SECRET) yield [path, saved, now];
}

/** Takes the values that have the same name out of both lists, in pairs. */
function takePairs(
  saved: unknown[],
  now: unknown[],
  name: (value: unknown) => string | undefined,
): [unknown, unknown][] {
  const byName = groupBy(now.toReversed(), name);
  byName.delete(undefined);
  const pairs = new Map<unknown, unknown>();
  for (const value of saved) {
    const other = byName.get(name(value))?.pop();
    if (other !== undefined) pairs.set(value, other);
  }
  const taken = new Set([...pairs].flat());
  for (const list of [saved, now]) for (const value of list.splice(0)) if (!taken.has(value)) list.push(value);
  return [...pairs];
}

/** A line for each difference. `hide` takes the secrets out of a value, before it is cut short. */
export function compareOutputs(
  saved: SnapshotOutput,
  now: SnapshotOutput,
  itemKey: ItemKey | undefined,
  hide: (text: string) => string,
): string[] {
  const show = (value: unknown): string => visible(JSON.stringify(mapStrings(value, hide)) ?? 'nothing');
  return OUTPUT_LISTS.flatMap((list) => {
    const [gone, added] = [[...saved[list]], [...now[list]]];
    const name = (value: unknown): string | undefined => readKey(value, list === 'requests' ? 'url' : itemKey);
    takePairs(gone, added, (value) => toComparable(value, []));
    const pairs = takePairs(gone, added, name);
    if (gone.length === added.length) pairs.push(...takePairs(gone, added, () => ''));
    const numbers = new Map(saved[list].map((value, index) => [value, index + 1]));
    const changes = pairs.flatMap(([before, after]) =>
      Array.from(compareValues(before, after, ''), ([path, a, b]) => {
        const subject = `${NOUNS[list]} ${name(before) ?? numbers.get(before)}`;
        return `${visible(hide(`${subject}, ${path}`))}: ${cutPair(show(a), show(b), SHOWN_CHARACTERS).join(' -> ')}`;
      }),
    );
    const describe = (what: string, values: unknown[]): string[] =>
      values.map((value) => `${NOUNS[list]} ${what}: ${excerpt(mapStrings(value, hide), SHOWN_CHARACTERS)}`);
    return [...changes, ...describe('gone', gone), ...describe('added', added)];
  });
}
