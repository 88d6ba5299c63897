/** Walks the tree in the order of its ids, with a stack of its own, so that no depth of nesting overflows. */
import { markSpecimen } from '../../../util/specimens.js';
import { childElements } from '../../page/elements.js';
import { tidy } from '../../page/readable-text.js';
import type { UrlResolver } from '../../page/url-resolver.js';
import { findImageSource } from '../../page/images.js';
import { Name } from '../../tree/known-names.js';
import { NodeKind, NONE } from '../../tree/layout.js';
import type { NodeId } from '../../tree/records.js';
import { byteTraits, TextScanner } from '../../tree/text-scanner.js';
import type { Tree } from '../../tree/tree.js';
import { BlockWriter, type List } from './block-writer.js';
import { codeOf, fenced, firstBeyondNumbers, holdsLineNumbers, languageOf } from './code-blocks.js';
import { destinationOf } from './destinations.js';
import { escapeText, SPECIAL_CHARACTERS } from './escape.js';
import { InlineWriter } from './inline-writer.js';
import { MarkdownRole, roleOf } from './roles.js';
import { holdsData, pipeTable } from './tables.js';

export interface MarkdownContext {
  readonly urls: UrlResolver;
  /** Whether to leave out an element or a text, with all that is inside it. */
  readonly skips?: (node: NodeId) => boolean;
  /** Texts that need a space before them, which the page leaves to its style sheet. */
  readonly spaced?: ReadonlySet<NodeId>;
  /** A scanner with `BYTE_TRAITS` that may have read the texts already. */
  readonly texts?: TextScanner;
}

/** Indents, URLs and empty cells may add this many characters for each byte of the page, and a fixed number more. */
const MAX_GROWTH = 50;
const SPARE_CHARACTERS = 10_000_000;
/** The text of the link that documentation generators put beside each heading. */
const PERMALINK = /^\s*[#¶§\u200b\uf0c1\u{1f517}]\ufe0f?\s*$/u;
const MAX_PERMALINK_NODES = 6;
export const BYTE_TRAITS: Uint8Array = byteTraits(SPECIAL_CHARACTERS);
const EXPONENT = /^[-+−]?\d+$/;

interface OpenList extends List {
  /** An item stays open until the next, because sites put a sublist after its item as well as in it. */
  hasOpenItem: boolean;
}

function integerOf(tree: Tree, element: NodeId, attribute: string): number | null {
  const value = Number.parseInt(tree.attributeNamed(element, attribute) ?? '', 10);
  return Number.isNaN(value) ? null : value;
}

function listOf(tree: Tree, element: NodeId): OpenList {
  if (element === NONE || !tree.isHtml(element, Name.Ol)) return { next: null, step: 1, hasOpenItem: false };
  const isReversed = tree.attributeNamed(element, 'reversed') !== null;
  const first = isReversed ? childElements(tree, element).filter((child) => tree.isHtml(child, Name.Li)).length : 1;
  return { next: integerOf(tree, element, 'start') ?? first, step: isReversed ? -1 : 1, hasOpenItem: false };
}

class Converter {
  private readonly inline: InlineWriter = new InlineWriter();
  private readonly blocks: BlockWriter;
  /** Of each open element that has something to close: where it ends, and its role. */
  private readonly ends: NodeId[] = [];
  private readonly roles: MarkdownRole[] = [];
  /** The open lists, with `undefined` for an item or a quote, in which an `<li>` is no item of the list outside. */
  private readonly lists: (OpenList | undefined)[] = [];
  /** The lists of items that were selected without their list, by their parent. */
  private readonly looseLists: Map<NodeId, OpenList> = new Map();
  /** A heading and a table's cell have no room for blocks. */
  private isOneLine: boolean = false;
  private headingLevel: number = 0;
  private lastImage: string = '';

  constructor(
    private readonly tree: Tree,
    private readonly urls: UrlResolver,
    private readonly skips: (node: NodeId) => boolean,
    private readonly texts: TextScanner,
    private readonly spaced?: ReadonlySet<NodeId>,
  ) {
    this.blocks = new BlockWriter(SPARE_CHARACTERS + MAX_GROWTH * tree.source.bytes.length);
  }

  convert(roots: readonly (NodeId | string)[]): string {
    const { tree } = this;
    for (const root of roots) {
      if (typeof root === 'string') this.inline.text(root);
      else if (tree.interior(root) !== root) this.walk(tree.interior(root));
      else if (tree.isHtml(root, Name.Code) && tree.isHtml(tree.parent(root), Name.Pre)) this.codeBlock(root);
      else this.walk(root);
      this.endBlock();
    }
    return this.blocks.toString();
  }

  private walk(root: NodeId): void {
    const { tree, ends, inline, texts } = this;
    const depth = ends.length;
    for (let node = root, end = tree.end(root); node < end;) {
      while (ends.length > depth && ends[ends.length - 1] <= node) this.leave();
      const kind = tree.kind(node);
      if (kind === NodeKind.Text && this.spaced?.has(node) === true) inline.space();
      if (kind === NodeKind.Text && !this.skips(node)) inline.text(texts.read(node), texts.traits);
      node = kind !== NodeKind.Element || this.enter(node) ? node + 1 : tree.end(node);
    }
    while (ends.length > depth) this.leave();
  }

  /** Gives whether the element's content is still to be walked. */
  private enter(element: NodeId): boolean {
    const { tree, inline } = this;
    const role = roleOf(tree, element);
    if (this.skips(element)) {
      // The words on each side of a block stay apart.
      if (role >= MarkdownRole.Block) this.endBlock();
      else if (role === MarkdownRole.Break || role === MarkdownRole.Spaced) inline.space();
      return false;
    }
    if (role >= MarkdownRole.Block) return this.enterBlock(element, role);
    switch (role) {
      case MarkdownRole.None:
        return true;
      case MarkdownRole.Spaced:
        inline.space();
        return this.push(element, role);
      case MarkdownRole.Emphasis:
      case MarkdownRole.Strong:
      case MarkdownRole.Struck:
        if (inline.openEmphasis(role === MarkdownRole.Strong ? '**' : role === MarkdownRole.Struck ? '~~' : '*'))
          this.push(element, role);
        return true;
      case MarkdownRole.Code:
        return this.enterCode(element);
      case MarkdownRole.Link:
        return this.enterLink(element);
      case MarkdownRole.Raised:
        return this.enterRaised(element);
      case MarkdownRole.Image:
        this.image(element);
        return false;
      case MarkdownRole.Break:
        if (this.isOneLine || inline.endsInBreak) this.endBlock();
        else inline.lineBreak();
        return false;
      default:
        return false;
    }
  }

  private enterBlock(element: NodeId, role: MarkdownRole): boolean {
    const { tree, blocks } = this;
    this.endBlock();
    if (this.isOneLine) {
      this.push(element, MarkdownRole.Block);
      if (role === MarkdownRole.CodeBlock) this.enterCode(element);
      return true;
    }
    switch (role) {
      case MarkdownRole.Heading:
        this.isOneLine = true;
        this.headingLevel = tree.nameId(element) - Name.H1 + 1;
        return this.push(element, role);
      case MarkdownRole.Quote:
        blocks.open();
        this.lists.push(undefined);
        return this.push(element, role);
      case MarkdownRole.List:
        this.lists.push(listOf(tree, element));
        return this.push(element, role);
      case MarkdownRole.Item:
        return this.enterItem(element);
      case MarkdownRole.CodeBlock:
        this.codeBlock(element);
        return false;
      case MarkdownRole.Rule:
        // After a bullet, dashes would make the whole line a rule.
        blocks.write(blocks.isNested ? '***' : '---', 'other');
        return false;
      case MarkdownRole.Table:
        if (!holdsData(tree, element)) return this.push(element, MarkdownRole.Block);
        this.table(element);
        return false;
      default:
        return !(role === MarkdownRole.Cell && this.isGutter(element)) && this.push(element, MarkdownRole.Block);
    }
  }

  private push(element: NodeId, role: MarkdownRole): true {
    this.ends.push(this.tree.end(element));
    this.roles.push(role);
    return true;
  }

  private leave(): void {
    this.ends.pop();
    const role = this.roles.pop() ?? MarkdownRole.None;
    if (role === MarkdownRole.Spaced) this.inline.space();
    else if (role === MarkdownRole.Code) this.inline.closeCode();
    else if (role < MarkdownRole.Block) this.inline.closeSpan();
    else if (role === MarkdownRole.Heading) this.endHeading();
    else this.endBlock();
    if (role === MarkdownRole.Quote) this.blocks.close();
    if (role === MarkdownRole.Quote || role === MarkdownRole.Item) this.lists.pop();
    if (role === MarkdownRole.List && this.lists.pop()?.hasOpenItem === true) this.blocks.close();
  }

  private endBlock(): void {
    if (this.isOneLine) this.inline.space();
    else if (!this.inline.isEmpty) this.blocks.write(this.take(true), 'paragraph');
  }

  private take(startsLine: boolean): string {
    this.blocks.spend(this.inline.openUrlLength);
    return this.inline.take(startsLine);
  }

  private endHeading(): void {
    // A last run of # would be read as the heading's closing marker.
    let text = this.take(false);
    if (text.endsWith('#')) text = text.replace(/(?<!\S)#+$/, '\\$&');
    if (text !== '') this.blocks.write(`${'#'.repeat(this.headingLevel)} ${text}`, 'other');
    this.isOneLine = false;
    this.headingLevel = 0;
  }

  private enterItem(item: NodeId): true {
    const { tree, blocks, lists } = this;
    const list = lists.at(-1) ?? this.looseList(tree.parent(item));
    if (list.hasOpenItem) blocks.close();
    if (list.next !== null) list.next = integerOf(tree, item, 'value') ?? list.next;
    blocks.open(list);
    list.hasOpenItem = list === lists.at(-1);
    lists.push(undefined);
    // With no list to close it, it closes as a quote does.
    return this.push(item, list.hasOpenItem ? MarkdownRole.Item : MarkdownRole.Quote);
  }

  private looseList(parent: NodeId): OpenList {
    let list = this.looseLists.get(parent);
    if (list === undefined) this.looseLists.set(parent, (list = listOf(this.tree, parent)));
    return list;
  }

  /** Some highlighters write a block of code as a bare `<code>`. */
  private enterCode(element: NodeId): boolean {
    const { tree, inline } = this;
    const mayBeBlock = !this.isOneLine && !inline.isInCode && inline.isEmpty && tree.hasAttribute(element, Name.Class);
    if (mayBeBlock && codeOf(tree, element, this.skips).trim().includes('\n') && languageOf(tree, element) !== '') {
      this.codeBlock(element);
      return false;
    }
    inline.openCode();
    return this.push(element, MarkdownRole.Code);
  }

  private codeBlock(element: NodeId): void {
    const code = this.skips(element) ? '' : codeOf(this.tree, element, this.skips);
    if (code.trim() !== '') this.blocks.write(fenced(code, languageOf(this.tree, element)), 'other');
  }

  /** The column of line numbers beside a block of code. */
  private isGutter(cell: NodeId): boolean {
    return holdsLineNumbers(this.tree, cell) && firstBeyondNumbers(this.tree, cell) === NONE;
  }

  private enterLink(link: NodeId): boolean {
    const { tree } = this;
    const href = tree.getAttribute(link, Name.Href);
    if (href === null || this.inline.isInLink) return true;
    const mayBePermalink = this.headingLevel > 0 && href.includes('#') && tree.end(link) - link <= MAX_PERMALINK_NODES;
    if (mayBePermalink && PERMALINK.test(tree.textContent(link))) return false;
    const destination = destinationOf(this.urls, href);
    this.blocks.spend((destination ?? href).length);
    if (destination === null) return true;
    this.inline.openLink(destination);
    return this.push(link, MarkdownRole.Link);
  }

  /** Markdown has no superscripts, but without one 10² would read as 102. */
  private enterRaised(element: NodeId): boolean {
    const text = this.onlyText(element) ?? '';
    if (!EXPONENT.test(text) || !this.inline.endsInDigit) return true;
    const tag = this.tree.tagName(element);
    this.inline.markup(`<${tag}>${text}</${tag}>`);
    return false;
  }

  private onlyText(element: NodeId): string | null {
    const { tree } = this;
    return tree.end(element) === element + 2 && tree.kind(element + 1) === NodeKind.Text
      ? tree.data(element + 1)
      : null;
  }

  private image(image: NodeId): void {
    const { tree } = this;
    const source = findImageSource(tree, image, 'usual');
    const destination = source === null ? null : destinationOf(this.urls, source);
    if (destination === null) return;
    // A lazy image often has a twin in <noscript>, before it or after.
    const previous = tree.previousElementSibling(image);
    const isTwin =
      tree.isHtml(tree.parent(image), Name.Noscript) || (previous !== NONE && tree.isHtml(previous, Name.Noscript));
    if (isTwin && destination === this.lastImage) return;
    this.lastImage = destination;
    this.blocks.spend(destination.length);
    const alt = tidy(tree.attributeNamed(image, 'alt') ?? '');
    this.inline.markup(`![${escapeText(alt)}](${destination})`);
  }

  private table(table: NodeId): void {
    const { tree, blocks } = this;
    for (const child of childElements(tree, table)) if (tree.isHtml(child, Name.Caption)) this.walk(child);
    this.isOneLine = true;
    const read = (cell: NodeId): string => {
      this.walk(cell);
      return this.take(false);
    };
    const markdown = pipeTable(tree, table, { read, skips: this.skips, spend: (count) => blocks.spend(count) });
    this.isOneLine = false;
    if (markdown !== '') blocks.write(markdown, 'other');
  }
}

/** `roots` are nodes, none inside another, or bare texts. Each begins a new block. */
export function writeMarkdown(
  tree: Tree,
  roots: readonly (NodeId | string)[],
  { urls, skips = () => false, texts = new TextScanner(tree, BYTE_TRAITS), spaced }: MarkdownContext,
): string {
  return markSpecimen(new Converter(tree, urls, skips, texts, spaced)).convert(roots);
}
