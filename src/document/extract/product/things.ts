/** JSON-LD and microdata as one graph of schema.org's things. */
import { decodeHTMLStrict } from 'entities/decode';
import { PageLimitError } from '../../../util/errors.js';
import { isRecord } from '../../page/arguments.js';
import type { MicrodataItem } from '../../page/embedded/microdata.js';
import { tidy } from '../../page/readable-text.js';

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

/** References can name one large thing many times, so reading may take only so many steps for each byte of the page. */
const STEPS_PER_BYTE = 5;
const SPARE_STEPS = 250_000;
const CHARACTERS_PER_STEP = 32;

/** Templates escape JSON-LD's strings as if they were HTML, and some do it twice. */
function unescaped(text: string): string {
  return text.includes('&') ? decodeHTMLStrict(decodeHTMLStrict(text)) : text;
}

export class Graph {
  /** The things that stand for themselves or for the page, and are no part of a list or of another thing. */
  readonly subjects: Thing[] = [];
  private readonly byId: Map<unknown, Thing> = new Map();

  private stepsLeft: number;

  constructor(roots: readonly Thing[], pageBytes: number) {
    this.stepsLeft = SPARE_STEPS + STEPS_PER_BYTE * pageBytes;
    const subjects = new Set<Thing | undefined>([undefined]);
    for (const [thing, holder, property] of allThings(roots)) {
      if ('@id' in thing && !this.isReference(thing) && !this.byId.has(thing['@id']))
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
      : this.counted(Object.keys(thing)).find((one) => localName(one).toLowerCase() === wanted);
    return this.counted([key === undefined ? [] : thing[key]].flat(2)).map((value) => {
      if (!isRecord(value)) return value;
      if ('@value' in value) return value['@value'];
      return this.isReference(value) ? (this.byId.get(value['@id']) ?? value) : value;
    });
  }

  things(thing: Thing, property: string): Thing[] {
    return this.values(thing, property).filter(isRecord);
  }

  /** The values of a property as text. A thing stands for the first of `inner` that it has. */
  texts(thing: Thing, property: string, inner: readonly string[] = []): string[] {
    return this.values(thing, property)
      .map((value) => (isRecord(value) ? inner.flatMap((name) => this.values(value, name)).at(0) : value))
      .map((value) => (typeof value === 'number' || typeof value === 'bigint' ? String(value) : value))
      .filter((value) => typeof value === 'string')
      .map((text) => tidy(unescaped(this.counted(text))))
      .filter((text) => text !== '');
  }

  text(thing: Thing, property: string, inner?: readonly string[]): string | null {
    return this.texts(thing, property, inner).at(0) ?? null;
  }

  hasType(thing: Thing, types: RegExp): boolean {
    return this.texts(thing, '@type').some((type) => types.test(localName(type)));
  }

  private isReference(thing: Thing): boolean {
    return this.counted(Object.keys(thing)).every((key) => key === '@id' || key === '@type');
  }

  private counted<Value extends string | unknown[]>(value: Value): Value {
    this.stepsLeft -= value.length / (typeof value === 'string' ? CHARACTERS_PER_STEP : 1);
    if (this.stepsLeft >= 0) return value;
    throw new PageLimitError(
      "The page's products repeat so much data, through @id references, that it would be far larger than the page. " +
        'Read what you need with jsonLd() instead.',
    );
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
