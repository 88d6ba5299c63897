/** Notes which keys of a large container are used, so that a look for changes need not read the others. */
import type { ContainerKind } from './containers.js';

type Method = (...args: unknown[]) => unknown;

/** These only read, and through a proxy each element would cost a trap. */
const ARRAY_SEARCHES: ReadonlySet<unknown> = new Set(['includes', 'indexOf', 'lastIndexOf', 'join']);
const MAP_ITERATORS = ['values', 'entries', 'forEach', Symbol.iterator] as const;

const byObject: WeakMap<object, Touches> = new WeakMap();

/** The container itself, if `value` is the proxy that stands in for it. */
export function unwrapped(value: unknown): unknown {
  return typeof value === 'object' && value !== null ? (byObject.get(value)?.container ?? value) : value;
}

export class Touches {
  /** For each key, whether it was added or deleted, which moves it to the end. */
  readonly keys: Map<unknown, boolean> = new Map();
  isAll: boolean = false;
  /** Whoever clears the keys. Where a container is in two places, the other must read it all. */
  reader: unknown;
  /** What the spider must use: a Set or a Map itself, with methods of its own, or else a proxy. */
  readonly standIn: object;
  private readonly overridden: PropertyKey[] = [];

  private constructor(
    readonly container: object,
    kind: ContainerKind,
  ) {
    this.standIn = kind === 'map' || kind === 'set' ? this.overrideMethods(kind) : this.proxy(kind);
    byObject.set(container, this).set(this.standIn, this);
  }

  static of(container: object, kind: ContainerKind): Touches {
    return byObject.get(container) ?? new Touches(container, kind);
  }

  clear(): void {
    this.keys.clear();
    this.isAll = false;
  }

  release(): void {
    for (const name of this.overridden) Reflect.deleteProperty(this.container, name);
    byObject.delete(this.container);
  }

  private touch(key: unknown, isMoved: boolean = false): void {
    if (isMoved) this.keys.delete(key);
    if (!this.keys.has(key)) this.keys.set(key, isMoved);
  }

  private overrideMethods(kind: 'map' | 'set'): object {
    const collection = this.container as Map<unknown, unknown>;
    const before = (name: PropertyKey, note: (key: unknown) => unknown): void => {
      const method = Reflect.get(collection, name) as Method;
      const value: Method = (...args) => (note(args[0]), Reflect.apply(method, collection, args));
      Reflect.defineProperty(collection, name, { value, configurable: true });
      this.overridden.push(name);
    };
    before(kind === 'map' ? 'set' : 'add', (key) => this.touch(key, !collection.has(key)));
    before('delete', (key) => this.touch(key, true));
    before('clear', () => (this.isAll = true));
    if (kind === 'set') return collection;
    // What is read may be changed in place.
    before('get', (key) => collection.has(key) && this.touch(key));
    for (const name of MAP_ITERATORS) before(name, () => (this.isAll = true));
    return collection;
  }

  private proxy(kind: ContainerKind): object {
    return new Proxy(this.container, {
      get: (target, key) => {
        const value: unknown = Reflect.get(target, key);
        if (kind === 'array' && ARRAY_SEARCHES.has(key)) return (value as Method).bind(target);
        if (typeof value === 'object' && typeof key === 'string') this.touch(key);
        return value;
      },
      set: (target, key, value) => (this.touch(key), Reflect.set(target, key, value)),
      deleteProperty: (target, key) => (this.touch(key, true), Reflect.deleteProperty(target, key)),
    });
  }
}
