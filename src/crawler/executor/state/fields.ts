/** The places where a spider can keep state, by the names that a user would write: `this.seen`, `this.#seen`, `seen`. */
import { isModuleNamespaceObject } from 'node:util/types';
import type { Spider } from '../../spider/spider.js';
import { type Accessor, createAccessors, readHidden } from './inspector.js';
import { Snapshot } from './snapshot.js';

/** Declarations that weir itself reads, or that hold streams and connections. */
const NOT_STATE: ReadonlySet<string> = new Set(['startUrls', 'sitemapUrls', 'sinks', 'settings', 'schema', 'args']);
/** A word that may name a variable: it is no property and no key. */
const WORD = /(?<![^.]\.|[\p{ID_Continue}$])[\p{ID_Continue}$]+(?![\p{ID_Continue}$:])/gu;
/** A word that may be assigned to, perhaps by destructuring. A false match costs only time. */
const ASSIGNED =
  /(?<=\+\+|--)[\p{ID_Continue}$]+|(?<![.\p{ID_Continue}$])[\p{ID_Continue}$]+(?=\s*(?:\+\+|--|(?:[-+*/%|&^?]{0,2}|<<|>>>?|(?:,[^;=()]{0,200})?[\]}]\s*)=[^=>]))/gu;

export interface SpiderFields {
  read(): Record<string, unknown>;
  /** The same with no object made, since it is done after each callback. */
  forEach(visit: (name: string, value: unknown) => void): void;
  /** Gives false for a variable that can't be assigned from the spider's file. */
  write(name: string, value: unknown): boolean;
}

export function isField(name: string): boolean {
  return name.startsWith('this.');
}

function isModule(value: unknown): boolean {
  return isModuleNamespaceObject(value) || (typeof value === 'object' && value !== null && '__esModule' in value);
}

/** The code that using the value may run. */
function readCode(value: unknown): string {
  if (typeof value === 'function') return Function.prototype.toString.call(value);
  if (!(value instanceof Object) || isModule(value) || Reflect.has(value, Symbol.iterator)) return '';
  const members = Object.keys(value).map((key): unknown => Object.getOwnPropertyDescriptor(value, key)?.value);
  return [value.constructor, ...members].flatMap((each) => (typeof each === 'function' ? readCode(each) : [])).join();
}

/** The spider's own fields, its static ones, and the variables that its class uses, also through other functions. */
export function findFields(spider: Spider): SpiderFields {
  const { privateNames, variables } = readHidden(spider);
  let code = readCode(spider.constructor);
  const words = new Set(code.match(WORD));
  // The loop reaches what it adds. A program's other variables are none of the spider's business.
  for (const word of words) {
    const more = readCode(variables.get(word));
    for (const each of more.match(WORD) ?? []) words.add(each);
    code += more;
  }
  const used = [...variables].filter(([name, value]) => words.has(name) && typeof value !== 'function');

  const accessors = new Map<string, Pick<Accessor, 'get'> & Partial<Accessor>>();
  for (const [name, value] of used) {
    if (!isModule(value)) accessors.set(name, { get: () => value });
    else
      for (const key of Object.keys(value as object))
        if (code.includes(`${name}.${key}`))
          accessors.set(`${name}.${key}`, { get: (): unknown => Reflect.get(value as object, key) });
  }
  const Class = spider.constructor;
  for (const key of Object.keys(Class))
    accessors.set(`${Class.name}.${key}`, {
      get: (): unknown => Reflect.get(Class, key),
      set: (value) => Reflect.set(Class, key, value),
    });
  // The debugger takes as long to start as a hundred pages to crawl, so it is left out wherever nothing needs it.
  const assigned = new Set(code.match(ASSIGNED));
  const hidden = used.flatMap(([name]) => (assigned.has(name) ? name : []));
  for (const entry of createAccessors(spider, [...hidden, ...privateNames.map((name) => `this.${name}`)]))
    accessors.set(...entry);

  const names = new Map(Array.from(NOT_STATE, (key) => [key, '']));
  const forEach: SpiderFields['forEach'] = (visit) => {
    for (const key in spider) {
      let name = names.get(key);
      if (name === undefined) names.set(key, (name = `this.${key}`));
      if (name !== '' && Object.hasOwn(spider, key)) visit(name, spider[key as keyof Spider]);
    }
    accessors.forEach((accessor, name) => visit(name, accessor.get()));
  };
  return {
    forEach,
    read() {
      const values = Object.create(null) as Record<string, unknown>;
      forEach((name, value) => (values[name] = value));
      return values;
    },
    write(name, value) {
      const accessor = accessors.get(name);
      try {
        if (accessor === undefined) Reflect.set(spider, name.slice('this.'.length), value);
        else if (accessor.get() !== value) accessor.set?.(value);
        return accessor === undefined || Object.is(accessor.get(), value);
      } catch {
        return false;
      }
    },
  };
}

/** A snapshot of each of an open spider's fields. */
export class FieldSnapshots {
  readonly byName: Map<string, Snapshot> = new Map();

  constructor(
    private readonly spider: Spider,
    private readonly fields: SpiderFields = findFields(spider),
  ) {
    for (const [name, value] of Object.entries(fields.read())) this.byName.set(name, new Snapshot(value, spider));
  }

  /** Gives the names of those that differ from the last look, among those that cost no more than `maxCost`. */
  look(maxCost: number = Infinity): string[] {
    const { byName, fields } = this;
    const changed: string[] = [];
    const lookAt = (name: string, value: unknown): void => {
      let snapshot = byName.get(name);
      if (snapshot === undefined) byName.set(name, (snapshot = new Snapshot(undefined, this.spider)));
      if (snapshot.cost <= maxCost && snapshot.look(value)) changed.push(name);
    };
    let present = 0;
    fields.forEach((name, value) => (present++, lookAt(name, value)));
    if (present === byName.size) return changed;
    const values = fields.read();
    for (const name of byName.keys()) if (!(name in values)) lookAt(name, undefined);
    return changed;
  }
}

/** Notices a `parallel` spider that changes its state, which the copies on other threads would not see. */
export class FieldWatch {
  private readonly snapshots: FieldSnapshots;
  private readonly changed: Set<string> = new Set();
  private calls: number = 0;
  private nextLook: number = 1;

  constructor(spider: Spider) {
    this.snapshots = new FieldSnapshots(spider);
  }

  /** Call after each callback. A look costs more than a page, so each comes much later than the last. */
  count(): void {
    if (++this.calls < this.nextLook) return;
    this.nextLook *= 8;
    this.look();
  }

  /** Gives the names of those that have been seen to differ. */
  look(): string[] {
    for (const name of this.snapshots.look()) this.changed.add(name);
    return [...this.changed];
  }
}

export function describeState(spider: Spider, changed: Iterable<string>): string {
  const names = [...changed].toSorted();
  const what = names.every(isField) ? 'fields' : 'variables';
  return `"${spider.name}" is marked parallel, but it changed its own ${what}: ${names.join(', ')}.`;
}

export function stateWarning(spider: Spider, changed: Iterable<string>): string {
  return (
    `${describeState(spider, changed)} Each worker has its own copy, so the items may be wrong. ` +
    'Pass such values as callback data, or remove parallel = true.'
  );
}

/** Those of the names that the spider, which may have been edited, still has. */
export function stateStillIn(spider: Spider, names: readonly string[]): string[] {
  if (names.length === 0) return [];
  const state = findFields(spider).read();
  // A callback may add a field that the class doesn't declare.
  return names.filter((name) => name in state || String(spider.constructor).includes(`${name} `));
}
