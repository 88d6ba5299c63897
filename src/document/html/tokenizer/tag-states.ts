import { asciiLowerCase, isWhitespace } from '../../../util/ascii.js';
import type { Draft } from '../../tree/draft.js';
import type { Name } from '../../tree/known-names.js';
import { NONE, TextForm } from '../../tree/layout.js';
import { type Token, TokenKind } from '../token.js';
import { Char, charAt, endsTagName, findChar, skipWhitespace } from './chars.js';

const enum State {
  BeforeAttributeName,
  AttributeName,
  AfterAttributeName,
  BeforeAttributeValue,
  AttributeValueQuoted,
  AttributeValueUnquoted,
  SelfClosingStartTag,
}

/** The states from "tag name" to the end of a tag. */
export class TagStates {
  private readonly bytes: Buffer;
  /** For each attribute name, the offset of the last tag that had it. */
  private readonly lastTagWith: Map<Name, number> = new Map();

  constructor(private readonly draft: Draft) {
    this.bytes = draft.source.bytes;
  }

  /** Reads the tag whose name begins at `from` into `token`. Gives the offset after it, or `NONE` if the input ends. */
  read(from: number, kind: TokenKind.StartTag | TokenKind.EndTag, token: Token): number {
    const { bytes, draft } = this;
    const firstAttribute = draft.attributeCount;
    let at = from;
    while (at < bytes.length && !endsTagName(bytes[at])) at++;
    const tagName = this.intern(from, at);

    let state = State.BeforeAttributeName;
    let nameStart = at;
    let nameEnd = at;
    const addAttribute = (valueStart: number, valueEnd: number): void => {
      if (kind === TokenKind.StartTag)
        this.addUnlessRepeated(from, this.intern(nameStart, nameEnd), valueStart, valueEnd);
      state = State.BeforeAttributeName;
    };
    const emit = (selfClosing: boolean): number => {
      token.asTag(kind, tagName, draft.endAttributes(firstAttribute), selfClosing);
      return at + 1;
    };

    while (at < bytes.length) {
      switch (state as State) {
        // "After attribute value (quoted)" differs from this state only in the errors that it reports.
        case State.BeforeAttributeName:
          at = skipWhitespace(bytes, at);
          if (charAt(bytes, at) === Char.GreaterThan) return emit(false);
          state = charAt(bytes, at) === Char.Slash ? State.SelfClosingStartTag : State.AttributeName;
          nameStart = at++;
          break;
        case State.AttributeName:
          while (at < bytes.length && !endsTagName(bytes[at]) && charAt(bytes, at) !== Char.Equals) at++;
          nameEnd = at;
          state = State.AfterAttributeName;
          break;
        case State.AfterAttributeName:
          at = skipWhitespace(bytes, at);
          if (charAt(bytes, at) === Char.Equals) {
            at++;
            state = State.BeforeAttributeValue;
          } else {
            addAttribute(nameEnd, nameEnd);
          }
          break;
        case State.BeforeAttributeValue: {
          at = skipWhitespace(bytes, at);
          const char = charAt(bytes, at);
          state =
            char === Char.Quote || char === Char.Apostrophe ? State.AttributeValueQuoted : State.AttributeValueUnquoted;
          break;
        }
        case State.AttributeValueQuoted: {
          const closingQuote = findChar(bytes, at + 1, bytes[at]);
          addAttribute(at + 1, closingQuote);
          at = closingQuote + 1;
          break;
        }
        case State.AttributeValueUnquoted: {
          const valueStart = at;
          while (at < bytes.length && !isWhitespace(bytes[at]) && charAt(bytes, at) !== Char.GreaterThan) at++;
          addAttribute(valueStart, at);
          break;
        }
        case State.SelfClosingStartTag:
          if (charAt(bytes, at) === Char.GreaterThan) return emit(true);
          state = State.BeforeAttributeName;
          break;
      }
    }
    return NONE;
  }

  private addUnlessRepeated(tag: number, name: Name, valueStart: number, valueEnd: number): void {
    if (this.lastTagWith.get(name) === tag) return;
    this.lastTagWith.set(name, tag);
    this.draft.addAttribute(name, valueStart, valueEnd);
  }

  private intern(start: number, end: number): Name {
    return this.draft.names.intern(asciiLowerCase(this.draft.source.text(start, end, TextForm.Raw)));
  }
}
