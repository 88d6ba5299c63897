import { htmlType, type TypeSet } from '../tree/element-type.js';
import { Name } from '../tree/known-names.js';
import { NONE, TextForm } from '../tree/layout.js';
import type { AttributeId } from '../tree/records.js';
import type { Doctype } from '../tree/tree.js';
import { RAW_TEXT } from './element-sets.js';
import { TokenKind } from './kernel/layout.js';

export { TokenKind };

export interface DoctypeToken extends Doctype {
  readonly forceQuirks: boolean;
}

/** One object stands for every token of a parse in turn. A text token is a whole run of characters. */
export class Token {
  kind: TokenKind = TokenKind.EndOfFile;
  name: Name = Name.None;
  selfClosing: boolean = false;
  firstAttribute: AttributeId = NONE;
  /** The bytes of a text, a NUL or a comment. */
  start: number = 0;
  end: number = 0;
  form: TextForm = TextForm.Escaped;
  doctype: DoctypeToken | null = null;

  asTag(kind: TokenKind, name: Name, firstAttribute: AttributeId, selfClosing: boolean): this {
    this.kind = kind;
    this.name = name;
    this.firstAttribute = firstAttribute;
    this.selfClosing = selfClosing;
    return this;
  }

  asRange(kind: TokenKind, start: number, end: number, form: TextForm): this {
    this.kind = kind;
    this.name = Name.None;
    this.start = start;
    this.end = end;
    this.form = form;
    return this;
  }

  isStartTag(name: Name): boolean {
    return this.kind === TokenKind.StartTag && this.name === name;
  }

  isEndTag(name: Name): boolean {
    return this.kind === TokenKind.EndTag && this.name === name;
  }
}

/** The tokenizer states that a token can begin in. */
export const enum ContentState {
  Data,
  RcData,
  RawText,
  ScriptData,
  PlainText,
  CdataSection,
}

/** The state in which the content of an HTML element is read. */
export function contentStateIn(name: Name, scripting: boolean): ContentState {
  if (name === Name.Script) return ContentState.ScriptData;
  if (name === Name.Plaintext) return ContentState.PlainText;
  if (name === Name.Title || name === Name.Textarea) return ContentState.RcData;
  return RAW_TEXT.has(htmlType(name)) || (scripting && name === Name.Noscript)
    ? ContentState.RawText
    : ContentState.Data;
}

export function textFormIn(state: ContentState): TextForm {
  return state === ContentState.Data || state === ContentState.RcData ? TextForm.Escaped : TextForm.Raw;
}

/** Where tokens go. The sink steers the tokenizer, because only the tree says whether `<title>` holds raw text. */
export interface TokenSink {
  /** The sink sets this on a start tag, and the tokenizer sets it back to `Data`. */
  contentState: ContentState;
  /** The name of the end tag that ends RCDATA, raw text or script data. */
  appropriateEndTag: Name;
  allowsCdata(): boolean;
  accept(token: Token): void;
  /** While this is set, other tags, comments and text in data may be left out. */
  readonly sought?: TypeSet | undefined;
}
