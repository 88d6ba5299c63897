/** Turns a query into a selector that every engine knows, and each engine's matches into strings that can be compared. */
import { cssPaths } from '../why/css-steps.js';
import { queryUpTo, type QueryStep } from '../why/steps.js';
import type { Found } from './engine.js';

export interface PortableQuery {
  /** With no `::text` or `::attr()`. */
  readonly selector: string;
  readonly readResults: (found: readonly Found[]) => string[];
}

function collapsed(text: string): string {
  return text.replaceAll(/[\t\n\f\r ]+/g, ' ').replace(/^ | $/g, '');
}

/** Engines differ in the case of names, and in whether `xlink:href` has its prefix. */
function localName(name: string): string {
  return name.slice(name.lastIndexOf(':') + 1).toLowerCase();
}

function describe({ tag, attributes, text }: Found): string {
  const pairs = new Map(Object.entries(attributes).map(([name, value]) => [localName(name), collapsed(value)]));
  const written = Array.from(pairs, ([name, value]) => ` ${name}="${value}"`);
  return `<${tag.toLowerCase()}${written.sort().join('')}>${collapsed(text)}`;
}

function isTarget({ test }: QueryStep): boolean {
  return test.kind === 'text-of' || test.kind === 'attribute-value-of';
}

function buildSelector(last: QueryStep): string {
  const { before, lead } = last;
  if (!isTarget(last)) return queryUpTo(last);
  if (before === '' || lead.trim() !== '') return `${before}${lead}*`;
  return lead === '' ? before : `${before}, ${before} *`;
}

/** The query must be valid. A list whose parts take different things is compared by its elements. */
export function toPortableQuery(query: string): PortableQuery {
  const lasts = cssPaths(query, false).map((path) => path[path.length - 1]);
  const selector = lasts.map(buildSelector).join(', ');
  const [{ test, text }] = lasts;
  if (!lasts.every((last) => isTarget(last) && last.text === text))
    return { selector, readResults: (found) => found.map(describe) };
  if (test.kind !== 'attribute-value-of')
    return {
      selector,
      readResults: (found) => found.map(({ ownText }) => collapsed(ownText)).filter((own) => own !== ''),
    };
  const valueIn = ({ attributes }: Found): string[] => {
    const pair = Object.entries(attributes).findLast(([name]) => localName(name) === localName(test.name));
    return pair === undefined ? [] : [collapsed(pair[1])];
  };
  return { selector, readResults: (found) => found.flatMap(valueIn) };
}
