import { matchesCss, selectCss } from '../css/select.js';
import { innerHtml, outerHtml } from '../html/serializer.js';
import { NodeKind, NONE } from '../tree/layout.js';
import { inDocumentOrder, isAttributeRef, type NodeRef, stringValue } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { compileXPath } from '../xpath/compile.js';
import { toText, type Variables } from '../xpath/values.js';
import { collapseWhitespace, readableText } from './readable-text.js';

/** A node, or the string of an XPath scalar. */
type Found = NodeRef | string;

function isNode(found: Found): found is NodeId {
  return typeof found === 'number' && !isAttributeRef(found);
}

function serialize(tree: Tree, found: Found): string {
  if (typeof found === 'string') return found;
  if (!isNode(found) || tree.kind(found) === NodeKind.Text) return stringValue(tree, found);
  return tree.parent(found) === NONE ? innerHtml(tree, found) : outerHtml(tree, found);
}

/** The queries that a page, a selection and a list of selections share. */
export abstract class Queryable {
  /** @internal */
  protected abstract readonly tree: Tree;
  /** @internal */
  protected abstract readonly found: readonly Found[];

  css(query: string): SelectionList {
    const { tree } = this;
    const scopes = this.found
      .filter(isNode)
      .map((node) => (tree.templateContent(node) === NONE ? node : tree.templateContent(node)));
    return new SelectionList(tree, selectCss(tree, scopes, query));
  }

  xpath(query: string, variables: Variables = {}): SelectionList {
    const { tree } = this;
    const evaluate = compileXPath(query);
    const values = this.found
      .filter((node) => typeof node === 'number')
      .map((node) => evaluate({ tree, variables, node, position: 1, size: 1 }));
    const isNodeSet = values.every((value) => Array.isArray(value));
    return new SelectionList(
      tree,
      isNodeSet ? inDocumentOrder(values.flat()) : values.map((value) => toText(tree, value)),
    );
  }

  /** The first result as a string: an element's outer HTML, or the value of a text, an attribute or a scalar. */
  get(css?: string): string | null {
    if (css !== undefined) return this.css(css).get();
    return this.found.length === 0 ? null : serialize(this.tree, this.found[0]);
  }

  getAll(css?: string): string[] {
    return css === undefined ? this.found.map((found) => serialize(this.tree, found)) : this.css(css).getAll();
  }

  /** The text that a reader would see: that of all descendants, with white space collapsed and no scripts. */
  text(): string {
    const { tree } = this;
    return collapseWhitespace(
      this.found.map((found) => (isNode(found) ? readableText(tree, found) : serialize(tree, found))).join(' '),
    );
  }
}

/** One result of a query. */
export class Selection extends Queryable {
  /** @internal */
  protected readonly tree: Tree;
  /** @internal */
  protected readonly found: readonly [Found];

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

  matches(css: string): boolean {
    return this.element !== NONE && matchesCss(this.tree, this.element, css);
  }

  private get element(): NodeId {
    const [found] = this.found;
    return isNode(found) && this.tree.isElement(found) ? found : NONE;
  }
}

/** The results of a query, in document order. */
export class SelectionList extends Queryable implements Iterable<Selection> {
  /** @internal */
  protected readonly tree: Tree;
  /** @internal */
  protected readonly found: readonly Found[];

  /** @internal */
  constructor(tree: Tree, found: readonly Found[]) {
    super();
    this.tree = tree;
    this.found = found;
  }

  get length(): number {
    return this.found.length;
  }

  at(index: number): Selection | undefined {
    const found = this.found.at(index);
    return found === undefined ? undefined : new Selection(this.tree, found);
  }

  map<Result>(change: (selection: Selection, index: number) => Result): Result[] {
    return this.found.map((found, index) => change(new Selection(this.tree, found), index));
  }

  filter(keeps: (selection: Selection, index: number) => unknown): SelectionList {
    return new SelectionList(
      this.tree,
      this.found.filter((found, index) => keeps(new Selection(this.tree, found), index)),
    );
  }

  *[Symbol.iterator](): Iterator<Selection> {
    for (const found of this.found) yield new Selection(this.tree, found);
  }
}
