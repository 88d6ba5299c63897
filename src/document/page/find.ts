/** BeautifulSoup's kind of search. */
import { asciiLowerCase, words } from '../../util/ascii.js';
import { AttributeKey } from '../tree/attribute-key.js';
import { NONE } from '../tree/layout.js';
import { fewestCandidates, type ValueLookup } from '../tree/lookup.js';
import { ANY_ELEMENT } from '../tree/node-pattern.js';
import { inDocumentOrder, outermost } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import { Scanner } from '../tree/scanner.js';
import type { Tree } from '../tree/tree.js';
import {
  isRecord,
  type Kind,
  listOf,
  type OneOrMany,
  oneOrMany,
  optionChecker,
  PATTERN,
  wrongType,
} from './arguments.js';
import { looseText, tidy } from './readable-text.js';
import { isMatch } from './strings.js';

/** A string matches itself, a RegExp matches anywhere, a function decides, and an array matches if any member does. */
export type TextFilter = OneOrMany<string | RegExp | ((text: string) => unknown)>;

export interface FindFilter {
  readonly tag?: TextFilter;
  /** By name. `true` asks only that the attribute is there, and `false` that it isn't. */
  readonly attrs?: Readonly<Record<string, TextFilter | boolean>>;
  /** Tested on the element's readable text, less that of elements inside it that also fit `tag` and `attrs`. */
  readonly text?: TextFilter;
}

export type FindArguments = [tag: TextFilter, filter?: Omit<FindFilter, 'tag'>] | [filter?: FindFilter];

type TextTest = (text: string) => boolean;
type ElementTest = (element: NodeId) => boolean;

const TEXT_FILTER: Kind = oneOrMany({
  expected: 'a string, a RegExp or a function',
  accepts: (value) => PATTERN.accepts(value) || typeof value === 'function',
});

const checkFilter = optionChecker<FindFilter>(
  'find()',
  {
    tag: TEXT_FILTER,
    attrs: { expected: 'an object', accepts: isRecord },
    text: TEXT_FILTER,
  },
  ' Put attributes under "attrs".',
);

/** Attributes whose value is a set of words. */
const WORD_SETS: ReadonlySet<string> = new Set(['class', 'rel', 'itemprop', 'headers']);

/** A tag name can hold nearly anything, but these mean that the caller wrote a selector. */
const SELECTOR_SYNTAX = /[\s#[>,*]|^\./;

function filterOf([first, second = {}]: FindArguments): FindFilter {
  const isFilter = first === undefined || isRecord(first);
  checkFilter(second);
  const filter = (isFilter ? { ...first, ...second } : { ...second, tag: first }) as FindFilter;
  checkFilter(filter);
  return filter;
}

function textTest(filter: TextFilter, stringTest: (wanted: string) => TextTest): TextTest {
  const tests = listOf(filter).map((one): TextTest => {
    if (typeof one === 'string') return stringTest(one);
    return one instanceof RegExp ? (text) => isMatch(one, text) : (text) => Boolean(one(text));
  });
  return (text) => tests.some((test) => test(text));
}

function equals(wanted: string): TextTest {
  return (text) => text === wanted;
}

function holdsWords(wanted: string): TextTest {
  const needed = words(wanted);
  if (needed.length === 0) return equals(wanted);
  return (text) => needed.every((word) => text.includes(word) && words(text).includes(word));
}

function tagTest(tree: Tree, filter: TextFilter): ElementTest {
  const test = textTest(filter, (wanted) => {
    if (SELECTOR_SYNTAX.test(wanted) || (!tree.isXml && wanted.includes('.'))) {
      throw new TypeError(`find() takes a tag name, and "${wanted}" is a selector. Use css() for that.`);
    }
    return tree.isXml ? equals(wanted) : (name) => asciiLowerCase(name) === asciiLowerCase(wanted);
  });
  const byType = new Map<number, boolean>();
  return (element) => {
    let fits = byType.get(tree.type(element));
    if (fits === undefined) byType.set(tree.type(element), (fits = test(tree.tagName(element))));
    return fits;
  };
}

function valueTest(name: string, filter: TextFilter): TextTest {
  if (!TEXT_FILTER.accepts(filter))
    throw wrongType(`The filter for "${name}"`, `true, false, ${TEXT_FILTER.expected}`, filter);
  if (!WORD_SETS.has(asciiLowerCase(name))) return textTest(filter, equals);
  const test = textTest(filter, holdsWords);
  return (value) => test(value) || words(value).some((word) => word !== value && test(word));
}

function attributeTest(tree: Tree, name: string, filter: TextFilter | boolean): ElementTest {
  const key = new AttributeKey(tree, name);
  const test = typeof filter === 'boolean' ? undefined : valueTest(name, filter);
  return (element) => {
    const at = key.first(element);
    return test === undefined ? (at !== NONE) === filter : at !== NONE && test(tree.attributeValue(at));
  };
}

function attributeLookups(tree: Tree, name: string, wanted: string): ValueLookup[] {
  const key = new AttributeKey(tree, name);
  const split = WORD_SETS.has(asciiLowerCase(name)) ? words : (value: string): string[] => [value];
  const valuesOf = (element: NodeId): string[] =>
    key.first(element) === NONE ? [] : split(tree.attributeValue(key.first(element)));
  return split(wanted).map((one) => ({ index: `find @${name}`, pattern: ANY_ELEMENT, valuesOf, wanted: one }));
}

function lookupsOf(tree: Tree, tag: FindFilter['tag'], attrs: NonNullable<FindFilter['attrs']>): ValueLookup[] {
  const lookups = Object.entries(attrs).flatMap(([name, filter]) =>
    typeof filter === 'string' ? attributeLookups(tree, name, filter) : [],
  );
  if (typeof tag !== 'string') return lookups;
  const valuesOf = (element: NodeId): string[] => [asciiLowerCase(tree.tagName(element))];
  return [...lookups, { index: 'find tag', pattern: ANY_ELEMENT, valuesOf, wanted: asciiLowerCase(tag) }];
}

/** Up to `limit` elements under `scopes` that pass the filter, in document order. */
export function findElements(tree: Tree, scopes: readonly NodeId[], given: FindArguments, limit: number): NodeId[] {
  const { tag, attrs = {}, text } = filterOf(given);
  const tests = Object.entries(attrs).map(([name, filter]) => attributeTest(tree, name, filter));
  if (tag !== undefined) tests.unshift(tagTest(tree, tag));
  const isCandidate: ElementTest = (element) => tests.every((test) => test(element));
  const testText = text === undefined ? undefined : textTest(text, equals);
  // Each text counts for its nearest candidate alone, so <html> and <body> don't match everything, and none is read twice.
  const skipCandidate = (element: NodeId): string | undefined => (isCandidate(element) ? '' : undefined);
  const scanner = new Scanner(tree, ANY_ELEMENT, isCandidate, () => {
    const starts = fewestCandidates(tree, lookupsOf(tree, tag, attrs));
    return starts && { starts, size: starts.length };
  });
  const found: NodeId[] = [];
  for (const root of outermost(tree, inDocumentOrder(scopes.map((scope) => tree.interior(scope))))) {
    const end = tree.end(root);
    // A search of one card says nothing of what an index of the page would save.
    if (end - root > tree.size / 8) tree.bindings++;
    for (let node = root; found.length < limit && (node = scanner.next(node + 1, end)) < end;) {
      if (testText === undefined || testText(tidy(looseText(tree, node, skipCandidate)))) found.push(node);
    }
  }
  return found;
}
