import { isAsciiLetter, spellsAt } from '../../../util/ascii.js';
import type { Draft } from '../../tree/draft.js';
import { Name } from '../../tree/known-names.js';
import { NONE, TextForm } from '../../tree/layout.js';
import type { Kernel } from '../kernel/kernel.js';
import { ContentState, textFormIn, Token, TokenKind, type TokenSink } from '../token.js';
import { Char, charAt, findChar } from './chars.js';
import { type CommentEnd, findBogusCommentEnd, findCommentEnd } from './comment-states.js';
import { readDoctype } from './doctype-states.js';
import { findRawTextEnd, findScriptEnd } from './raw-text-states.js';
import { TagStates } from './tag-states.js';

interface KernelSink extends TokenSink {
  /** Has the kernel take what it can from `from` on with no tokens, and gives the offset of the rest. */
  runAhead?(kernel: Kernel, from: number): number;
}

/**
 * HTML: "tokenization". Tokens are ranges of the input, so the steps that only change characters (newlines, NULs and
 * the character reference states) wait until a string is asked for: see `Source`.
 */
export class Tokenizer {
  private readonly bytes: Buffer;
  private readonly token: Token = new Token();
  private tagStates: TagStates | undefined = undefined;
  private at: number = 0;
  /** The offset of the next NUL, or of the end, once it has been looked for. */
  private nextNul: number = NONE;

  /** With a kernel, this class reads only the tokens that the kernel declines. */
  constructor(
    private readonly draft: Draft,
    private readonly sink: KernelSink,
    private readonly kernel: Kernel | undefined,
  ) {
    this.bytes = draft.source.bytes;
  }

  run(): void {
    const { bytes, draft, sink, kernel } = this;
    kernel?.open(draft);
    try {
      while (this.at < bytes.length) {
        if (sink.contentState !== ContentState.Data) {
          this.textStates();
        } else if (kernel === undefined) {
          this.dataState();
        } else {
          const from = sink.runAhead?.(kernel, this.at) ?? this.at;
          const wasRead = kernel.readToken(draft, from, this.token, sink, sink.sought);
          this.at = kernel.position;
          if (!wasRead) this.dataState();
        }
      }
    } finally {
      kernel?.close();
    }
    this.emitRange(TokenKind.EndOfFile, this.at, this.at, TextForm.Raw);
  }

  /** Reads a run of text and the markup after it. */
  private dataState(): void {
    const { bytes } = this;
    let open = findChar(bytes, this.at, Char.LessThan);
    while (open < bytes.length && !this.opensMarkup(open)) open = findChar(bytes, open + 1, Char.LessThan);
    this.draft.bytesRead = open;
    this.emitData(this.at, open, TextForm.Escaped);
    this.at = open < bytes.length ? this.tagOpenState(open + 1) : open;
  }

  private opensMarkup(open: number): boolean {
    const char = charAt(this.bytes, open + 1);
    if (char === Char.Slash) return open + 2 < this.bytes.length;
    return isAsciiLetter(char) || char === Char.Bang || char === Char.Question;
  }

  /** This state and those below give the offset of the next token. */
  private tagOpenState(at: number): number {
    switch (charAt(this.bytes, at)) {
      case Char.Bang:
        return this.markupDeclarationOpenState(at + 1);
      case Char.Slash:
        return this.endTagOpenState(at + 1);
      case Char.Question:
        return this.emitComment(at, findBogusCommentEnd(this.bytes, at));
      default:
        return this.tagNameState(at, TokenKind.StartTag);
    }
  }

  private endTagOpenState(at: number): number {
    const char = charAt(this.bytes, at);
    if (isAsciiLetter(char)) return this.tagNameState(at, TokenKind.EndTag);
    return char === Char.GreaterThan ? at + 1 : this.emitComment(at, findBogusCommentEnd(this.bytes, at));
  }

  private tagNameState(at: number, kind: TokenKind.StartTag | TokenKind.EndTag): number {
    const next = (this.tagStates ??= new TagStates(this.draft)).read(at, kind, this.token);
    if (next === NONE) return this.bytes.length;
    this.sink.accept(this.token);
    return next;
  }

  private markupDeclarationOpenState(at: number): number {
    const { bytes } = this;
    if (spellsAt(bytes, at, '--')) return this.emitComment(at + 2, findCommentEnd(bytes, at + 2));
    if (spellsAt(bytes, at, 'doctype')) {
      const end = findChar(bytes, at, Char.GreaterThan);
      this.token.doctype = readDoctype(this.draft.source, at + 'doctype'.length, end);
      this.emitRange(TokenKind.Doctype, at, end, TextForm.Raw);
      return Math.min(end + 1, bytes.length);
    }
    const afterCdata = at + '[CDATA['.length;
    if (this.sink.allowsCdata() && bytes.toString('latin1', at, afterCdata) === '[CDATA[') {
      return this.cdataSectionState(afterCdata);
    }
    return this.emitComment(at, findBogusCommentEnd(bytes, at));
  }

  private cdataSectionState(at: number): number {
    const { bytes } = this;
    const end = bytes.indexOf(']]>', at, 'latin1');
    this.emitData(at, end === -1 ? bytes.length : end, TextForm.Raw);
    return end === -1 ? bytes.length : end + ']]>'.length;
  }

  /** Reads the text of any state but "data". The end tag that ends it then reads as it would in data. */
  private textStates(): void {
    const state = this.sink.contentState;
    this.sink.contentState = ContentState.Data;
    if (state === ContentState.CdataSection) {
      this.at = this.cdataSectionState(this.at);
      return;
    }
    const end = state === ContentState.PlainText ? this.bytes.length : this.findEndTag(state);
    if (this.at < end) this.emitRange(TokenKind.Text, this.at, end, textFormIn(state));
    this.at = end;
  }

  private findEndTag(state: ContentState): number {
    const { bytes, at, kernel } = this;
    const name = this.sink.appropriateEndTag;
    const isScript = state === ContentState.ScriptData;
    if (kernel !== undefined && name !== Name.None && name < Name.Plaintext && isScript === (name === Name.Script)) {
      const found = kernel.findEndTag(bytes, at, name);
      if (found !== NONE) return found;
    }
    return (isScript ? findScriptEnd : findRawTextEnd)(bytes, at, this.draft.names.spelling(name));
  }

  /** Emits text in which a NUL is a token of its own. */
  private emitData(start: number, end: number, form: TextForm): void {
    for (let at = start; at < end; at++) {
      const from = at;
      at = Math.min(this.findNul(from, end), end);
      if (from < at) this.emitRange(TokenKind.Text, from, at, form);
      if (at < end) this.emitRange(TokenKind.Nul, at, at + 1, form);
    }
  }

  /** Short runs are searched in place. A long one looks ahead as far as it must, and later runs reuse the answer. */
  private findNul(from: number, end: number): number {
    if (this.nextNul >= from) return this.nextNul;
    if (end - from > 256) return (this.nextNul = findChar(this.bytes, from, Char.Nul));
    let at = from;
    while (at < end && charAt(this.bytes, at) !== Char.Nul) at++;
    return at;
  }

  private emitComment(start: number, { dataEnd, next }: CommentEnd): number {
    this.emitRange(TokenKind.Comment, start, dataEnd, TextForm.Raw);
    return next;
  }

  private emitRange(kind: TokenKind, start: number, end: number, form: TextForm): void {
    this.sink.accept(this.token.asRange(kind, start, end, form));
  }
}
