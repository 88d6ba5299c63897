/** What a page declares about itself in `<title>`, `<meta>` and JSON-LD. */
import { decodeHTML } from 'entities/decode';
import { isRecord } from '../../page/arguments.js';
import { firstWithin } from '../../page/elements.js';
import type { JsonLdObject } from '../../page/embedded/json-ld.js';
import { metaValues } from '../../page/embedded/metadata.js';
import { Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import { ROOT } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { toLine } from './text.js';

const WORK = /Article|Posting|Recipe|Review|Question|Report|HowTo|Episode/;
const PAGE = /Page$/;
/** Longer values are no titles, names or dates. */
const MAX_VALUE_LENGTH = 500;
const MAX_NAMES = 8;

export function toList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

function hasType(object: JsonLdObject, type: RegExp): boolean {
  return toList(object['@type']).some((name) => typeof name === 'string' && type.test(name));
}

/** Sites often escape these values once too often. */
export function cleanValue(value: unknown): string {
  if (typeof value !== 'string') return '';
  const start = value.slice(0, MAX_VALUE_LENGTH);
  return toLine(start.includes('&') ? decodeHTML(start) : start);
}

export class Declared {
  readonly title: string;
  /** The JSON-LD objects that describe the content, and then those that describe the page. */
  readonly works: readonly JsonLdObject[];
  /** The types of all the JSON-LD objects. */
  readonly types: readonly string[];
  private readonly metas: ReadonlyMap<string, readonly string[]>;
  private readonly byId: ReadonlyMap<unknown, JsonLdObject>;

  constructor(tree: Tree, jsonLd: readonly JsonLdObject[]) {
    const title = firstWithin(tree, [ROOT], Name.Title);
    this.title = title === NONE ? '' : toLine(tree.textContent(title).slice(0, MAX_VALUE_LENGTH));
    this.metas = metaValues(tree);
    const objects = jsonLd
      .flatMap((object) => [object, ...toList(object['@graph']).filter(isRecord)])
      .flatMap((object) => [object, ...toList(object.mainEntity).slice(0, 1).filter(isRecord)]);
    this.works = [WORK, PAGE].flatMap((type) => objects.filter((object) => hasType(object, type)).slice(0, 3));
    this.types = objects.flatMap((object) => toList(object['@type'])).filter((type) => typeof type === 'string');
    this.byId = new Map(objects.filter((object) => '@id' in object).map((object) => [object['@id'], object]));
  }

  /** Every value of the `<meta>` elements with this name. */
  all(name: string): string[] {
    return (this.metas.get(name) ?? []).map(cleanValue).filter((value) => value !== '');
  }

  /** The first value under any of these names, or an empty string. */
  meta(...names: string[]): string {
    for (const name of names) {
      const value = this.metas.get(name)?.find((one) => one !== '');
      if (value !== undefined) return cleanValue(value);
    }
    return '';
  }

  /** The first few names of `<meta>` elements that match. */
  findNames(pattern: RegExp): string[] {
    return [...this.metas.keys()].filter((name) => pattern.test(name)).slice(0, MAX_NAMES);
  }

  /** The first work's value of a property, or an empty string. */
  property(name: string): string {
    return this.works.map((work) => cleanValue(work[name])).find((value) => value !== '') ?? '';
  }

  /** The name of a person or an organization, which may be given by reference. */
  readName(value: unknown): string {
    return cleanValue(isRecord(value) ? (value.name ?? this.byId.get(value['@id'])?.name) : value);
  }
}
