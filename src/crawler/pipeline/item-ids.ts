import { listOf } from '../../document/page/arguments.js';
import type { SinkContext } from '../feeds/sinks.js';
import { digestOf } from '../model/fingerprint.js';
import { identityOf } from '../model/item-fields.js';
import type { Spider } from '../spider/spider.js';
import type { RunHistory } from '../storage/history.js';

/** Names an item by the spider's `key` or `unique`, or else by where it was found. None depends on a run's order. */
export function itemIdsOf({ name, key, unique }: Spider, history: RunHistory): SinkContext['idOf'] {
  const fields = listOf(key ?? unique);
  let last = { position: -1, place: '' };
  const placeOf = (position: number): string => {
    if (position !== last.position) {
      const { fingerprint, page = fingerprint, callback, dedupeKey = callback } = history.requestAt(position) ?? {};
      last = { position, place: `${page} ${dedupeKey}` };
    }
    return last.place;
  };
  return (item, position, index) => {
    const identity = fields.length === 0 ? null : identityOf(item, fields);
    return digestOf(`${name}\n${identity ?? `${placeOf(position)} ${index}`}`);
  };
}
