import { listOf } from '../../document/page/arguments.js';
import { type SinkContext, Sinks } from '../feeds/sinks.js';
import { digestOf } from '../model/fingerprint.js';
import { identityOf } from '../model/item-fields.js';
import type { JobState } from '../model/job-state.js';
import type { Spider } from '../spider/spider.js';
import type { RunHistory } from '../storage/history.js';

/** Names an item by the spider's `key` or `unique`, or else by where it was found. None depends on a run's order. */
function nameItems({ name, key, unique }: Spider, history: RunHistory): SinkContext['idOf'] {
  const fields = listOf(key ?? unique);
  let last = { position: -1, place: '' };
  const findPlace = (position: number): string => {
    if (position !== last.position) {
      const { fingerprint, page = fingerprint, callback, dedupeKey = callback } = history.requestAt(position) ?? {};
      last = { position, place: `${page} ${dedupeKey}` };
    }
    return last.place;
  };
  return (item, position, index) => {
    const identity = fields.length === 0 ? null : identityOf(item, fields);
    return digestOf(`${name}\n${identity ?? `${findPlace(position)} ${index}`}`);
  };
}

/** The delivery of a run's items to the spider's sinks, which goes on from where it last was. */
export function createSinks(
  spider: Spider,
  jobState: JobState,
  context: Omit<SinkContext, 'progress' | 'idOf' | 'log'> & { readonly log: RunHistory },
): Sinks {
  return new Sinks({ ...context, progress: jobState.notes('sinks'), idOf: nameItems(spider, context.log) });
}
