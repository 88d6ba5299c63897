/**
 * CommonMark reads `*` as emphasis only between certain neighbours, and shows it as text elsewhere. Punctuation moves
 * out of the emphasis where that helps, as in `**Note**:this`, and emphasis that still can't be written is dropped.
 */
import { type Token, TokenKind } from './tokens.js';

const SPACE = /^[\p{Zs}\n]?$/u;
/** Renderers disagree about symbols, and about characters past U+FFFF, so these count as whichever is less welcome. */
const SURE_PUNCTUATION = /[\p{P}$+<=>^`|~]/u;
const MAYBE_PUNCTUATION = /[\p{P}\p{S}\p{Surrogate}]/u;
const MAX_MOVED = 4;

function isDelimiter({ kind }: Token): boolean {
  return kind >= TokenKind.Opener;
}

/** The index of the nearest token on one side that is neither a delimiter nor dropped. It may be past the end. */
function neighbour(tokens: readonly Token[], from: number, step: 1 | -1): number {
  let at = from + step;
  while (at >= 0 && at < tokens.length && isDelimiter(tokens[at])) at += step;
  return at;
}

/** The character that a neighbour turns towards the delimiter, or '' at the paragraph's edge. */
function facing(tokens: readonly Token[], from: number, step: 1 | -1): string {
  const token: Token | undefined = tokens[neighbour(tokens, from, step)];
  if (token === undefined) return '';
  if (token.kind === TokenKind.Break) return '\n';
  return token.kind === TokenKind.Text ? token.text.charAt(step === 1 ? 0 : token.text.length - 1) : '[';
}

function isBoundary(character: string): boolean {
  return SPACE.test(character) || SURE_PUNCTUATION.test(character);
}

/** Moves the punctuation at the inner edge of a run of delimiters to its outer edge, if a word would touch that. */
function movePunctuation(tokens: readonly Token[], at: number, inward: 1 | -1): void {
  const outward = inward === 1 ? -1 : 1;
  if (isBoundary(facing(tokens, at, outward))) return;
  const inner = tokens[neighbour(tokens, at, inward)];
  const outer = tokens[neighbour(tokens, at, outward)];
  if (inner.kind !== TokenKind.Text) return;
  const { text } = inner;
  const charAt = (depth: number): string => text.charAt(inward === 1 ? depth : text.length - 1 - depth);
  let count = 0;
  while (count < MAX_MOVED && SURE_PUNCTUATION.test(charAt(count))) count++;
  if (count === 0 || SPACE.test(charAt(count))) return;
  inner.text = inward === 1 ? text.slice(count) : text.slice(0, -count);
  outer.text = inward === 1 ? outer.text + text.slice(0, count) : text.slice(-count) + outer.text;
}

class Delimiters {
  constructor(private readonly tokens: readonly Token[]) {}

  /** The other delimiters that touch the one at `at`. */
  touching(at: number): Token[] {
    const { tokens } = this;
    return tokens
      .slice(neighbour(tokens, at, -1) + 1, neighbour(tokens, at, 1))
      .filter((token) => token !== tokens[at] && token.text !== '');
  }

  /** CommonMark: "left-flanking" for an opener, and "right-flanking" for a closer. */
  flanks(at: number, inward: 1 | -1): boolean {
    const { tokens } = this;
    const inner = facing(tokens, at, inward);
    if (SPACE.test(inner)) return false;
    if (isBoundary(facing(tokens, at, inward === 1 ? -1 : 1))) return true;
    // To `*`, a `~` beside it is punctuation, and the other way round.
    return !MAYBE_PUNCTUATION.test(inner) && this.touching(at).every(({ text }) => text[0] === tokens[at].text[0]);
  }

  /** Whether a renderer is sure to pair these two, given the openers of what lies around them. */
  canPair(opener: number, closer: number, around: readonly number[]): boolean {
    const { tokens } = this;
    const { text } = tokens[opener];
    if (!this.flanks(opener, 1) || !this.flanks(closer, -1)) return false;
    if (this.touching(opener).some((other) => other.text === text)) return false;
    if (text === '~~' || SPACE.test(facing(tokens, opener, -1))) return true;
    // The opener could close the outer emphasis. The "rule of 3" forbids that only if each run is one delimiter.
    const isStar = (token: Token): boolean => token.text.startsWith('*');
    const outer = around.find((at) => isStar(tokens[at]));
    if (outer === undefined || neighbour(tokens, outer, 1) > opener) return true;
    return !this.touching(outer).some(isStar) && !this.touching(opener).some(isStar);
  }
}

/** Empties the delimiters that would be shown as text. They nest properly, and each pair has something between. */
export function settleEmphasis(tokens: readonly Token[]): void {
  const closers = new Map<number, number>();
  const open: number[] = [];
  for (let at = 0; at < tokens.length; at++) {
    if (!isDelimiter(tokens[at])) continue;
    const opens = tokens[at].kind === TokenKind.Opener;
    if (opens) open.push(at);
    else closers.set(open.pop() ?? at, at);
    movePunctuation(tokens, at, opens ? 1 : -1);
  }
  const delimiters = new Delimiters(tokens);
  for (let at = 0; at < tokens.length; at++) {
    if (tokens[at].kind === TokenKind.Closer) open.pop();
    if (tokens[at].kind !== TokenKind.Opener) continue;
    const closer = closers.get(at) ?? at;
    if (!delimiters.canPair(at, closer, open)) tokens[at].text = tokens[closer].text = '';
    open.push(at);
  }
}
