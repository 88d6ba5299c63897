/** JSON-LD and microdata as one graph of schema.org's things. */
import { decodeHTMLStrict } from 'entities/decode';
import { isRecord } from '../../../page/arguments.js';
import type { MicrodataItem } from '../../../page/embedded/microdata.js';
import { tidy } from '../../../page/readable-text.js';

export type Thing = Readonly<Record<string, unknown>>;

/** `Product`, of `schema:Product` or `https://schema.org/Product`. */
export function localName(term: string): string {
  return term.slice(Math.max(term.lastIndexOf('/'), term.lastIndexOf(':'), term.lastIndexOf('#')) + 1);
}

/** Each thing in `roots` and inside them, with the property that holds it, outermost first. */
function allThings(roots: readonly Thing[]): [Thing, holder: Thing | undefined, property: string][] {
  const found: [Thing, Thing | undefined, string][] = roots.map((root) => [root, undefined, '']);
  for (const [thing] of found) {
    for (const [property, value] of Object.entries(thing)) {
      for (const member of Array.isArray(value) ? (value as unknown[]) : [value])
        if (isRecord(member)) found.push([member, thing, property]);
    }
  }
  return found;
}

export class Graph {
  /** The things that stand for themselves or for the page, and are no part of a list or of another thing. */
  readonly subjects: Thing[] = [];
  private readonly byId: Map<unknown, Thing> = new Map();

  constructor(roots: readonly Thing[]) {
    const subjects = new Set<Thing | undefined>([undefined]);
    for (const [thing, holder, property] of allThings(roots)) {
      const known = this.byId.get(thing['@id']);
      if ('@id' in thing && Object.keys(thing).length > (known === undefined ? 1 : Object.keys(known).length))
        this.byId.set(thing['@id'], thing);
      if (subjects.has(holder) && /^(?:@graph|mainEntity|object|)$/.test(localName(property))) {
        subjects.add(thing);
        this.subjects.push(thing);
      }
    }
  }

  /** The values of a property, with references followed. Sites get the case and the prefix of its name wrong. */
  values(thing: Thing, property: string): unknown[] {
    const wanted = property.toLowerCase();
    const key = Object.hasOwn(thing, property)
      ? property
      : Object.keys(thing).find((one) => localName(one).toLowerCase() === wanted);
    return [key === undefined ? [] : thing[key]].flat(2).map((value) => {
      if (!isRecord(value)) return value;
      if ('@value' in value) return value['@value'];
      return Object.keys(value).every((one) => one === '@id' || one === '@type')
        ? (this.byId.get(value['@id']) ?? value)
        : value;
    });
  }

  things(thing: Thing, property: string): Thing[] {
    return this.values(thing, property).filter(isRecord);
  }

  /** The values of a property as text. A thing stands for the first of `inner` that it has. */
  texts(thing: Thing, property: string, inner: readonly string[] = []): string[] {
    return (
      this.values(thing, property)
        .map((value) => (isRecord(value) ? inner.flatMap((name) => this.values(value, name)).at(0) : value))
        .map((value) => (typeof value === 'number' || typeof value === 'bigint' ? String(value) : value))
        .filter((value) => typeof value === 'string')
        // Templates escape JSON-LD's strings as if they were HTML.
        .map((text) => tidy(text.includes('&') ? decodeHTMLStrict(text) : text))
        .filter((text) => text !== '')
    );
  }

  text(thing: Thing, property: string, inner?: readonly string[]): string | null {
    return this.texts(thing, property, inner).at(0) ?? null;
  }

  hasType(thing: Thing, types: RegExp): boolean {
    return this.texts(thing, '@type').some((type) => types.test(localName(type)));
  }
}

/** Microdata in the shape of JSON-LD. */
export function thingsOfMicrodata(items: readonly MicrodataItem[]): Thing[] {
  const pending: [MicrodataItem, Record<string, unknown>][] = [];
  const shell = (item: MicrodataItem): Thing => {
    // With no prototype, a property called __proto__ is like any other.
    const thing = Object.assign(Object.create(null) as Record<string, unknown>, { '@type': item.type });
    pending.push([item, thing]);
    return thing;
  };
  const things = items.map(shell);
  for (const [item, thing] of pending) {
    for (const [name, values] of Object.entries(item.properties))
      thing[name] = values.map((value) => (typeof value === 'string' ? value : shell(value)));
  }
  return things;
}
