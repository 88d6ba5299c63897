/**
 * An outcome on its way between threads. Each field of each object in a message costs its name, a look-up and a store,
 * so a page's links would cost more than the page. Most differ only in their URLs, and travel as those.
 */
import type { Outcome, Visit } from '../model/queued-request.js';
import { differOnlyInUrl } from '../executor/serialize.js';

/** A visit, and the URLs of those after it that are like it. */
type Fold = [first: Visit, ...urls: string[]];

/** `rest` is left out for a page that went as most do. */
export type FoldedOutcome = readonly [items: Outcome['items'], folds: Fold[], rest?: Omit<Outcome, 'items' | 'visits'>];

function isEmpty(value: unknown): boolean {
  return value === undefined || value === 0 || (Array.isArray(value) && value.length === 0);
}

export function folded(outcome: Outcome): FoldedOutcome {
  const folds: Fold[] = [];
  for (const visit of outcome.visits) {
    const fold = folds.at(-1);
    if (fold !== undefined && differOnlyInUrl(fold[0], visit)) fold.push(visit.url);
    else folds.push([visit]);
  }
  let isUsual = outcome.isPage === true;
  for (const name in outcome)
    isUsual &&= name === 'items' || name === 'visits' || name === 'isPage' || isEmpty(outcome[name as keyof Outcome]);
  if (isUsual) return [outcome.items, folds];
  const { items, visits: _, ...rest } = outcome;
  return [items, folds, rest];
}

export function unfolded([items, folds, rest]: FoldedOutcome): Outcome {
  const visits: Visit[] = [];
  for (const fold of folds) {
    const [first] = fold;
    visits.push(first);
    for (let index = 1; index < fold.length; index++) visits.push({ ...first, url: fold[index] as string });
  }
  return rest === undefined ? { items, visits, isPage: true } : { items, visits, ...rest };
}
