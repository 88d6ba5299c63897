const LONGEST_COMPARED = 100;
const SHORTEST_PART = 4;

export function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (let i = 0; i < from.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < to.length; j++)
      next.push(Math.min(row[j + 1] + 1, next[j] + 1, row[j] + (from[i] === to[j] ? 0 : 1)));
    row = next;
  }
  return row[to.length];
}

function sortLetters(text: string): string {
  return Array.from(text).sort().join('');
}

/** The lower, the more alike. It is infinite unless one name could be a slip for the other, or is most of it. */
function distanceBetween(typed: string, candidate: string): number {
  const [a, b] = [typed, candidate].map((name) => name.toLowerCase().replaceAll(/[-_]/g, ''));
  const [shorter, longer] = a.length < b.length ? [a, b] : [b, a];
  const edits = editDistance(a, b);
  if (edits === 2 && sortLetters(a) === sortLetters(b)) return 1;
  const isSlip = edits <= Math.max(Math.floor(longer.length / 4), Number(longer.length > 2));
  const isPart = shorter.length >= Math.max(SHORTEST_PART, longer.length / 2) && longer.includes(shorter);
  return isSlip || isPart ? edits : Infinity;
}

/** The candidate most like `name`, if any is near enough to have been meant. */
export function nearest(name: string, candidates: readonly string[]): string | undefined {
  return candidates
    .map((candidate) => ({ candidate, distance: distanceBetween(name.slice(0, LONGEST_COMPARED), candidate) }))
    .filter(({ distance }) => distance < Infinity)
    .sort((a, b) => a.distance - b.distance)
    .at(0)?.candidate;
}

/** A sentence to append to an error, with its space, or nothing if no name is near. */
export function didYouMean(name: string, candidates: readonly string[]): string {
  const meant = nearest(name, candidates);
  return meant === undefined ? '' : ` Did you mean "${meant}"?`;
}
