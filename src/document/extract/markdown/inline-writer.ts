import { TextTrait } from '../../tree/text-scanner.js';
import { type InlinePiece, PieceKind, settleEmphasis } from './emphasis.js';
import { codeSpan, escapeLineStart, escapeText } from './escape.js';

export type Delimiter = '*' | '**' | '~~';

/** Emphasis, or a link. It is written only around something, and again in each block that it reaches into. */
interface Span {
  readonly opener: Delimiter | '[';
  readonly closer: string;
}

const LOOSE_SPACE = /[\t-\r\u2028\u2029][\t-\r \u2028\u2029]*| [\t-\r \u2028\u2029]+/g;

/** Gathers the text, code, links and emphasis of one block at a time. */
export class InlineWriter {
  private pieces: InlinePiece[] = [];
  private hasDelimiters: boolean = false;
  private needsEscapes: boolean = false;
  private readonly spans: Span[] = [];
  /** How many of `spans` have their opener in `pieces`. */
  private writtenSpans: number = 0;
  /** What must come before the next content, if any does come. */
  private gap: '' | ' ' | '\n' = '';
  private lastContent: string = '';
  private codeDepth: number = 0;
  /** Whether the last content was in the code element that is open now. */
  private continuesCode: boolean = false;

  get isEmpty(): boolean {
    return this.pieces.length === 0;
  }

  get endsInBreak(): boolean {
    return this.gap === '\n';
  }

  get endsInDigit(): boolean {
    if (this.gap !== '' || this.codeDepth > 0) return false;
    return !this.isEmpty && /\d/.test(this.lastContent.slice(-1));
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

  /** `traits` say what the text has had trimmed away, and what needn't be looked for in it. */
  text(data: string, traits: number = TextTrait.Unknown): void {
    let text = (traits & TextTrait.Decoded) === 0 ? data : data.trim();
    const isTrimmed = text.length < data.length;
    if ((traits & TextTrait.SpaceBefore) !== 0 || (isTrimmed && data[0] !== text[0])) this.space();
    if (text === '') return;
    const endsInSpace = (traits & TextTrait.SpaceAfter) !== 0 || (isTrimmed && data.at(-1) !== text.at(-1));
    if ((traits & TextTrait.LooseSpace) !== 0) text = text.replace(LOOSE_SPACE, ' ');
    this.needsEscapes ||= (traits & TextTrait.Special) !== 0;
    this.beginContent();
    // Beside a link's bracket, "]:" would make the line a link's definition, whatever backticks are around it.
    const isCode = this.codeDepth > 0 && !(this.isInLink && /\](?::|$)/.test(text));
    this.append(isCode ? PieceKind.Code : PieceKind.Text, text);
    this.continuesCode = isCode;
    this.lastContent = text;
    if (endsInSpace) this.gap = ' ';
  }

  markup(text: string): void {
    this.continuesCode = false;
    this.beginContent();
    this.pieces.push({ kind: PieceKind.Markup, text });
    this.lastContent = text;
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
    const { pieces, needsEscapes } = this;
    if (this.hasDelimiters) settleEmphasis(pieces);
    this.pieces = [];
    this.hasDelimiters = this.needsEscapes = this.continuesCode = false;
    this.gap = '';
    return render(pieces, startsLine, needsEscapes);
  }

  private isOpen(opener: Span['opener']): boolean {
    for (const span of this.spans) if (span.opener === opener) return true;
    return false;
  }

  private append(kind: PieceKind, text: string): void {
    const { pieces } = this;
    if (pieces.length > 0 && pieces[pieces.length - 1].kind === kind) pieces[pieces.length - 1].text += text;
    else pieces.push({ kind, text });
  }

  private beginContent(): void {
    const { pieces, spans, gap } = this;
    if (gap !== '' && pieces.length > 0) {
      const isInside =
        this.continuesCode && this.writtenSpans === spans.length && pieces[pieces.length - 1].kind === PieceKind.Code;
      if (gap === '\n') pieces.push({ kind: PieceKind.Break, text: gap });
      else this.append(isInside ? PieceKind.Code : PieceKind.Text, gap);
    }
    this.gap = '';
    for (; this.writtenSpans < spans.length; this.writtenSpans++) {
      const { opener } = spans[this.writtenSpans];
      const last = pieces.at(-1);
      if (last?.kind === PieceKind.Closer && last.text === opener) pieces.pop();
      else pieces.push({ kind: opener === '[' ? PieceKind.LinkStart : PieceKind.Opener, text: opener });
      this.hasDelimiters ||= opener !== '[';
    }
  }

  private writeClosers(keep: number): void {
    for (; this.writtenSpans > keep; this.writtenSpans--) {
      const { opener, closer } = this.spans[this.writtenSpans - 1];
      this.pieces.push({ kind: opener === '[' ? PieceKind.Markup : PieceKind.Closer, text: closer });
    }
  }
}

/** Texts that touch are escaped as one, since `&` and `amp;` may come from different nodes. So is code. */
function render(pieces: readonly InlinePiece[], startsLine: boolean, needsEscapes: boolean): string {
  let markdown = '';
  let isFirstOnLine = startsLine;
  for (let at = 0; at < pieces.length;) {
    const { kind } = pieces[at];
    let { text } = pieces[at++];
    if (text === '') continue;
    if (kind <= PieceKind.Code)
      while (at < pieces.length && (pieces[at].kind === kind || pieces[at].text === '')) text += pieces[at++].text;
    if (kind === PieceKind.Text) {
      if (needsEscapes) text = escapeText(text);
      if (isFirstOnLine) text = escapeLineStart(text);
      if (at < pieces.length && pieces[at].kind === PieceKind.LinkStart && text.endsWith('!'))
        text = `${text.slice(0, -1)}\\!`;
    }
    markdown += kind === PieceKind.Code ? codeSpan(text) : kind === PieceKind.Break ? '  \n' : text;
    isFirstOnLine = kind === PieceKind.Break;
  }
  return markdown;
}
