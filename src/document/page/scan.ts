/**
 * Finds `<script>`, `<meta>` or `<base>` elements from the tokens alone. It follows the little of tree construction that
 * decides what is markup: raw text, templates, and well-formed SVG and MathML. On anything subtler it gives up.
 */
import { MATHML_TEXT_POINTS, RAW_TEXT, SVG_HTML_POINTS } from '../html/element-sets.js';
import { breaksOut } from '../html/modes/foreign-content.js';
import { sharedKernel } from '../html/parser.js';
import { ContentState, contentStateIn, type Token, TokenKind, type TokenSink } from '../html/token.js';
import { Tokenizer } from '../html/tokenizer/tokenizer.js';
import { Draft } from '../tree/draft.js';
import { elementType, TypeSet } from '../tree/element-type.js';
import { Name } from '../tree/known-names.js';
import { Namespace, NodeKind, NONE } from '../tree/layout.js';
import type { Source } from '../tree/source.js';

/** Reads the attributes of one element. */
export type Attributes = (name: string) => string | null;

export interface ElementSearch<Value> {
  readonly name: Name.Script | Name.Meta | Name.Base;
  /** What is wanted from an element's attributes, or `null` to pass it over. */
  readonly read: (attribute: Attributes) => Value | null;
  /** The mode to read `<noscript>` in, whatever the page's own option says. */
  readonly scripting?: boolean;
}

export interface Sighting<Value> {
  readonly value: Value;
  /** A script's text. */
  text: string;
}

/** The tags that are searched for, and those that `Scanner` follows. */
// prettier-ignore
const SOUGHT = RAW_TEXT.with(TypeSet.of([
  Name.Base, Name.Col, Name.Frameset, Name.Math, Name.Meta, Name.Noscript, Name.SelectedContent, Name.Svg, Name.Table,
  Name.Template, Name.Textarea, Name.Title,
]));

/** Ends the scan from inside the tokenizer. */
const NEEDS_TREE = new Error('Only the tree can tell.');

class Scanner<Value> implements TokenSink {
  contentState: ContentState = ContentState.Data;
  appropriateEndTag: Name = Name.None;
  readonly sightings: Sighting<Value>[] = [];
  /** The open SVG or MathML elements, all of `namespace`. */
  private readonly foreign: Name[] = [];
  private namespace: Namespace = Namespace.Svg;
  private openTemplates: number = 0;
  /** Never too low, though it may be too high. */
  private openTables: number = 0;
  private sightedInTable: boolean = false;
  private awaitingText: Sighting<Value> | undefined;

  constructor(
    private readonly draft: Draft,
    private readonly search: ElementSearch<Value>,
    private readonly scripting: boolean,
  ) {}

  get sought(): TypeSet | undefined {
    return this.foreign.length === 0 ? SOUGHT : undefined;
  }

  allowsCdata(): boolean {
    return this.foreign.length > 0;
  }

  accept(token: Token): void {
    if (token.kind === TokenKind.StartTag) {
      if (this.foreign.length > 0) this.foreignStartTag(token);
      else this.startTag(token);
    } else if (token.kind === TokenKind.EndTag) {
      if (this.foreign.length > 0) this.foreignEndTag(token.name);
      else this.endTag(token.name);
    } else if (token.kind === TokenKind.Text && this.awaitingText !== undefined) {
      this.awaitingText.text = this.draft.source.text(token.start, token.end, token.form);
    }
    this.draft.attributeCount = 0;
  }

  private startTag(token: Token): void {
    const { name } = token;
    if (name === this.search.name && this.openTemplates === 0) this.sight(token);
    switch (name) {
      case Name.Svg:
      case Name.Math:
        this.namespace = name === Name.Svg ? Namespace.Svg : Namespace.MathMl;
        if (!token.selfClosing) this.foreign.push(name);
        return;
      case Name.Template:
        this.openTemplates++;
        return;
      case Name.Table:
        if (this.openTemplates === 0) this.openTables++;
        return;
      case Name.Col:
        // A template that begins with a column ignores nearly every tag after it.
        if (this.openTemplates > 0) throw NEEDS_TREE;
        return;
      // One can drop the body, and the other copies an option's content.
      case Name.Frameset:
      case Name.SelectedContent:
        throw NEEDS_TREE;
      default:
        this.contentState = contentStateIn(name, this.scripting);
        this.appropriateEndTag = name;
    }
  }

  private endTag(name: Name): void {
    this.awaitingText = undefined;
    if (this.openTemplates > 0) {
      if (name === Name.Template) this.openTemplates--;
    } else if (name === Name.Table && this.openTables > 0 && --this.openTables === 0) {
      this.sightedInTable = false;
    }
  }

  private foreignStartTag(token: Token): void {
    const parent = this.foreign[this.foreign.length - 1];
    const type = elementType(parent, this.namespace);
    const mayHoldHtml = SVG_HTML_POINTS.has(type) || MATHML_TEXT_POINTS.has(type) || parent === Name.AnnotationXml;
    const isWanted = token.name === this.search.name && this.read(token) !== null;
    if (mayHoldHtml || isWanted || breaksOut(this.draft, token)) throw NEEDS_TREE;
    if (!token.selfClosing) this.foreign.push(token.name);
  }

  /** Whether an end tag that closes nothing here ends the SVG depends on the HTML elements that are open. */
  private foreignEndTag(name: Name): void {
    const depth = this.foreign.lastIndexOf(name);
    if (depth === -1) throw NEEDS_TREE;
    this.foreign.length = depth;
  }

  private sight(token: Token): void {
    const value = this.read(token);
    if (value === null) return;
    // Foster parenting could put this one before the other.
    if (this.sightedInTable) throw NEEDS_TREE;
    this.sightedInTable = this.openTables > 0;
    const sighting = { value, text: '' };
    this.sightings.push(sighting);
    if (token.name === Name.Script) this.awaitingText = sighting;
  }

  private read({ firstAttribute }: Token): Value | null {
    const { draft } = this;
    return this.search.read((name) => {
      const attribute = draft.findAttributeFrom(firstAttribute, draft.names.find(name));
      return attribute === NONE ? null : draft.attributeValue(attribute);
    });
  }
}

/** What the search would find in the tree of an HTML document, or `null` if that takes the tree. */
export function scan<Value>(
  source: Source,
  search: ElementSearch<Value>,
  scripting: boolean,
): Sighting<Value>[] | null {
  // The draft holds the attributes of the tags in hand, and never a node.
  const kernel = sharedKernel();
  const draft = new Draft(source, NodeKind.Document, kernel?.scratch);
  const scanner = new Scanner(draft, search, scripting);
  try {
    new Tokenizer(draft, scanner, kernel).run();
  } catch (error) {
    if (error === NEEDS_TREE) return null;
    throw error;
  }
  return scanner.sightings;
}
