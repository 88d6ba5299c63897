import type { KeyValueState } from '../model/job-state.js';
import type { Batch } from './batch.js';
import { AFTER_ALL, type Tables } from './tables.js';
import { UnsavedRows } from './unsaved-rows.js';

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
  private readonly topics: Map<string, UnsavedRows<string, unknown>> = new Map();

  constructor(
    private readonly table: Tables['notes'],
    private readonly run: number,
    private readonly onChange: () => void,
  ) {}

  topic<Value>(topic: string): KeyValueState<Value> {
    const { table, run } = this;
    const rows = this.topics.get(topic) ?? new UnsavedRows<string, unknown>();
    this.topics.set(topic, rows);
    return {
      get: (key) => (rows.has(key) ? rows.get(key) : table.get([run, topic, key])) as Value | undefined,
      entries: () => savedNotes<Value>(table, run, topic),
      set: (key, value) => {
        rows.set(key, value);
        this.onChange();
      },
    };
  }

  save(batch: Batch): void {
    for (const [topic, rows] of this.topics) {
      for (const [key, value] of rows.save()) {
        if (value === undefined) batch.remove(this.table, [this.run, topic, key]);
        else batch.putJson(this.table, [this.run, topic, key], value);
      }
    }
  }

  /** Call when the save is committed. */
  settle(): void {
    for (const rows of this.topics.values()) rows.settle();
  }
}
