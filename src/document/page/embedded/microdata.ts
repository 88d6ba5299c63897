/** HTML: "microdata", in the shape of its conversion to JSON. */
import { words } from '../../../util/ascii.js';
import { PageLimitError } from '../../../util/errors.js';
import { detached } from '../../../util/memoize.js';
import { elementById } from '../../tree/ids.js';
import { NONE } from '../../tree/layout.js';
import { knownName } from '../../tree/name-table.js';
import { type NodeId, ROOT } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { collapseWhitespace, looseText } from '../readable-text.js';
import type { UrlResolver } from '../url-resolver.js';

export interface MicrodataItem {
  type: string[];
  id?: string;
  properties: Record<string, (string | MicrodataItem)[]>;
}

/** Gives a property's value in place of the standard's, or `undefined` to keep that. */
export type PropertyReader = (tree: Tree, property: NodeId) => string | undefined;

const ITEMSCOPE = knownName('itemscope');
const ITEMPROP = knownName('itemprop');

const URL_ATTRIBUTES: ReadonlyMap<string, string> = new Map([
  ...words('audio embed iframe img source track video').map((tag) => [tag, 'src'] as const),
  ...words('a area link').map((tag) => [tag, 'href'] as const),
  ['object', 'data'],
]);
const VALUE_ATTRIBUTES: ReadonlyMap<string, string> = new Map([
  ['meta', 'content'],
  ['data', 'value'],
  ['meter', 'value'],
]);

/** `itemref` and nested properties repeat parts of a page, so the result can be far larger than the page. */
const SPARE_STEPS = 250_000;
const CHARACTERS_PER_STEP = 32;

interface OpenItem {
  readonly element: NodeId;
  readonly item: MicrodataItem;
  /** The properties still to be read, last first. */
  readonly pending: NodeId[];
  readonly values: Map<string, (string | MicrodataItem)[]>;
  /** How often it appears in the result, since a property with two names holds its item twice. */
  readonly copies: number;
}

class MicrodataReader {
  /** The items that have been read, alone or as a property. */
  readonly reached: Set<NodeId> = new Set();
  private stepsLeft: number;
  /** For each node, the first from there on that has `itemprop` or `itemscope`. */
  private readonly nextMarked: Int32Array;
  /** Each property's text, so that a property around it needn't walk it again. */
  private readonly texts: Map<NodeId, string> = new Map();

  constructor(
    private readonly tree: Tree,
    private readonly urls: UrlResolver,
    private readonly ownValue?: PropertyReader,
  ) {
    this.stepsLeft = SPARE_STEPS + tree.source.bytes.length;
    const end = tree.end(ROOT);
    this.nextMarked = new Int32Array(end + 1).fill(end);
    for (let node = end - 1; node > ROOT; node--) {
      const isMarked =
        tree.isElement(node) && (tree.hasAttribute(node, ITEMPROP) || tree.hasAttribute(node, ITEMSCOPE));
      this.nextMarked[node] = isMarked ? node : this.nextMarked[node + 1];
    }
  }

  /** An item that would hold itself, through `itemref`, is left out where it would repeat. */
  read(top: NodeId): MicrodataItem {
    const { tree } = this;
    const open = [this.open(top, 1)];
    const [{ item: result }] = open;
    const openElements = new Set([top]);
    for (let current = open.at(-1); current !== undefined; current = open.at(-1)) {
      const property = current.pending.pop();
      if (property === undefined) {
        current.item.properties = Object.fromEntries(current.values);
        openElements.delete(current.element);
        open.pop();
      } else if (!tree.hasAttribute(property, ITEMSCOPE)) {
        this.add(current, property, this.ownValue?.(tree, property) ?? this.valueOf(property));
      } else if (!openElements.has(property)) {
        const inner = this.open(property, current.copies * this.namesOf(property).size);
        this.add(current, property, inner.item);
        openElements.add(property);
        open.push(inner);
      }
    }
    return result;
  }

  private open(element: NodeId, copies: number): OpenItem {
    this.spend(copies);
    this.reached.add(element);
    const type = words(this.attribute(element, 'itemtype') ?? '').map(detached);
    const id = this.attribute(element, 'itemid');
    const item = { type, ...(id === null ? {} : { id: this.absolute(id) }), properties: {} };
    return { element, item, pending: this.propertiesOf(element).toSorted((a, b) => b - a), values: new Map(), copies };
  }

  /** HTML: "the properties of an item". */
  private propertiesOf(item: NodeId): NodeId[] {
    const { tree, nextMarked } = this;
    const properties = new Set<NodeId>();
    const collect = (from: NodeId, end: NodeId): void => {
      for (let node = nextMarked[from]; node < end;) {
        this.spend(1);
        if (node !== item && tree.hasAttribute(node, ITEMPROP)) properties.add(node);
        node = nextMarked[tree.hasAttribute(node, ITEMSCOPE) ? tree.end(node) : node + 1];
      }
    };
    collect(item + 1, tree.end(item));
    for (const id of words(this.attribute(item, 'itemref') ?? '')) {
      const referred = elementById(tree, id);
      if (referred !== NONE) collect(referred, tree.end(referred));
    }
    return [...properties];
  }

  private namesOf(property: NodeId): Set<string> {
    return new Set(words(this.attribute(property, 'itemprop') ?? ''));
  }

  private add({ values, copies }: OpenItem, property: NodeId, value: string | MicrodataItem): void {
    for (const name of this.namesOf(property)) {
      this.spend(copies * (typeof value === 'string' ? 1 + value.length / CHARACTERS_PER_STEP : 1));
      if (values.get(name)?.push(value) === undefined) values.set(name, [value]);
    }
  }

  /** As search engines do, this takes `content` from any element, and not only from `<meta>`. */
  private valueOf(property: NodeId): string {
    const tag = this.tree.tagName(property);
    const urlName = URL_ATTRIBUTES.get(tag);
    const url = urlName === undefined ? null : this.attribute(property, urlName);
    if (url !== null) return this.absolute(url);
    const valueName = tag === 'time' ? 'datetime' : VALUE_ATTRIBUTES.get(tag);
    const value =
      (valueName === undefined ? null : this.attribute(property, valueName)) ?? this.attribute(property, 'content');
    return value ?? detached(this.counted(this.textOf(property)).trim());
  }

  private textOf(property: NodeId): string {
    const { tree, texts, nextMarked } = this;
    if (!texts.has(property)) {
      const unread: NodeId[] = [];
      for (
        let node = property;
        node < tree.end(property);
        node = nextMarked[texts.has(node) ? tree.end(node) : node + 1]
      ) {
        if (!texts.has(node)) unread.push(node);
      }
      for (const node of unread.toReversed()) {
        texts.set(node, this.counted(collapseWhitespace(looseText(tree, node, (inner) => texts.get(inner)))));
      }
    }
    return texts.get(property) ?? '';
  }

  private absolute(href: string): string {
    return this.urls.parse(href)?.href ?? href;
  }

  private attribute(element: NodeId, name: string): string | null {
    const value = this.tree.attributeNamed(element, name);
    return value === null ? null : this.counted(value);
  }

  private counted(text: string): string {
    this.spend(text.length / CHARACTERS_PER_STEP);
    return text;
  }

  private spend(steps: number): void {
    this.stepsLeft -= steps;
    if (this.stepsLeft >= 0) return;
    throw new PageLimitError(
      "The page's microdata repeats itself so much, through itemref or nested properties, that it would be far " +
        'larger than the page. Read what you need with css() instead.',
    );
  }
}

export function readMicrodata(tree: Tree, urls: UrlResolver, ownValue?: PropertyReader): MicrodataItem[] {
  const scopes: NodeId[] = [];
  for (let node = ROOT, end = tree.end(ROOT); node < end; node++) {
    if (tree.isElement(node) && tree.hasAttribute(node, ITEMSCOPE)) scopes.push(node);
  }
  if (scopes.length === 0) return [];
  const reader = new MicrodataReader(tree, urls, ownValue);
  const items = new Map<NodeId, MicrodataItem>();
  for (const scope of scopes) if (!tree.hasAttribute(scope, ITEMPROP)) items.set(scope, reader.read(scope));
  // Sites write <main itemprop="mainEntity" itemscope> with no item around it, which the standard would drop.
  for (const scope of scopes) if (!reader.reached.has(scope)) items.set(scope, reader.read(scope));
  return scopes.flatMap((scope) => items.get(scope) ?? []);
}
