import { type ItemKey, readKey } from '../../model/item-fields.js';

export type Item = Readonly<Record<string, unknown>>;

/** An item, and where in its run it stands. */
export interface DiffEntry {
  /** That of the commit which has it. */
  readonly position: number;
  readonly index: number;
  readonly json: string;
  readonly item: Item;
}

/** One item in both runs, or in one. */
export type Pair = readonly [before: DiffEntry | undefined, after: DiffEntry | undefined];

export function entryOf(position: number, index: number, json: string): DiffEntry {
  return { position, index, json, item: JSON.parse(json) as Item };
}

export function keyOf({ item }: DiffEntry, key: ItemKey | undefined): string | undefined {
  return readKey(item, key);
}
