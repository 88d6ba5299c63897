/** Reads and writes the four kinds of container in one way, and tells data from clients and other live objects. */
import { EventEmitter } from 'node:events';
import { isProxy } from 'node:util/types';

export type ContainerKind = 'record' | 'array' | 'map' | 'set';

/** A getter is code, and is not called. A list's last entry is its length. */
export function forEachEntry(
  container: object,
  kind: ContainerKind,
  visit: (value: unknown, key: unknown) => void,
): void {
  // The list that a regular expression gives has named members too.
  if (kind === 'record' || (kind === 'array' && 'index' in container))
    for (const key of Object.keys(container)) visit(Object.getOwnPropertyDescriptor(container, key)?.value, key);
  else (container as unknown[]).forEach(visit);
  if (kind === 'array') visit((container as unknown[]).length, 'length');
}

/** Gives a container with just these entries: `target`, or else a new one. */
export function fill(target: object | undefined, kind: ContainerKind, entries: ReadonlyMap<unknown, unknown>): object {
  if (kind === 'map' || kind === 'set') {
    const collection = (target ?? (kind === 'map' ? new Map() : new Set())) as Map<unknown, unknown> | Set<unknown>;
    collection.clear();
    for (const [key, value] of entries)
      if (collection instanceof Set) collection.add(key);
      // A subclass's set() may do more.
      else Map.prototype.set.call(collection, key, value);
    return collection;
  }
  const record = target ?? (kind === 'array' ? [] : {});
  forEachEntry(record, kind, (_, key) => entries.has(key) || Reflect.deleteProperty(record, key as string));
  for (const [key, value] of entries as ReadonlyMap<string, unknown>)
    // A scraped key may be "__proto__".
    if (Object.hasOwn(record, key)) Reflect.set(record, key, value);
    else Reflect.defineProperty(record, key, { value, writable: true, enumerable: true, configurable: true });
  return record;
}

/** Real data is far shallower. A cycle, or a linked list, is not followed further. */
export const MAX_DEPTH = 64;

const PLAIN: ReadonlySet<unknown> = new Set([null, Object.prototype, Array.prototype, Map.prototype, Set.prototype]);

/** It can be made anew without its class. */
export function isPlain(container: object): boolean {
  return PLAIN.has(Object.getPrototypeOf(container));
}

export function isPrimitive(value: unknown): boolean {
  return typeof value === 'object' ? value === null : typeof value !== 'function' && typeof value !== 'symbol';
}

/** An object that is saved whole. */
export function isAtom(value: unknown): boolean {
  return value instanceof Date || value instanceof RegExp || ArrayBuffer.isView(value);
}

function shapeOf(value: unknown): ContainerKind | undefined {
  if (typeof value !== 'object' || value === null || isProxy(value) || value instanceof EventEmitter) return undefined;
  if (Array.isArray(value)) return 'array';
  if (value instanceof Map) return 'map';
  if (value instanceof Set) return 'set';
  return Object.prototype.toString.call(value) === '[object Object]' ? 'record' : undefined;
}

export function holdsOnlyData(value: unknown, seen: Set<unknown> = new Set(), depth: number = 0): boolean {
  if (isPrimitive(value) || isAtom(value) || seen.has(value)) return true;
  const kind = shapeOf(value);
  if (kind === undefined || depth > MAX_DEPTH) return false;
  seen.add(value);
  let isData = true;
  forEachEntry(value as object, kind, (each) => (isData &&= holdsOnlyData(each, seen, depth + 1)));
  return isData;
}

/** An instance of a class counts only if it holds nothing but data. One with a socket or a function is a client. */
export function containerKindOf(value: unknown): ContainerKind | undefined {
  const kind = shapeOf(value);
  return kind !== undefined && (isPlain(value as object) || holdsOnlyData(value)) ? kind : undefined;
}
