/** Reads and writes the four kinds of container in one way, and tells data from clients and other live objects. */
import { EventEmitter } from 'node:events';
import { isProxy } from 'node:util/types';

export type ContainerKind = 'record' | 'array' | 'map' | 'set';

interface Access<Container> {
  create(): Container;
  keys(container: Container): Iterable<unknown>;
  has(container: Container, key: unknown): boolean;
  get(container: Container, key: unknown): unknown;
  set(container: Container, key: unknown, value: unknown): unknown;
  delete(container: Container, key: unknown): unknown;
}

const RECORD: Access<object> = {
  create: () => ({}),
  keys: Object.keys,
  has: (record, key) => Object.hasOwn(record, key as string),
  // A getter is code, and is not called.
  get: (record, key) => Object.getOwnPropertyDescriptor(record, key as string)?.value as unknown,
  // A scraped key may be "__proto__".
  set: (record, key, value) =>
    Object.hasOwn(record, key as string)
      ? Reflect.set(record, key as string, value)
      : Reflect.defineProperty(record, key as string, { value, writable: true, enumerable: true, configurable: true }),
  delete: (record, key) => Reflect.deleteProperty(record, key as string),
};

const MAP: Access<Map<unknown, unknown>> = {
  create: () => new Map(),
  keys: (map) => map.keys(),
  has: (map, key) => map.has(key),
  // A subclass's get() may add a default, or reorder the keys.
  get: (map, key) => Map.prototype.get.call(map, key) as unknown,
  set: (map, key, value) => Map.prototype.set.call(map, key, value),
  delete: (map, key) => map.delete(key),
};

const SET: Access<Set<unknown>> = {
  create: () => new Set(),
  keys: (set) => set.keys(),
  has: (set, key) => set.has(key),
  get: () => true,
  set: (set, key) => set.add(key),
  delete: (set, key) => set.delete(key),
};

export const ACCESS: Readonly<Record<ContainerKind, Access<object>>> = {
  record: RECORD,
  array: {
    ...RECORD,
    create: () => [],
    keys: (array) => Object.keys(array).concat('length'),
    get: (array, key) => (array as unknown[])[key as number],
  },
  map: MAP,
  set: SET,
};

/** Real data is far shallower. A cycle, or a linked list, is not followed further. */
export const MAX_DEPTH = 64;

const PLAIN: ReadonlySet<unknown> = new Set([null, Object.prototype, Array.prototype, Map.prototype, Set.prototype]);

/** It can be made anew without its class. */
export function isPlain(container: object): boolean {
  return PLAIN.has(Object.getPrototypeOf(container));
}

export function isPrimitive(value: unknown): boolean {
  return value === null || !['object', 'function', 'symbol'].includes(typeof value);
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
  const access = ACCESS[kind];
  for (const key of access.keys(value as object))
    if (!holdsOnlyData(access.get(value as object, key), seen, depth + 1)) return false;
  return true;
}

/** An instance of a class counts only if it holds nothing but data. One with a socket or a function is a client. */
export function containerKindOf(value: unknown): ContainerKind | undefined {
  const kind = shapeOf(value);
  return kind !== undefined && (isPlain(value as object) || holdsOnlyData(value)) ? kind : undefined;
}
