/** Repairs UTF-8 that was read in a single-byte encoding, a layer at a time. */
import { countMisfits } from '../alphabets.js';
import { decodeAs } from '../bytes.js';
import { type CodePage, suspectedCodePages } from './code-pages.js';
import { CONCLUSIVE, type Suspect, weigh } from './evidence.js';
import { findRuns } from './sequences.js';

interface Reading {
  readonly repairs: readonly Suspect[];
  /** Ranks the code pages against each other. */
  readonly merit: number;
}

const NON_ASCII = /[^\0-\x7f]/;
const C1_CONTROL = /[\x80-\x9f]/g;
/** For a text whose every non-ASCII character is part of a sequence, which is evidence already. */
const SUFFICIENT = 1.5;
const LAYER_SEQUENCES = 6;
/** Weighing is slow, and a crafted page could be all suspects. Past this many characters, one in 64 is weighed. */
const EXACT_COUNT_BUDGET = 500_000;
const ESTIMATE_SHARE = 64;
const MOST_LAYERS = 8;
/**
 * A long text is weighed in pieces, so that one paragraph's fault says nothing about a distant one.
 * A piece ends at a line's end, or else at ASCII punctuation, or else before a lead byte of windows-1252.
 */
const PIECE = /[^]{1,8192}[^\n]{0,8192}[^\0-\x1f!-/]{0,65536}[^Â-ô]{0,3}/g;

/** "voilÃ le" and "10Â km" have nothing but the swallowed space to show. */
function provesItself(text: string, { start, isConjecture, evidence }: Suspect): boolean {
  if (!isConjecture) return true;
  return evidence >= CONCLUSIVE && /^(?:[a-z][ÃÂ] |[\d:]Â |.?â€)/.test(text.slice(Math.max(0, start - 1), start + 2));
}

/** Splits the suspects wherever some other non-ASCII character stands between them. */
function stretchesOf(text: string, suspects: readonly Suspect[]): Suspect[][] {
  const stretches: Suspect[][] = [[]];
  let end = 0;
  for (const suspect of [...suspects, null]) {
    if (NON_ASCII.test(text.slice(end, suspect?.start))) stretches.push([]);
    if (suspect !== null) stretches[stretches.length - 1].push(suspect);
    end = suspect?.end ?? end;
  }
  return stretches;
}

/** Among sound text, a run with little to show is repaired only between two that have more. */
function trimWeakEnds(stretch: readonly Suspect[]): readonly Suspect[] {
  const isStrong = ({ evidence }: Suspect): boolean => evidence >= 1;
  return stretch.slice(Math.max(0, stretch.findIndex(isStrong)), stretch.findLastIndex(isStrong) + 1);
}

function sum(suspects: readonly Suspect[], measure: (suspect: Suspect) => number): number {
  return suspects.reduce((total, suspect) => total + measure(suspect), 0);
}

/** Much odd or unbroken text that is all sequences is a layer, even if it looks no better beneath: that may be a layer too. */
function isLayer(suspects: readonly Suspect[]): boolean {
  const intact = suspects.filter(({ isConjecture }) => !isConjecture);
  const sequences = sum(intact, (run) => run.sequences);
  const variety = new Set(intact.flatMap(({ meaning }) => meaning.slice(0, LAYER_SEQUENCES).split(''))).size;
  if (sequences < LAYER_SEQUENCES || variety <= 2) return false;
  return (
    sum(intact, (run) => run.oddness) >= sequences / 2 || intact.some((run) => run.sequences >= 2 * LAYER_SEQUENCES)
  );
}

/** The suspects to repair, if the text shows enough that it was read through this code page. */
function convict(text: string, suspects: readonly Suspect[], { handicap }: CodePage): readonly Suspect[] {
  const proofIn = (runs: readonly Suspect[]): number =>
    sum(runs, (run) => (provesItself(text, run) ? run.evidence : 0));
  const stretches = stretchesOf(text, suspects);
  if (stretches.length === 1) return proofIn(suspects) >= SUFFICIENT + handicap || isLayer(suspects) ? suspects : [];
  // One stretch must do it alone, since weak runs add up by chance in a long sound text.
  const trimmed = stretches.map(trimWeakEnds);
  return trimmed.some((runs) => proofIn(runs) >= CONCLUSIVE + 2 * handicap) ? trimmed.flat() : [];
}

function readAs(text: string, page: CodePage): Reading | null {
  const suspects = findRuns(text, page).flatMap((run) => weigh(text, run, page) ?? []);
  if (suspects.every(({ looksSound, evidence }) => looksSound && evidence <= 0)) return null;
  const repairs = convict(text, suspects, page).filter((run) => run.evidence >= 0 || !run.looksSound);
  if (repairs.length === 0) return null;
  // Kindred code pages often explain the same characters, so the result has to decide.
  const result = repairs.map(({ meaning }) => meaning).join('');
  // A system that misreads text as Central European most often holds Central European text.
  const isAtHome = repairs.every(({ meaning }) => page.bytes[meaning.charCodeAt(0)] > 0);
  const implausibility = (4 * countMisfits(result)) / result.length + (isAtHome ? 0 : 0.5);
  const explained = sum(repairs, ({ start, end, isConjecture }) => (isConjecture ? 1 : end - start));
  return {
    repairs,
    merit:
      4 * explained +
      Math.max(
        -explained,
        sum(repairs, ({ evidence }) => evidence),
      ) -
      implausibility -
      page.handicap,
  };
}

/** The repairs that take off the outermost layer. */
function findRepairs(text: string): readonly Suspect[] {
  let best: Reading | null = null;
  for (const page of suspectedCodePages(text)) {
    const reading = readAs(text, page);
    if (reading !== null && (best === null || reading.merit > best.merit)) best = reading;
  }
  return best?.repairs ?? [];
}

function apply(text: string, repairs: readonly Suspect[]): string {
  let repaired = '';
  let copied = 0;
  for (const { start, end, meaning } of repairs) {
    repaired += text.slice(copied, start) + meaning;
    copied = end;
  }
  return repaired + text.slice(copied);
}

function fixPiece(piece: string): string {
  let text = piece;
  for (let layer = 0; layer < MOST_LAYERS && NON_ASCII.test(text); layer++) {
    const repairs = findRepairs(text);
    if (repairs.length === 0) break;
    text = apply(text, repairs);
  }
  // What controls remain are windows-1252's punctuation, read as Latin-1.
  return text.replaceAll(C1_CONTROL, (control) => decodeAs('windows-1252', Uint8Array.of(control.charCodeAt(0))));
}

/** The text with its mojibake repaired, and otherwise untouched. */
export function fixText(text: string): string {
  if (typeof text !== 'string')
    throw new TypeError(`fixText() takes a string, and got ${text === null ? 'null' : typeof text}.`);
  return NON_ASCII.test(text) ? text.replaceAll(PIECE, fixPiece) : text;
}

/** How many sequences the first layer of repair would replace. */
export function countMojibake(text: string): number {
  let count = 0;
  let budget = EXACT_COUNT_BUDGET;
  for (const [piece] of text.matchAll(PIECE)) {
    const weighed = budget > 0 ? piece : piece.slice(0, piece.length / ESTIMATE_SHARE + 16);
    if (suspectedCodePages(weighed).length === 0) continue;
    budget -= weighed.length;
    count += Math.round((sum(findRepairs(weighed), ({ sequences }) => sequences) * piece.length) / weighed.length);
  }
  return count;
}
