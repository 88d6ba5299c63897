/**
 * A stored page as a list of harmless nodes. The browser builds them one by one and parses no markup, so it can't read
 * the page otherwise than weir did. Only listed elements and attributes pass, and none of them names an address.
 */
import { parseContentType } from '../../document/encoding/content-type.js';
import { mayBeMarkup } from '../../document/page/format.js';
import type { Page } from '../../document/page/page.js';
import { Namespace, NodeKind, NONE } from '../../document/tree/layout.js';
import { type NodeId, ROOT } from '../../document/tree/records.js';
import type { Tree } from '../../document/tree/tree.js';
import { parseOrNot, stringifyJson } from '../../util/json.js';
import { MARGIN, maskText, shorten } from './cells.js';
import type { FrameContent, FrameNode } from './views.js';

const MOST_NODES = 60_000;
const MOST_CHARACTERS = 4_000_000;
/** Browsers lay out by recursion, and crash on much more. Deeper elements become siblings. */
const DEEPEST = 200;
const MOST_ATTRIBUTES = 100;
const LONGEST_ATTRIBUTE = 10_000;
const LONGEST_PLAIN_TEXT = 500_000;
const LONGEST_FORMATTED_JSON = 5_000_000;
const SNIFFED_BYTES = 1024;

const toSet = (names: string): ReadonlySet<string> => new Set(names.split(/\s+/));

const HTML_TAGS =
  toSet(`a abbr address article aside b bdi bdo big blockquote body br button caption center cite code col
  colgroup data dd del details dfn dialog div dl dt em fieldset figcaption figure font footer h1 h2 h3 h4 h5 h6 head
  header hgroup hr i img input ins kbd label legend li main mark menu meter nav nobr ol optgroup option output p picture
  pre progress q rp rt ruby s samp search section select small span strike strong style sub summary sup table tbody td
  textarea tfoot th thead time tr tt u ul var wbr`);
const SVG_TAGS = toSet(`svg g defs symbol use path circle ellipse line polygon polyline rect text tspan clipPath mask
  linearGradient radialGradient stop`);
/** Nothing in these is seen. */
const UNSEEN = toSet('script template title meta link base noembed noframes source track param area');
/** A labelled box stands for each of these. */
const EMBEDS = toSet('iframe frame embed video audio canvas');
/** A form's controls can hide its own properties from scripts, so it becomes a plain block too. */
const BLOCKS = toSet('form object noscript frameset marquee xmp listing plaintext');
const ATTRIBUTES =
  toSet(`id class style lang dir title role hidden open alt width height align valign bgcolor border color
  face size nowrap cellpadding cellspacing colspan rowspan span start reversed type value placeholder checked selected
  disabled multiple rows cols min max label media itemprop datetime viewBox preserveAspectRatio d points x y x1 x2 y1 y2
  cx cy r rx ry dx dy transform fill fill-rule fill-opacity stroke stroke-width stroke-linecap stroke-linejoin opacity
  clip-path clip-rule offset stop-color font-size text-anchor`);
const OPEN_ATTRIBUTE = /^(?:aria|data)-(?!weir)[\w-]+$/;
const CUSTOM_TAG = /^[a-z][a-z\d]*-[a-z\d-]*$/;

type Attributes = (readonly [name: string, value: string])[];

class FrameBuilder {
  readonly nodes: FrameNode[] = [];
  isCut: boolean = false;
  private readonly depths: number[] = [];
  private room: number = MOST_CHARACTERS;

  get isFull(): boolean {
    return (this.isCut ||= this.nodes.length >= MOST_NODES || this.room <= 0);
  }

  /** Gives its index. */
  element(id: number, given: number, tag: string, attributes: Attributes = [], isSvg: boolean = false): number {
    const parent = this.depths[given] === DEEPEST ? this.nodes[given].parent : given;
    const depth = parent === -1 ? 0 : this.depths[parent] + 1;
    for (const [name, value] of attributes) this.room -= name.length + value.length;
    const index = this.nodes.push({ id, parent, tag, attributes, ...(isSvg && { isSvg }) }) - 1;
    this.depths[index] = depth;
    return index;
  }

  text(id: number, parent: number, given: string): void {
    const text = shorten(given, Math.max(this.room, 0));
    this.isCut ||= given.length > this.room;
    this.room -= text.length;
    this.nodes.push({ id, parent, text });
  }

  /** For what is not HTML. */
  plainBody(): number {
    return this.element(-1, this.element(-1, -1, 'html'), 'body', [['data-weir', 'plain']]);
  }
}

function readAttributes(tree: Tree, element: NodeId): Attributes {
  const attributes: Attributes = [];
  for (
    let at = tree.firstAttribute(element);
    at !== NONE && attributes.length < MOST_ATTRIBUTES;
    at = tree.nextAttribute(at)
  )
    attributes.push([tree.attributeName(element, at), shorten(tree.attributeValue(at), LONGEST_ATTRIBUTE)]);
  return attributes;
}

function keepHarmless(tag: string, attributes: Attributes): Attributes {
  return attributes.flatMap(([name, value]): Attributes => {
    // The browser would offer to fill in or to save a password.
    if (tag === 'input' && name === 'type' && /password/i.test(value)) return [];
    if (name !== 'href' && name !== 'xlink:href')
      return ATTRIBUTES.has(name) || OPEN_ATTRIBUTE.test(name) ? [[name, value]] : [];
    // A link keeps its looks, and an icon its shape from the same page.
    return tag === 'a' ? [['href', '#']] : tag === 'use' && /^#[\w-]+$/.test(value) ? [['href', value]] : [];
  });
}

/** Gives the index under which the element's children go, or nothing if they are left out. */
function addHtmlElement(frame: FrameBuilder, tree: Tree, node: NodeId, parent: number): number | undefined {
  const name = tree.tagName(node);
  const isSvg = tree.namespace(node) === Namespace.Svg && name !== 'style';
  const isHtml = tree.namespace(node) === Namespace.Html || name === 'style';
  if (
    UNSEEN.has(name) ||
    (name === 'noscript' && tree.facts.scripting) ||
    (isSvg && !SVG_TAGS.has(name) && name !== 'a')
  )
    return undefined;
  let tag = BLOCKS.has(name) || EMBEDS.has(name) ? 'div' : 'span';
  if (parent === -1) tag = 'html';
  else if (isSvg) tag = name === 'a' ? 'g' : name;
  else if (isHtml && (HTML_TAGS.has(name) || CUSTOM_TAG.test(name))) tag = name;
  const attributes = keepHarmless(tag, readAttributes(tree, node));
  if (!EMBEDS.has(name)) return frame.element(node, parent, tag, attributes, isSvg);
  frame.text(-1, frame.element(node, parent, tag, [...attributes, ['data-weir', 'embed']]), name);
  return undefined;
}

/** An outline, in which each element is its start tag with its content below. */
function addXmlElement(frame: FrameBuilder, tree: Tree, node: NodeId, parent: number): number {
  const block = frame.element(node, parent, 'div', [['data-weir', 'element']]);
  const attributes = readAttributes(tree, node).map(([name, value]) => ` ${name}="${value}"`);
  frame.text(
    -1,
    frame.element(-1, block, 'span', [['data-weir', 'tag']]),
    `<${tree.tagName(node)}${attributes.join('')}> `,
  );
  return block;
}

function buildMarkup(frame: FrameBuilder, tree: Tree): void {
  const containers = new Map([[ROOT, tree.isXml ? frame.plainBody() : -1]]);
  for (let node = ROOT + 1; node < tree.end(ROOT) && !frame.isFull; node++) {
    const parent = containers.get(tree.parent(node)) ?? -1;
    if (tree.kind(node) === NodeKind.Text && parent !== -1) frame.text(node, parent, tree.data(node));
    if (!tree.isElement(node)) continue;
    const container = (tree.isXml ? addXmlElement : addHtmlElement)(frame, tree, node, parent);
    if (container === undefined) node = tree.end(node) - 1;
    else containers.set(node, container);
  }
}

export function dumpBytes(body: Uint8Array): string {
  const lines: string[] = [];
  const start = Buffer.from(body.subarray(0, SNIFFED_BYTES + MARGIN)).toString('latin1');
  // The offsets after a secret are those of the masked bytes.
  const shown = Buffer.from(start.replaceAll(/[!-~]+/g, maskText), 'latin1');
  for (let at = 0; at < Math.min(shown.length, SNIFFED_BYTES); at += 16) {
    const bytes = shown.subarray(at, at + 16);
    const hex = bytes.toString('hex').replaceAll(/../g, '$& ').padEnd(48);
    lines.push(`${at.toString(16).padStart(4, '0')}  ${hex} ${bytes.toString('latin1').replaceAll(/[^ -~]/g, '.')}`);
  }
  return lines.join('\n');
}

export function isBinary(page: Page): boolean {
  const { essence } = parseContentType(page.headers['content-type']);
  if (/^text\/|[/+](?:xml|json|javascript)$/.test(essence)) return false;
  if (/^(?:image|audio|video|font)\/|\/pdf$/.test(essence)) return true;
  return page.body.subarray(0, SNIFFED_BYTES).some((byte) => byte < 8);
}

function formatJson(source: string): string | undefined {
  const value = source.length > LONGEST_FORMATTED_JSON || !/^\s*[[{]/.test(source) ? undefined : parseOrNot(source);
  try {
    return value === undefined ? undefined : stringifyJson(value, 2);
  } catch {
    // It is nested too deeply to indent.
    return undefined;
  }
}

export function buildFrame(page: Page): FrameContent {
  const frame = new FrameBuilder();
  const plain = (
    format: FrameContent['format'],
    text: string,
    isCut: boolean = text.length > LONGEST_PLAIN_TEXT,
  ): FrameContent => {
    frame.text(-1, frame.element(-1, frame.plainBody(), 'pre'), shorten(text, LONGEST_PLAIN_TEXT));
    return { format, nodes: frame.nodes, isCut, missingStyles: 0 };
  };
  if (isBinary(page)) return plain('binary', dumpBytes(page.body), page.body.length > SNIFFED_BYTES);
  const { source } = page;
  const json = formatJson(source);
  if (json !== undefined) return plain('json', json);
  if (!mayBeMarkup(page.headers['content-type']) && !/^\s*</.test(source)) return plain('text', source);
  const { tree } = page;
  buildMarkup(frame, tree);
  const missingStyles = tree.isXml ? 0 : page.css('link[rel~="stylesheet" i]').length;
  return { format: tree.isXml ? 'xml' : 'html', nodes: frame.nodes, isCut: frame.isCut, missingStyles };
}
