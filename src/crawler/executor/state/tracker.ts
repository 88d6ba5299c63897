/** Finds what has changed in a spider's fields since the last look, by comparing them with a copy of their structure. */
import { ACCESS, type ContainerKind, containerKindOf, isAtom, isPlain, isPrimitive, MAX_DEPTH } from './containers.js';
import type { StateChange, Saved } from './saved.js';

/** A Set or a Map that costs more entries than this to compare has the uses of its keys noted. */
const LARGE = 128;
/**
 * A field whose arrays and objects have more entries than this is compared only at a thorough look. Only a proxy could
 * note their uses, and `structuredClone()` refuses one.
 */
export const MAX_COMPARED = 10_000;

/** An object as it was at the last look. */
class Shadow {
  /** Primitives as they are, and a shadow for anything else. */
  readonly entries: Map<unknown, unknown> = new Map();
  /** The keys of a large collection that were used since, and whether each was added or deleted. Absent for all. */
  usedKeys: Map<unknown, boolean> | undefined;
  readonly time: number | undefined;

  /** `isOriginal` says that it has been in its place since the spider was opened. */
  constructor(
    readonly value: object,
    readonly kind: ContainerKind | undefined,
    readonly isOriginal: boolean,
  ) {
    this.time = value instanceof Date ? value.getTime() : undefined;
  }

  isOf(value: unknown): boolean {
    return this.value === value && (this.time === undefined || Object.is(this.time, (value as Date).getTime()));
  }
}

/** Who is told of each large collection's uses. Where one is in two places, the other must read it all. */
const listeners: WeakMap<object, Shadow> = new WeakMap();

/** Gives the collection methods of its own, which no loop or clone sees. */
function noteUses(collection: Map<unknown, unknown>): void {
  const before = (name: PropertyKey, note: (key: unknown, listener: Shadow) => unknown): void => {
    const method = Reflect.get(collection, name) as (...args: unknown[]) => unknown;
    const value = (...args: unknown[]): unknown => (
      note(args[0], listeners.get(collection) as Shadow),
      method.apply(collection, args)
    );
    Reflect.defineProperty(collection, name, { value, configurable: true, writable: true });
  };
  const use = (key: unknown, { usedKeys }: Shadow, isMoved: boolean): void => {
    if (isMoved) usedKeys?.delete(key);
    if (usedKeys?.has(key) === false) usedKeys.set(key, isMoved);
  };
  const isMap = collection instanceof Map;
  before(isMap ? 'set' : 'add', (key, listener) => use(key, listener, !collection.has(key)));
  before('delete', (key, listener) => use(key, listener, true));
  // A value that is read may be changed in place.
  if (isMap) before('get', (key, listener) => collection.has(key) && use(key, listener, false));
  for (const name of isMap ? ['clear', 'values', 'entries', 'forEach', Symbol.iterator] : ['clear'])
    before(name, (_, listener) => (listener.usedKeys = undefined));
}

/** Thrown where a value holds itself. To follow each path through a graph would take for ever. */
class Cycle extends Error {}

function lost(value: unknown): Saved {
  if (isPlain(Object(value) as object) && containerKindOf(value) !== undefined)
    return { kind: 'lost', what: 'an object that holds itself, or is nested too deeply' };
  const name = typeof value === 'object' ? (value?.constructor as { name?: string } | undefined)?.name : undefined;
  return { kind: 'lost', what: name === undefined ? `a ${typeof value}` : `an object of the class ${name}` };
}

const objectKeys = (): Saved => ({ kind: 'lost', what: 'a Map or a Set with objects as its keys' });

function savedOf(entry: unknown): Saved {
  if (!(entry instanceof Shadow)) return entry as Saved;
  const { value, kind, isOriginal, entries } = entry;
  if (isAtom(value)) return { kind: 'atom', value };
  if (kind === undefined) return isOriginal ? { kind: 'kept' } : lost(value);
  const isInstance = !isPlain(value);
  const saved = new Map<unknown, Saved>();
  for (const [key, each] of entries) {
    if (!isPrimitive(key)) return objectKeys();
    saved.set(key, savedOf(each));
  }
  return { kind, entries: saved, isOriginal, isInstance };
}

export class StateTracker {
  /** The fields that are too large for a look that is not thorough. */
  readonly oversized: Set<string> = new Set();
  private readonly root: Shadow = new Shadow({}, 'record', true);
  private readonly changed: Set<unknown> = new Set();
  private readonly path: unknown[] = [];
  private readonly ancestors: unknown[] = [];
  /** Absent while a new value is being copied. */
  private changes: StateChange[] | undefined;
  private isOpening: boolean = true;
  private isThorough: boolean = true;

  constructor(
    private readonly owner: object,
    private readonly read: () => Record<string, unknown>,
  ) {
    this.look(true);
    this.isOpening = false;
  }

  /** Unless it is thorough, a look takes a bounded time, however large the state is. */
  look(isThorough: boolean): StateChange[] {
    const changes: StateChange[] = [];
    this.changes = this.isOpening ? undefined : changes;
    this.isThorough = isThorough;
    const fields = this.read();
    for (const name in fields)
      if (isThorough || !this.oversized.has(name) || this.showsFirstChange(name, fields[name]))
        this.compareField(name, fields[name]);
    for (const name of this.root.entries.keys()) if (!((name as string) in fields)) this.remove(this.root, name);
    for (const [[name]] of changes) this.changed.add(name);
    return changes;
  }

  /** The whole of a field, as of the last look. */
  whole(name: string): StateChange {
    return this.root.entries.has(name) ? [[name], savedOf(this.root.entries.get(name))] : [[name]];
  }

  /** Until a field is known to change, a resume takes it for unchanged. So a first change that shows at a glance can't wait. */
  private showsFirstChange(name: string, value: unknown): boolean {
    if (this.changed.has(name)) return false;
    const known = this.root.entries.get(name);
    if (!(known instanceof Shadow) || !known.isOf(value)) return true;
    return Array.isArray(value) && known.entries.get('length') !== value.length;
  }

  /** Gives how many entries a look costs here. */
  private compare(key: unknown, shadow: Shadow): number {
    const { value, kind, usedKeys, entries } = shadow;
    if (kind === undefined) return 0;
    const access = ACCESS[kind];
    const isCollection = kind === 'map' || kind === 'set';
    let cost = 0;
    this.path.push(key);
    this.ancestors.push(value);
    const isNoted = usedKeys !== undefined && !this.isThorough && listeners.get(value) === shadow;
    if (isNoted) {
      for (const [used, isMoved] of usedKeys) {
        if (isMoved) this.remove(shadow, used);
        if (access.has(value, used)) cost += this.compareEntry(shadow, used, access.get(value, used));
      }
    } else {
      if (isCollection) this.removeMoved(shadow, kind);
      let count = 0;
      for (const each of access.keys(value)) {
        count++;
        cost += 1 + this.compareEntry(shadow, each, access.get(value, each));
      }
      if (entries.size > count)
        for (const each of entries.keys()) if (!access.has(value, each)) this.remove(shadow, each);
    }
    this.ancestors.pop();
    this.path.pop();
    if (!isCollection || !isPlain(value) || !Object.isExtensible(value)) return cost;
    if (cost <= LARGE && usedKeys === undefined) return cost;
    if (!listeners.has(value)) noteUses(value as Map<unknown, unknown>);
    listeners.set(value, shadow);
    shadow.usedKeys = new Map();
    return isNoted ? cost : 0;
  }

  /** A collection has an order, so whatever is out of it is removed, and then found again as new. */
  private removeMoved(shadow: Shadow, kind: ContainerKind): void {
    const current = ACCESS[kind].keys(shadow.value)[Symbol.iterator]();
    let next = current.next();
    for (const key of shadow.entries.keys()) {
      if (next.done !== true && Object.is(next.value, key)) next = current.next();
      else this.remove(shadow, key);
    }
  }

  private remove({ entries }: Shadow, key: unknown): void {
    if (entries.delete(key))
      this.changes?.push(isPrimitive(key) ? [[...this.path, key]] : [[...this.path], objectKeys()]);
  }

  private compareField(name: string, value: unknown): void {
    const { changes } = this;
    try {
      if (this.compareEntry(this.root, name, value) > MAX_COMPARED) this.oversized.add(name);
      else this.oversized.delete(name);
    } catch (error) {
      if (!(error instanceof Cycle)) throw error;
      this.changes = changes;
      this.path.length = this.ancestors.length = 0;
      const whole = new Shadow(value as object, undefined, this.isOpening);
      this.root.entries.set(name, whole);
      changes?.push([[name], savedOf(whole)]);
    }
  }

  private compareEntry(parent: Shadow, key: unknown, value: unknown): number {
    const known = parent.entries.get(key);
    if (Object.is(known, value) && (known !== undefined || parent.entries.has(key))) return 0;
    if (known instanceof Shadow && known.isOf(value)) return this.compare(key, known);
    const { changes } = this;
    let entry = value;
    let cost = 0;
    if (!isPrimitive(value)) {
      if (this.ancestors.includes(value) || this.ancestors.length >= MAX_DEPTH) throw new Cycle();
      // An instance of a class can be restored only into one that the constructor or open() makes again.
      const mayRestore = value !== this.owner && (this.isOpening || isPlain(Object(value) as object));
      entry = new Shadow(value as object, mayRestore ? containerKindOf(value) : undefined, this.isOpening);
      this.changes = undefined;
      cost = this.compare(key, entry as Shadow);
      this.changes = changes;
    }
    parent.entries.set(key, entry);
    changes?.push(isPrimitive(key) ? [[...this.path, key], savedOf(entry)] : [[...this.path], objectKeys()]);
    return cost;
  }
}
