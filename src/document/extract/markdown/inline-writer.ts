import { settleEmphasis } from './emphasis.js';
import { codeSpan, escapeLineStart, escapeText } from './escape.js';
import { type Token, TokenKind } from './tokens.js';

export type Delimiter = '*' | '**' | '~~';

/** Emphasis, or a link. It is written only around something, and again in each block that it reaches into. */
interface Span {
  readonly opener: Delimiter | '[';
  readonly closer: string;
}

const LOOSE_SPACE = /[\t-\r\u2028\u2029][\t-\r \u2028\u2029]*| [\t-\r \u2028\u2029]+/g;
const HAS_LOOSE_SPACE = /[\t-\r\u2028\u2029]| {2}/;

/** Gathers the text, code, links and emphasis of one block at a time. */
export class InlineWriter {
  private tokens: Token[] = [];
  private hasDelimiters: boolean = false;
  private readonly spans: Span[] = [];
  /** How many of `spans` have their opener in `tokens`. */
  private writtenSpans: number = 0;
  /** What must come before the next content, if any does come. */
  private gap: '' | ' ' | '\n' = '';
  private codeDepth: number = 0;
  /** Whether the last content was in the code element that is open now. */
  private continuesCode: boolean = false;

  get isEmpty(): boolean {
    return this.tokens.length === 0;
  }

  get endsInBreak(): boolean {
    return this.gap === '\n';
  }

  get endsInDigit(): boolean {
    if (this.gap !== '' || this.codeDepth > 0) return false;
    const last = this.tokens.findLast(({ kind }) => kind !== TokenKind.Closer);
    return last?.kind === TokenKind.Text && /\d/.test(last.text.slice(-1));
  }

  get isInCode(): boolean {
    return this.codeDepth > 0;
  }

  get isInLink(): boolean {
    return this.isOpen('[');
  }

  /** What it costs to repeat the open link, if there is one. */
  get openUrlLength(): number {
    return this.spans.find(({ opener }) => opener === '[')?.closer.length ?? 0;
  }

  text(data: string): void {
    const trimmed = data.trim();
    if (trimmed.length < data.length && data.charCodeAt(0) !== trimmed.charCodeAt(0)) this.space();
    if (trimmed === '') return;
    const text = HAS_LOOSE_SPACE.test(trimmed) ? trimmed.replace(LOOSE_SPACE, ' ') : trimmed;
    this.beginContent();
    // Beside a link's bracket, "]:" would make the line a link's definition, whatever backticks are around it.
    const isCode = this.codeDepth > 0 && !(this.isInLink && /\](?::|$)/.test(text));
    this.tokens.push({ kind: isCode ? TokenKind.Code : TokenKind.Text, text });
    this.continuesCode = isCode;
    if (data.charCodeAt(data.length - 1) !== trimmed.charCodeAt(trimmed.length - 1)) this.gap = ' ';
  }

  markup(text: string): void {
    this.continuesCode = false;
    this.beginContent();
    this.tokens.push({ kind: TokenKind.Markup, text });
  }

  space(): void {
    if (this.gap === '') this.gap = ' ';
  }

  lineBreak(): void {
    this.gap = '\n';
  }

  /** Gives `false`, and needs no `closeSpan()`, if the emphasis would change nothing. */
  openEmphasis(delimiter: Delimiter): boolean {
    if (this.codeDepth > 0 || this.isOpen(delimiter)) return false;
    this.spans.push({ opener: delimiter, closer: delimiter });
    return true;
  }

  openLink(destination: string): void {
    this.spans.push({ opener: '[', closer: `](${destination})` });
  }

  closeSpan(): void {
    this.writeClosers(this.spans.length - 1);
    this.spans.pop();
  }

  openCode(): void {
    this.codeDepth++;
  }

  closeCode(): void {
    if (--this.codeDepth === 0) this.continuesCode = false;
  }

  /** The Markdown of what has been gathered. `startsLine`: no marker of a heading or a cell comes before it. */
  take(startsLine: boolean): string {
    this.writeClosers(0);
    const { tokens } = this;
    if (this.hasDelimiters) settleEmphasis(tokens);
    this.tokens = [];
    this.hasDelimiters = this.continuesCode = false;
    this.gap = '';
    return render(tokens, startsLine);
  }

  private isOpen(opener: Span['opener']): boolean {
    for (const span of this.spans) if (span.opener === opener) return true;
    return false;
  }

  private beginContent(): void {
    const { tokens, spans, gap } = this;
    if (gap !== '' && tokens.length > 0) {
      const isInside =
        this.continuesCode && this.writtenSpans === spans.length && tokens[tokens.length - 1].kind === TokenKind.Code;
      tokens.push({ kind: gap === '\n' ? TokenKind.Break : isInside ? TokenKind.Code : TokenKind.Text, text: gap });
    }
    this.gap = '';
    for (; this.writtenSpans < spans.length; this.writtenSpans++) {
      const { opener } = spans[this.writtenSpans];
      const last = tokens.at(-1);
      if (last?.kind === TokenKind.Closer && last.text === opener) tokens.pop();
      else tokens.push({ kind: opener === '[' ? TokenKind.LinkStart : TokenKind.Opener, text: opener });
      this.hasDelimiters ||= opener !== '[';
    }
  }

  private writeClosers(keep: number): void {
    for (; this.writtenSpans > keep; this.writtenSpans--) {
      const { opener, closer } = this.spans[this.writtenSpans - 1];
      this.tokens.push({ kind: opener === '[' ? TokenKind.Markup : TokenKind.Closer, text: closer });
    }
  }
}

/** Texts that touch are escaped as one, since `&` and `amp;` may come from different nodes. So is code. */
function render(tokens: readonly Token[], startsLine: boolean): string {
  let markdown = '';
  let isFirstOnLine = startsLine;
  for (let at = 0; at < tokens.length;) {
    const { kind } = tokens[at];
    let { text } = tokens[at++];
    if (text === '') continue;
    if (kind <= TokenKind.Code)
      while (at < tokens.length && (tokens[at].kind === kind || tokens[at].text === '')) text += tokens[at++].text;
    if (kind === TokenKind.Text) {
      text = isFirstOnLine ? escapeLineStart(escapeText(text)) : escapeText(text);
      if (at < tokens.length && tokens[at].kind === TokenKind.LinkStart && text.endsWith('!'))
        text = `${text.slice(0, -1)}\\!`;
    }
    markdown += kind === TokenKind.Code ? codeSpan(text) : kind === TokenKind.Break ? '  \n' : text;
    isFirstOnLine = kind === TokenKind.Break;
  }
  return markdown;
}
