import { identityOf } from '../model/fields.js';
import { digestOf } from '../model/fingerprint.js';
import type { SinkContext } from '../output/sinks.js';
import type { Spider } from '../spider/spider.js';
import type { RunHistory } from '../store/history.js';

/** Names an item by the spider's `key`, or else by where it was found. Neither depends on the order of a run. */
export function itemIdsOf({ name, key }: Spider, history: RunHistory): SinkContext['idOf'] {
  let last = { position: -1, place: '' };
  const placeOf = (position: number): string => {
    if (position !== last.position) {
      const { exchange, callback } = history.visitAt(position) ?? {};
      last = { position, place: `${exchange} ${callback}` };
    }
    return last.place;
  };
  return (item, position, index) => {
    const identity = key === undefined ? null : identityOf(item, [key]);
    return digestOf(`${name}\n${identity ?? `${placeOf(position)} ${index}`}`);
  };
}
