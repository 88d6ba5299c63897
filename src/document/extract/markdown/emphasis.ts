/**
 * CommonMark reads `*` as emphasis only between certain neighbours, and shows it as text elsewhere. Punctuation moves
 * out of the emphasis where that helps, as in `**Note**:this`, and emphasis that still can't be written is dropped.
 */
import { markSpecimen } from '../../../util/specimens.js';

/** The pieces of one paragraph, before they are escaped. */
export const enum PieceKind {
  Text,
  Code,
  /** Markdown as it is to be written: an image, or the end of a link. */
  Markup,
  LinkStart,
  Break,
  /** The delimiters of emphasis and strikethrough. */
  Opener,
  Closer,
}

export interface InlinePiece {
  readonly kind: PieceKind;
  /** Empty once the piece has been dropped. */
  text: string;
}

const SPACE = /^[\p{Zs}\n]?$/u;
/** Renderers disagree about symbols, and about characters past U+FFFF, so these count as whichever is less welcome. */
const SURE_PUNCTUATION = /[\p{P}$+<=>^`|~]/u;
const MAYBE_PUNCTUATION = /[\p{P}\p{S}\p{Surrogate}]/u;
const MAX_MOVED = 4;

function isDelimiter({ kind }: InlinePiece): boolean {
  return kind >= PieceKind.Opener;
}

/** The index of the nearest piece on one side that is neither a delimiter nor dropped. It may be past the end. */
function neighbour(pieces: readonly InlinePiece[], from: number, step: 1 | -1): number {
  let at = from + step;
  while (at >= 0 && at < pieces.length && isDelimiter(pieces[at])) at += step;
  return at;
}

/** The character that a neighbour turns towards the delimiter, or '' at the paragraph's edge. */
function facing(pieces: readonly InlinePiece[], from: number, step: 1 | -1): string {
  const piece: InlinePiece | undefined = pieces[neighbour(pieces, from, step)];
  if (piece === undefined) return '';
  if (piece.kind === PieceKind.Break) return '\n';
  return piece.kind === PieceKind.Text ? piece.text.charAt(step === 1 ? 0 : piece.text.length - 1) : '[';
}

function isBoundary(character: string): boolean {
  return SPACE.test(character) || SURE_PUNCTUATION.test(character);
}

/** Moves the punctuation at the inner edge of a run of delimiters to its outer edge, if a word would touch that. */
function movePunctuation(pieces: readonly InlinePiece[], at: number, inward: 1 | -1): void {
  const outward = inward === 1 ? -1 : 1;
  if (isBoundary(facing(pieces, at, outward))) return;
  const inner = pieces[neighbour(pieces, at, inward)];
  const outer = pieces[neighbour(pieces, at, outward)];
  if (inner.kind !== PieceKind.Text) return;
  const { text } = inner;
  const charAt = (depth: number): string => text.charAt(inward === 1 ? depth : text.length - 1 - depth);
  let count = 0;
  while (count < MAX_MOVED && SURE_PUNCTUATION.test(charAt(count))) count++;
  if (count === 0 || SPACE.test(charAt(count))) return;
  inner.text = inward === 1 ? text.slice(count) : text.slice(0, -count);
  outer.text = inward === 1 ? outer.text + text.slice(0, count) : text.slice(-count) + outer.text;
}

class Delimiters {
  constructor(private readonly pieces: readonly InlinePiece[]) {}

  /** The other delimiters that touch the one at `at`. */
  touching(at: number): InlinePiece[] {
    const { pieces } = this;
    return pieces
      .slice(neighbour(pieces, at, -1) + 1, neighbour(pieces, at, 1))
      .filter((piece) => piece !== pieces[at] && piece.text !== '');
  }

  /** CommonMark: "left-flanking" for an opener, and "right-flanking" for a closer. */
  flanks(at: number, inward: 1 | -1): boolean {
    const { pieces } = this;
    const inner = facing(pieces, at, inward);
    if (SPACE.test(inner)) return false;
    if (isBoundary(facing(pieces, at, inward === 1 ? -1 : 1))) return true;
    // To `*`, a `~` beside it is punctuation, and the other way round.
    return !MAYBE_PUNCTUATION.test(inner) && this.touching(at).every(({ text }) => text[0] === pieces[at].text[0]);
  }

  /** Whether a renderer is sure to pair these two, given the openers of what lies around them. */
  canPair(opener: number, closer: number, around: readonly number[]): boolean {
    const { pieces } = this;
    const { text } = pieces[opener];
    if (!this.flanks(opener, 1) || !this.flanks(closer, -1)) return false;
    if (this.touching(opener).some((other) => other.text === text)) return false;
    const touchesStrike = this.touching(opener).some((other) => other.text === '~~');
    if (text === '~~' || (SPACE.test(facing(pieces, opener, -1)) && !touchesStrike)) return true;
    // The opener could close the outer emphasis. The "rule of 3" forbids that only if each run is one delimiter.
    const isStar = (piece: InlinePiece): boolean => piece.text.startsWith('*');
    const outer = around.find((at) => isStar(pieces[at]));
    if (outer === undefined || neighbour(pieces, outer, 1) > opener) return true;
    return !this.touching(outer).some(isStar) && !this.touching(opener).some(isStar);
  }
}

/** Empties the delimiters that would be shown as text. They nest properly, and each pair has something between. */
export function settleEmphasis(pieces: readonly InlinePiece[]): void {
  const closers = new Map<number, number>();
  const open: number[] = [];
  for (let at = 0; at < pieces.length; at++) {
    if (!isDelimiter(pieces[at])) continue;
    const opens = pieces[at].kind === PieceKind.Opener;
    if (opens) open.push(at);
    else closers.set(open.pop() ?? at, at);
    movePunctuation(pieces, at, opens ? 1 : -1);
  }
  const delimiters = markSpecimen(new Delimiters(pieces));
  for (let at = 0; at < pieces.length; at++) {
    if (pieces[at].kind === PieceKind.Closer) open.pop();
    if (pieces[at].kind !== PieceKind.Opener) continue;
    const closer = closers.get(at) ?? at;
    if (!delimiters.canPair(at, closer, open)) pieces[at].text = pieces[closer].text = '';
    open.push(at);
  }
}
