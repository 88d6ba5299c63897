import { inspect, type InspectOptions } from 'node:util';
import { WeirError } from '../../util/errors.js';
import { bindCss, closestCss, matchesCss, selectFirstCss } from '../css/select.js';
import type { DateOptions } from '../extract/dates/parse-date.js';
import { extractors } from '../extract/lazy.js';
import type { MarkdownOptions } from '../extract/markdown/read-markdown.js';
import type { Price, PriceOptions } from '../extract/prices/parse-price.js';
import { innerHtml, outerHtml } from '../html/serializer.js';
import { Name } from '../tree/known-names.js';
import { NodeKind, NONE } from '../tree/layout.js';
import { attributeOfRef, isAttributeRef, nodeOfRef, type NodeRef } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { innerXml, outerXml } from '../xml/serializer.js';
import { bindXPath, type Variables } from '../xpath/evaluate.js';
import { checkQuery, PATTERN, wrongType } from './arguments.js';
import { childElements, firstWithin } from './elements.js';
import { type FindArguments, findElements } from './find.js';
import { listImages } from './images.js';
import { looseText, tidy } from './readable-text.js';
import { captures } from './strings.js';
import { checkTableOptions, readTable, type TableOptions } from './table.js';

/** A node, or the string of an XPath scalar. */
type Found = NodeRef | string;

/** A query that has not run yet, because its first result may be all that is wanted. */
interface Pending {
  readonly from: readonly NodeRef[];
  readonly all: (from: readonly NodeRef[]) => readonly Found[];
  readonly first: (from: readonly NodeRef[]) => NodeRef;
}

const PREVIEW_LENGTH = 100;
const PREVIEW_COUNT = 20;

function isPending(results: readonly Found[] | Pending): results is Pending {
  return !Array.isArray(results);
}

function isNode(found: Found): found is NodeId {
  return typeof found === 'number' && !isAttributeRef(found);
}

function innerMarkup(tree: Tree, node: NodeId): string {
  return (tree.isXml ? innerXml : innerHtml)(tree, node);
}

function serialize(tree: Tree, found: Found): string {
  if (typeof found === 'string') return found;
  if (isAttributeRef(found)) return tree.attributeValue(attributeOfRef(tree, found));
  if (tree.kind(found) === NodeKind.Text) return tree.data(found);
  return tree.parent(found) === NONE ? innerMarkup(tree, found) : (tree.isXml ? outerXml : outerHtml)(tree, found);
}

/** Quoted, so that a page's control characters don't reach the terminal. */
function preview(tree: Tree, found: Found, { colors }: InspectOptions): string {
  const text = serialize(tree, found);
  const shown = text.length > PREVIEW_LENGTH ? `${text.slice(0, PREVIEW_LENGTH)}…` : text;
  return inspect(shown, { colors, breakLength: Infinity });
}

function selectionOf(tree: Tree, node: NodeId): Selection | null {
  return node === NONE ? null : new Selection(tree, node);
}

/** The queries that a page, a selection and a list of selections share. */
export abstract class Queryable {
  /** @internal */
  abstract readonly tree: Tree;
  /** @internal */
  protected abstract readonly found: readonly Found[];

  css(query: string): SelectionList {
    checkQuery(query);
    const { tree, nodes } = this;
    const { all, first } = bindCss(tree, nodes, query);
    // A control's pattern can pass a limit under :valid and :invalid, and this call is the one to throw.
    return new SelectionList(tree, query.includes('valid') ? all(nodes) : { from: nodes, all, first });
  }

  xpath(query: string, variables?: Variables): SelectionList {
    checkQuery(query);
    const { tree } = this;
    const contexts = this.found.filter((found) => typeof found === 'number');
    const { all, first } = bindXPath(tree, contexts, query, variables);
    return new SelectionList(tree, first === undefined ? all(contexts) : { from: contexts, all, first });
  }

  /** The first element below that fits a tag, attributes and text. */
  find(...filter: FindArguments): Selection | null {
    return selectionOf(this.tree, findElements(this.tree, this.nodes, filter, 1).at(0) ?? NONE);
  }

  findAll(...filter: FindArguments): SelectionList {
    return new SelectionList(this.tree, findElements(this.tree, this.nodes, filter, Infinity));
  }

  /** The first result as a string: an element's outer HTML, or the value of a text, an attribute or a scalar. */
  get(css?: string): string | null {
    if (css !== undefined) checkQuery(css);
    const { tree } = this;
    const first = css === undefined ? this.first : selectFirstCss(tree, this.nodes, css);
    return first === NONE ? null : serialize(tree, first);
  }

  getAll(css?: string): string[] {
    if (css !== undefined) return this.css(css).getAll();
    const { tree, found } = this;
    const strings: string[] = [];
    for (let at = 0; at < found.length; at++) strings.push(serialize(tree, found[at]));
    return strings;
  }

  /** The text that a reader would see: that of all descendants, with white space collapsed and no scripts. */
  text(): string;
  text(misplaced?: unknown): string {
    if (misplaced !== undefined) throw new TypeError('text() takes no query. Write css(query).text().');
    const { tree } = this;
    let text = '';
    let readUpTo = 0;
    for (const found of this.found) {
      if (isNode(found) && found < readUpTo) continue;
      if (isNode(found)) readUpTo = tree.end(found);
      text += `${text === '' ? '' : ' '}${isNode(found) ? looseText(tree, found) : serialize(tree, found)}`;
    }
    return tidy(text);
  }

  /** The content as CommonMark with tables. Its links and images are absolute. */
  markdown(options: MarkdownOptions = {}): string {
    return extractors().readMarkdown(this.tree, this.found, options);
  }

  /** The absolute http(s) URL of each `<img>`, without repeats: the largest that it offers, once lazy loading is done. */
  images(): string[];
  images(misplaced?: unknown): string[] {
    if (misplaced !== undefined) throw new TypeError('images() takes no query. Write css(query).images().');
    return listImages(this.tree, this.nodes);
  }

  /** The groups of every match in what `getAll()` gives, or the matches themselves if the pattern has no groups. */
  re(pattern: string | RegExp): string[] {
    if (!PATTERN.accepts(pattern)) throw wrongType('The pattern of re()', PATTERN.expected, pattern);
    return captures(pattern, this.getAll());
  }

  /** The rows, by header, of the first table that is selected or lies in what is selected. */
  table(css?: string, options?: TableOptions): Record<string, string>[];
  table(options: TableOptions): Record<string, string>[];
  table(css?: string | TableOptions, options: TableOptions = {}): Record<string, string>[] {
    if (typeof css === 'object' && css !== null) return this.table(undefined, css);
    checkTableOptions(options);
    const table = firstWithin(this.tree, (css === undefined ? this : this.css(css)).nodes, Name.Table);
    if (table === NONE)
      throw new WeirError(`There is no <table> in ${css === undefined ? 'what was selected' : `"${css}"`}.`);
    return readTable(this.tree, table, options);
  }

  /** @internal In a template or a sum, it would quietly give "[object Object]" or NaN. */
  [Symbol.toPrimitive](): never {
    throw new TypeError('A selection is neither text nor a number. Call get(), getAll() or text() on it.');
  }

  /** @internal `NONE` if there is no result. */
  protected get first(): Found {
    return this.found.at(0) ?? NONE;
  }

  /** @internal The results that are nodes. */
  get nodes(): readonly NodeId[] {
    const { found } = this;
    return found.every(isNode) ? found : found.filter(isNode);
  }
}

/** What a query found, as opposed to a whole page. Of a list, these read the first result that isn't blank. */
abstract class Results extends Queryable {
  /** The price, read in the page's language. Cents may be in an element of their own, as in `19<sup>99</sup>`. */
  price(options: PriceOptions = {}): Price | null {
    return extractors().selectedPrice(this.tree, this.found, options);
  }

  /** The date in ISO 8601, from `datetime` or else the text, by the page's language and its `fetchedAt`. */
  date(options: DateOptions = {}): string | null {
    return extractors().selectedDate(this.tree, this.found, options);
  }
}

/** One result of a query. */
export class Selection extends Results {
  /** @internal */
  declare readonly tree: Tree;
  /** @internal */
  declare protected readonly found: readonly [Found];

  /** @internal */
  constructor(tree: Tree, found: Found) {
    super();
    this.tree = tree;
    this.found = [found];
  }

  /** The element's name, or `null` for anything else. */
  get tag(): string | null {
    return this.element === NONE ? null : this.tree.tagName(this.element);
  }

  /** The element's attributes, by lower-case local name. */
  get attrs(): Record<string, string> {
    const { tree, element } = this;
    const pairs: [string, string][] = [];
    for (let at = element === NONE ? NONE : tree.firstAttribute(element); at !== NONE; at = tree.nextAttribute(at)) {
      pairs.push([tree.attributeKey(element, at), tree.attributeValue(at)]);
    }
    return Object.fromEntries(pairs);
  }

  /** The element around this node, or the one that bears this attribute. */
  get parent(): Selection | null {
    return selectionOf(this.tree, this.parentElement);
  }

  /** The child elements. */
  get children(): SelectionList {
    const { tree, node } = this;
    return new SelectionList(tree, node === NONE ? [] : childElements(tree, tree.interior(node)));
  }

  /** The next element under the same parent. */
  get next(): Selection | null {
    return this.node === NONE ? null : selectionOf(this.tree, this.tree.nextElementSibling(this.node));
  }

  get previous(): Selection | null {
    return this.node === NONE ? null : selectionOf(this.tree, this.tree.previousElementSibling(this.node));
  }

  /** The markup inside the element. `get()` gives it with the element's own tags. */
  html(): string {
    return this.node === NONE ? '' : innerMarkup(this.tree, this.node);
  }

  /** This element or the nearest one around it that matches. */
  closest(css: string): Selection | null {
    checkQuery(css);
    const { tree, element } = this;
    return selectionOf(tree, closestCss(tree, element === NONE ? this.parentElement : element, css));
  }

  matches(css: string): boolean {
    checkQuery(css);
    return matchesCss(this.tree, this.element, css);
  }

  /** @internal */
  [inspect.custom](_depth: number, options: InspectOptions): string {
    return `Selection ${preview(this.tree, this.found[0], options)}`;
  }

  /** @internal `NONE` if this is not an element. */
  get element(): NodeId {
    const { node } = this;
    return node !== NONE && this.tree.isElement(node) ? node : NONE;
  }

  private get node(): NodeId {
    const found = this.found[0];
    return isNode(found) ? found : NONE;
  }

  private get parentElement(): NodeId {
    const found = this.found[0];
    if (typeof found === 'string') return NONE;
    return isAttributeRef(found) ? nodeOfRef(found) : this.tree.parentElement(found);
  }
}

/** The results of a query, in document order. */
export class SelectionList extends Results implements Iterable<Selection> {
  /** @internal */
  declare readonly tree: Tree;
  /** @internal */
  declare private results: readonly Found[] | Pending;

  /** @internal */
  constructor(tree: Tree, results: readonly Found[] | Pending) {
    super();
    this.tree = tree;
    this.results = results;
  }

  /** @internal */
  protected get found(): readonly Found[] {
    const { results } = this;
    return isPending(results) ? (this.results = results.all(results.from)) : results;
  }

  /** @internal */
  protected override get first(): Found {
    const { results } = this;
    return isPending(results) ? results.first(results.from) : (results.at(0) ?? NONE);
  }

  get length(): number {
    return this.found.length;
  }

  at(index: number): Selection | undefined {
    const found = index === 0 ? this.first : (this.found.at(index) ?? NONE);
    return found === NONE ? undefined : new Selection(this.tree, found);
  }

  map<Result>(change: (selection: Selection, index: number) => Result): Result[] {
    return this.found.map((found, index) => change(new Selection(this.tree, found), index));
  }

  filter(keeps: (selection: Selection, index: number) => unknown): SelectionList {
    if (typeof keeps !== 'function')
      throw wrongType('The test of filter()', 'a function, such as (one) => one.matches(css)', keeps);
    return new SelectionList(
      this.tree,
      this.found.filter((found, index) => keeps(new Selection(this.tree, found), index)),
    );
  }

  *[Symbol.iterator](): Iterator<Selection> {
    for (const found of this.found) yield new Selection(this.tree, found);
  }

  /** @internal */
  [inspect.custom](depth: number, options: InspectOptions): string {
    const title = `SelectionList(${this.length})`;
    if (this.length === 0) return `${title} []`;
    if (depth < 0) return title;
    const lines = this.found.slice(0, PREVIEW_COUNT).map((found) => preview(this.tree, found, options));
    if (this.length > PREVIEW_COUNT) lines.push(`... ${this.length - PREVIEW_COUNT} more`);
    return `${title} [\n  ${lines.join(',\n  ')}\n]`;
  }
}
