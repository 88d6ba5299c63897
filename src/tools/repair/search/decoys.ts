/** Tells a selector for the right value from one for a value that only looks like it. */
import { nodeOfRef } from '../../../document/tree/node-ref.js';
import { ROOT } from '../../../document/tree/records.js';
import { squeeze } from '../selectors/page-text.js';
import { type TriedSelector, CandidateSearch, type PlaceReading, type ScoredCandidate } from './candidates.js';
import { mean, onlyNodes } from './evidence.js';
import { makeExactKeys, makeLooseKeys, readNumber } from './keys.js';

/** On how many pages each does better than the other. */
export function countWins(a: ScoredCandidate, b: ScoredCandidate): [number, number] {
  return [a.hits.filter((hit, at) => hit > b.hits[at]).length, a.hits.filter((hit, at) => hit < b.hits[at]).length];
}

export function isDecisive([wins, losses]: [number, number]): boolean {
  return losses === 0 ? wins > 0 : wins >= 2 * losses + 2;
}

/** Whether the candidate's values were on the old pages too, as something else: a list price, say. */
export function isOtherField(search: CandidateSearch, candidate: ScoredCandidate): boolean {
  const misses = [...candidate.hits.keys()].filter((at) => candidate.hits[at] < 0.5 && candidate.keys[at].length > 0);
  if (misses.length === 0) return false;
  const back = new CandidateSearch(
    search.reader,
    search.expectations.map(({ known }, at) => ({ known: candidate.readings[at], place: known.place })),
  );
  return back.find(misses).some((other) => {
    const scored = back.score(other, makeLooseKeys);
    const [wins, losses] = countWins(scored, candidate);
    // Among a few values, such as "In stock", some other element always agrees a little better.
    return (
      wins >= misses.length / 2 && isDecisive([wins, losses]) && scored.agreement >= (scored.chance < 0.2 ? 0.5 : 0.95)
    );
  });
}

/** Whether a selector finds the old values of other pages, as a link to the next product does. */
export function isOtherRecord(search: CandidateSearch, { readings, hits }: ScoredCandidate): boolean {
  const known = new Set(search.readKnownKeys(makeExactKeys).flat());
  const others = readings.filter(({ values }, at) => hits[at] === 0 && values.length > 0);
  return (
    known.size > 0.8 * search.filled.length &&
    mean(others.map(({ values }) => Number(known.has(squeeze(values[0]))))) > 0.4
  );
}

/** A list price is never under the price. */
export function isAbove({ readings }: ScoredCandidate, other: ScoredCandidate): boolean {
  const differences = readings.map(
    ({ values: [value = ''] }, at) =>
      (readNumber(value) ?? NaN) - (readNumber(other.readings[at].values[0] ?? '') ?? NaN),
  );
  return differences.every((difference) => difference >= 0);
}

/** Whether the first results of two selectors are one node, or one lies in the other. */
export function areNested(a: TriedSelector, b: TriedSelector): boolean {
  return a.readings.some(({ place: { page }, results }, at) => {
    const [outer, inner] = [...onlyNodes(results).slice(0, 1), ...onlyNodes(b.readings[at].results).slice(0, 1)]
      .map(nodeOfRef)
      .sort((x, y) => x - y);
    return inner < page.tree.end(outer ?? ROOT);
  });
}

/** Whether two selectors mostly find the same nodes, or one finds part of what the other does. */
export function isSameField(a: TriedSelector, b: TriedSelector): boolean {
  const overlaps = (one: PlaceReading, other: PlaceReading): boolean =>
    one.results.some((result) => other.results.includes(result));
  const both = [...a.readings.keys()].filter(
    (at) => a.readings[at].results.length > 0 && b.readings[at].results.length > 0,
  );
  return mean(both.map((at) => Number(overlaps(a.readings[at], b.readings[at])))) > 0.6;
}
