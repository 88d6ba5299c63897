/** Reads what the extractor needs of an element's attributes. */
import { HEADINGS } from '../../html/element-sets.js';
import { KNOWN_NAMES, Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import { knownName } from '../../tree/name-table.js';
import { type AttributeId, type ByteReader, type NodeId, ROOT } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { HINT_BY_TOKEN } from './hints.js';
import { EMPTY_TOKEN, extendToken, NAME_LETTERS, type WordHash, type TokenRun, toToken } from './tokens.js';

export const enum Hiding {
  None,
  /** From screen readers. */
  Unspoken,
  Hidden,
}

/** A tag with the words of its class, id and role. Elements that have the same ones share it. */
export interface Markup extends TokenRun {
  readonly index: number;
  readonly hints: number;
}

const MAX_TOKENS = 32;
/** In characters. `related-posts` names a part of the page, and a longer id is more likely a heading's words. */
const MAX_NAMING_ID = 16;
/** Manuals put these in an `<aside>`, though they are part of the text. */
const NOTES = new Set(['note', 'tip', 'warning', 'caution', 'danger', 'admonit', 'callout'].map(toToken));
const TAG_TOKENS: readonly WordHash[] = KNOWN_NAMES.map((name) => toToken(`<${name}>`));
const CUSTOM = toToken('<custom>');
const HIDING_TOKENS = [EMPTY_TOKEN, toToken('<unspoken>'), toToken('<hidden>')];
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const [NONE_LETTERS, HIDD_LETTERS] = ['none', 'hidd'].map((letters) => Buffer.from(letters).readInt32BE());

const HIDDEN = knownName('hidden');
const ARIA_HIDDEN = knownName('aria-hidden');
const NAMING = new Uint8Array(KNOWN_NAMES.length);
for (const name of ['class', 'id', 'role', 'itemprop', 'data-testid']) NAMING[knownName(name)] = 1;

/** Few styles have "none", "hidd" or a character reference, and the others need no decoding. */
function isHidingStyle(tree: Tree, style: AttributeId): boolean {
  const { bytes } = tree.source;
  for (let at = tree.valueStart(style), end = tree.valueEnd(style), last = 0; at < end; at++) {
    last = (last << 8) | bytes[at] | 0x20;
    if (last === NONE_LETTERS || last === HIDD_LETTERS || bytes[at] === 0x26)
      return HIDING_STYLE.test(tree.attributeValue(style));
  }
  return false;
}

export function readHiding(tree: Tree, element: NodeId): Hiding {
  let hiding = Hiding.None;
  for (let at = tree.firstAttribute(element); at !== NONE; at = tree.nextAttribute(at)) {
    const name = tree.attributeNameId(at);
    if (name === HIDDEN || (name === Name.Style && isHidingStyle(tree, at))) return Hiding.Hidden;
    if (name === ARIA_HIDDEN && tree.attributeValue(at) === 'true') hiding = Hiding.Unspoken;
  }
  return hiding;
}

const IS_DIGIT = new Uint8Array(256).fill(1, 0x30, 0x3a);

function extendName(hash: number, byte: number): number {
  return IS_DIGIT[byte] === 1 ? hash : (Math.imul(hash, 31) + byte) | 0;
}

/** Hashes a name without its digits, which make `item-12` differ from `item-13` and are in no token. */
class NameHash implements ByteReader {
  hash: number = 0;

  read(bytes: Buffer, start: number, end: number): void {
    let { hash } = this;
    let at = start;
    for (; at + 4 <= end; at += 4) {
      const a = bytes[at],
        b = bytes[at + 1],
        c = bytes[at + 2],
        d = bytes[at + 3];
      // Four steps in one, where none is a digit.
      if ((IS_DIGIT[a] | IS_DIGIT[b] | IS_DIGIT[c] | IS_DIGIT[d]) === 0)
        hash = (Math.imul(hash, 31 ** 4) + ((a * 31 + b) * 31 + c) * 31 + d) | 0;
      else hash = extendName(extendName(extendName(extendName(hash, a), b), c), d);
    }
    for (; at < end; at++) hash = extendName(hash, bytes[at]);
    this.hash = Math.imul(hash, 0x01000193);
  }
}

/** Whether `byte | fold` is a lower-case ASCII letter. */
function isLetter(byte: number, fold: number): boolean {
  return ((byte | fold) - 0x61) >>> 0 < 26;
}

/** Adds the words of a class or an id, once each: `postBody main-2` has `post`, `body` and `main`. */
class NameWords implements ByteReader {
  readonly pool: WordHash[] = [];
  first: number = 0;

  read(bytes: Buffer, start: number, end: number): void {
    const { pool, first } = this;
    for (let at = start; at < end && pool.length - first < MAX_TOKENS;) {
      while (at < end && !isLetter(bytes[at], 0x20)) at++;
      const wordStart = at;
      while (at < end && (bytes[at] - 0x41) >>> 0 < 26) at++;
      while (at < end && isLetter(bytes[at], 0)) at++;
      if (at - wordStart < 2) continue;
      let token = EMPTY_TOKEN;
      for (let i = wordStart, last = Math.min(at, wordStart + NAME_LETTERS); i < last; i++)
        token = extendToken(token, bytes[i] | 0x20);
      this.add(token);
    }
  }

  add(token: WordHash): void {
    const { pool } = this;
    for (let at = this.first; at < pool.length; at++) if (pool[at] === token) return;
    pool.push(token);
  }
}

/** The id of a heading, and often of its section, is the heading's own words, which say nothing of what it is for. */
function isSlug(tree: Tree, element: NodeId, id: AttributeId): boolean {
  if (HEADINGS.has(tree.type(element))) return true;
  const child = tree.firstElementChild(element);
  return child !== NONE && HEADINGS.has(tree.type(child)) && tree.attributeValue(id).length > MAX_NAMING_ID;
}

export class Markups {
  readonly all: Markup[] = [];
  private readonly byHash: Map<number, Markup> = new Map();
  private readonly hasher: NameHash = new NameHash();
  private readonly words: NameWords = new NameWords();

  constructor(private readonly tree: Tree) {}

  read(element: NodeId, tag: Name, hiding: Hiding): Markup {
    const { hasher } = this;
    hasher.hash = Math.imul(3 * tag + hiding, 0x9e3779b1);
    this.readNames(element, hasher);
    const key = hasher.hash >> 1;
    let markup = this.byHash.get(key);
    if (markup === undefined) this.byHash.set(key, (markup = this.build(element, tag, hiding)));
    return markup;
  }

  private readNames(element: NodeId, reader: ByteReader): void {
    const { tree } = this;
    for (let at = element === ROOT ? NONE : tree.firstAttribute(element); at !== NONE; at = tree.nextAttribute(at)) {
      const name = tree.attributeNameId(at);
      if (name >= NAMING.length || NAMING[name] === 0 || (name === Name.Id && isSlug(tree, element, at))) continue;
      tree.readAttributeValue(at, reader);
    }
  }

  private build(element: NodeId, tag: Name, hiding: Hiding): Markup {
    const { words } = this;
    const { pool } = words;
    words.first = pool.length;
    words.add(tag < TAG_TOKENS.length ? TAG_TOKENS[tag] : CUSTOM);
    if (tag >= TAG_TOKENS.length) {
      const spelling = Buffer.from(this.tree.names.spelling(tag));
      words.read(spelling, 0, spelling.length);
    }
    this.readNames(element, words);
    if (hiding !== Hiding.None) words.add(HIDING_TOKENS[hiding]);
    if (tag === Name.Aside && pool.slice(words.first).some((token) => NOTES.has(token))) {
      pool.length = words.first;
      words.add(TAG_TOKENS[Name.Blockquote]);
    }
    let hints = 0;
    for (let at = words.first; at < pool.length; at++) hints |= HINT_BY_TOKEN.get(pool[at]);
    // The classes of the body describe the page, and no part of it.
    if (tag === Name.Body || tag === Name.Html) hints = 0;
    const markup = { pool, firstToken: words.first, endToken: pool.length, index: this.all.length, hints };
    this.all.push(markup);
    return markup;
  }
}

export function hasToken({ pool, firstToken, endToken }: Markup, token: WordHash): boolean {
  for (let at = firstToken; at < endToken; at++) if (pool[at] === token) return true;
  return false;
}
