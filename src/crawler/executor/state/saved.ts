/** A spider's state as data, and the way back from that to its fields. */
import { ACCESS, type ContainerKind, containerKindOf } from './containers.js';

export interface SavedContainer {
  readonly kind: ContainerKind;
  readonly entries: Map<unknown, Saved>;
  /** The constructor or `open()` made it, and will again. It is filled in place, since other code may refer to it. */
  readonly isOriginal?: boolean;
  readonly isInstance?: boolean;
}

export type Saved =
  | (string | number | bigint | boolean | null | undefined)
  | SavedContainer
  | { readonly kind: 'atom'; readonly value: unknown }
  /** A client or a function that the constructor or `open()` made. */
  | { readonly kind: 'kept' }
  /** `fillsGap` is for a field that had no value when the spider was opened. */
  | { readonly kind: 'lost'; readonly what: string; fillsGap?: boolean };

/** With no value, the entry is deleted. */
export type StateChange = readonly [path: readonly unknown[], saved?: Saved];

function isContainer(saved: Saved): saved is SavedContainer {
  return typeof saved === 'object' && saved !== null && 'entries' in saved;
}

export function applyChange(fields: SavedContainer, change: StateChange): void {
  const [path, saved] = change;
  const parent = path.slice(0, -1).reduce<Saved>((at, key) => (isContainer(at) ? at.entries.get(key) : at), fields);
  if (!isContainer(parent)) return;
  if (change.length === 1) parent.entries.delete(path.at(-1));
  else parent.entries.set(path.at(-1), saved);
}

/** What it holds that could not be saved, if anything. */
export function findLost(saved: Saved): string | undefined {
  if (!isContainer(saved)) return typeof saved === 'object' && saved?.kind === 'lost' ? saved.what : undefined;
  for (const each of saved.entries.values()) {
    const what = findLost(each);
    if (what !== undefined) return what;
  }
  return undefined;
}

/** `current` is what the newly opened spider has in the same place. */
export function restored(saved: Saved, current: unknown): unknown {
  if (typeof saved !== 'object' || saved === null) return saved;
  if (!isContainer(saved)) return saved.kind === 'atom' ? saved.value : current;
  const { kind, entries, isOriginal, isInstance } = saved;
  const access = ACCESS[kind];
  const isInPlace = isOriginal === true && containerKindOf(current) === kind;
  if (isInstance === true && !isInPlace) return current;
  const target = isInPlace ? (current as object) : access.create();
  const before = new Map(Array.from(access.keys(target), (key) => [key, access.get(target, key)]));
  const isOrdered = kind === 'map' || kind === 'set';
  for (const key of before.keys()) if (isOrdered || !entries.has(key)) access.delete(target, key);
  for (const [key, each] of entries) access.set(target, key, restored(each, before.get(key)));
  // Entries past a shortened array's end may have been left.
  if (kind === 'array') access.set(target, 'length', entries.get('length'));
  return target;
}
