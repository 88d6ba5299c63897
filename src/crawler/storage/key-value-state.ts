import type { KeyValueState } from '../model/job-state.js';
import type { Batch } from './batch.js';
import { AFTER_ALL, type Tables } from './tables.js';

/** A topic's changes that readers of the table don't see yet. */
interface Changes {
  waiting: Map<string, unknown>;
  beingSaved: Map<string, unknown> | undefined;
}

export function savedNotes<Value>(
  table: Tables['notes'],
  run: number,
  topic: string,
): Iterable<readonly [key: string, value: Value]> {
  return table
    .getRange({ start: [run, topic], end: [run, topic, AFTER_ALL] })
    .map(({ key, value }) => [key[2], value as Value] as const);
}

/** One run's notes. A note can be read back at once, and is saved with the job state's next batch. */
export class StoredKeyValues {
  private readonly topics: Map<string, Changes> = new Map();

  constructor(
    private readonly table: Tables['notes'],
    private readonly batch: Batch,
    private readonly run: number,
    private readonly onChange: () => void,
  ) {}

  topic<Value>(topic: string): KeyValueState<Value> {
    const { table, run } = this;
    const changes = this.topics.get(topic) ?? { waiting: new Map<string, unknown>(), beingSaved: undefined };
    this.topics.set(topic, changes);
    return {
      get: (key) => {
        const newer = changes.waiting.has(key) ? changes.waiting : changes.beingSaved;
        return (newer?.has(key) === true ? newer.get(key) : table.get([run, topic, key])) as Value | undefined;
      },
      entries: () => savedNotes<Value>(table, run, topic),
      set: (key, value) => {
        changes.waiting.set(key, value);
        this.onChange();
      },
    };
  }

  /** Call in a write. */
  save(): void {
    for (const [topic, changes] of this.topics) {
      if (changes.waiting.size === 0) continue;
      for (const [key, value] of changes.waiting) {
        if (value === undefined) this.batch.remove(this.table, [this.run, topic, key]);
        else this.batch.putJson(this.table, [this.run, topic, key], value);
      }
      changes.beingSaved = changes.waiting;
      changes.waiting = new Map();
    }
  }

  /** Call when the transaction is committed. */
  settle(): void {
    for (const changes of this.topics.values()) changes.beingSaved = undefined;
  }
}
