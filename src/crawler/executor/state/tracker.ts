/** Finds what has changed in a spider's fields since the last look, by comparing them with a copy of their structure. */
import { ACCESS, type ContainerKind, containerKindOf, isAtom, isPlain, isPrimitive, MAX_DEPTH } from './containers.js';
import type { StateChange, Saved } from './saved.js';
import { Touches, unwrapped } from './touches.js';

/** A container that costs more entries than this to compare has its keys' uses noted. */
const LARGE = 128;
/** All is compared now and then, for changes made through a reference from elsewhere. That averages this many entries a look. */
const ENTRIES_PER_LOOK = 8;

export interface SpiderFields {
  read(): Record<string, unknown>;
  /** Without it nothing is altered, and each look compares everything. */
  readonly write?: (name: string, value: unknown) => unknown;
}

/** An object as it was at the last look. */
class Shadow {
  /** Primitives as they are, and a shadow for anything else. */
  readonly entries: Map<unknown, unknown> = new Map();
  touches: Touches | undefined;
  readonly time: number | undefined;

  /** `isOriginal` says that it has been in its place since the spider was opened. */
  constructor(
    public value: object,
    readonly kind: ContainerKind | undefined,
    readonly isOriginal: boolean,
  ) {
    this.time = value instanceof Date ? value.getTime() : undefined;
  }

  isOf(value: unknown): boolean {
    return this.value === value && (this.time === undefined || Object.is(this.time, (value as Date).getTime()));
  }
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
  private readonly root: Shadow = new Shadow({}, 'record', true);
  private readonly path: unknown[] = [];
  private readonly ancestors: unknown[] = [];
  /** Absent while a new value is being copied. */
  private changes: StateChange[] | undefined;
  private isOpening: boolean = true;
  private isThorough: boolean = true;
  private entriesRead: number = 0;
  private looksUntilThorough: number = 0;

  constructor(
    private readonly owner: object,
    private readonly fields: SpiderFields,
  ) {
    this.root.value = fields.read();
    this.compare(this.root);
    this.isOpening = false;
  }

  /** Takes time by what was used since the last look, and not by the size of the state. */
  look(isThorough: boolean = false): StateChange[] {
    const changes: StateChange[] = (this.changes = []);
    this.isThorough = isThorough || --this.looksUntilThorough < 0;
    this.entriesRead = 0;
    this.root.value = this.fields.read();
    this.compare(this.root);
    if (this.isThorough) this.looksUntilThorough = this.entriesRead / ENTRIES_PER_LOOK;
    return changes;
  }

  /** The whole of a field, as of the last look. */
  whole(name: string): StateChange {
    return this.root.entries.has(name) ? [[name], savedOf(this.root.entries.get(name))] : [[name]];
  }

  /** Gives the spider its own containers back. */
  release(parent: Shadow = this.root): void {
    for (const [key, each] of parent.entries) {
      if (!(each instanceof Shadow)) continue;
      this.release(each);
      if (each.touches === undefined) continue;
      const container = parent === this.root ? this.fields.read() : parent.value;
      if (ACCESS[parent.kind ?? 'record'].get(container, key) === each.touches.standIn)
        this.put(parent, key, each.value);
      each.touches.release();
    }
  }

  /** Gives how many entries a look costs here. */
  private compare(shadow: Shadow): number {
    const { value, kind, touches, entries } = shadow;
    if (kind === undefined) return 0;
    const access = ACCESS[kind];
    const isNoted = touches?.reader === shadow;
    let cost = 0;
    this.ancestors.push(value);
    if (isNoted && !touches.isAll && !this.isThorough) {
      if (kind === 'array') touches.keys.set('length', false);
      for (const [key, isMoved] of touches.keys) {
        if (isMoved) this.remove(shadow, key);
        if (typeof key !== 'symbol' && access.has(value, key)) this.compareEntry(shadow, key, access.get(value, key));
      }
    } else {
      if (kind === 'map' || kind === 'set') this.removeMoved(shadow, kind);
      let count = 0;
      for (const key of access.keys(value)) {
        count++;
        const entry = access.get(value, key);
        cost += 1 + (shadow === this.root ? this.compareField(key, entry) : this.compareEntry(shadow, key, entry));
      }
      if (entries.size > count) for (const key of entries.keys()) if (!access.has(value, key)) this.remove(shadow, key);
    }
    this.ancestors.pop();
    if (isNoted) touches.clear();
    return isNoted ? 0 : cost;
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

  private compareField(name: unknown, value: unknown): number {
    const { changes } = this;
    try {
      return this.compareEntry(this.root, name, value);
    } catch (error) {
      if (!(error instanceof Cycle)) throw error;
      this.changes = changes;
      this.path.length = 0;
      this.ancestors.length = 1;
      const whole = new Shadow(unwrapped(value) as object, undefined, this.isOpening);
      this.root.entries.set(name, whole);
      changes?.push([[name], savedOf(whole)]);
      return 0;
    }
  }

  private compareEntry(parent: Shadow, key: unknown, given: unknown): number {
    this.entriesRead++;
    const known = parent.entries.get(key);
    if (Object.is(known, given) && (known !== undefined || parent.entries.has(key))) return 0;
    const value = unwrapped(given);
    if (known instanceof Shadow && known.isOf(value)) return this.descend(parent, key, known, given);
    const { changes } = this;
    let entry = value;
    let cost = 0;
    if (!isPrimitive(value)) {
      if (this.ancestors.includes(value) || this.ancestors.length > MAX_DEPTH) throw new Cycle();
      // An instance of a class can be restored only into one that the constructor or open() makes again.
      const mayRestore = value !== this.owner && (this.isOpening || isPlain(Object(value) as object));
      const kind = mayRestore ? containerKindOf(value) : undefined;
      entry = new Shadow(value as object, kind, this.isOpening);
      this.changes = undefined;
      cost = this.descend(parent, key, entry as Shadow, given);
      this.changes = changes;
    }
    parent.entries.set(key, entry);
    changes?.push(isPrimitive(key) ? [[...this.path, key], savedOf(entry)] : [[...this.path], objectKeys()]);
    return cost;
  }

  private descend(parent: Shadow, key: unknown, shadow: Shadow, given: unknown): number {
    const { value, kind } = shadow;
    if (kind === undefined) return 0;
    // The spider has put the container itself back, and may have changed it unseen.
    if (shadow.touches !== undefined && given !== shadow.touches.standIn) shadow.touches = undefined;
    this.path.push(key);
    const cost = this.compare(shadow);
    this.path.pop();
    if (cost <= LARGE || shadow.touches !== undefined || this.fields.write === undefined || !isPlain(value))
      return cost;
    const touches = Touches.of(value, kind);
    if (given !== touches.standIn && this.put(parent, key, touches.standIn) === false) return cost;
    touches.clear();
    touches.reader = shadow;
    shadow.touches = touches;
    return 0;
  }

  private put(parent: Shadow, key: unknown, value: unknown): unknown {
    if (parent === this.root) return this.fields.write?.(key as string, value);
    return ACCESS[parent.kind ?? 'record'].set(parent.value, key, value);
  }
}
