/** Decides from a trial's fields whether a fix is proven. */
import { compareShapes } from '../search/shapes.js';
import type { CallbackTally, FieldTally, TrialComparison } from './comparison.js';
import type { RepairCase } from './plan.js';

/** Of the agreement that a fix had as a selector, how much its fields must keep. A field may join two queries. */
const KEPT_AGREEMENT = 0.6;

function measureFill(callback: CallbackTally, name: string): number {
  const isOfPage = name.startsWith('links to ') || name.startsWith('data for ');
  return (
    (callback.fields.get(name)?.filled ?? 0) / Math.max(isOfPage ? Math.min(callback.pages, 100) : callback.items, 1)
  );
}

/** Whether a field that the old pages filled is now nearly always empty. */
export function isEmptied(old: CallbackTally, now: CallbackTally, name: string): boolean {
  return now.pages > 0 && measureFill(old, name) >= 0.5 && measureFill(now, name) < 0.1 * measureFill(old, name);
}

/** Whether a field that the old pages always filled is now often empty. */
export function hasGaps(old: CallbackTally, now: CallbackTally, name: string): boolean {
  const { nowEmpty, compared } = now.field(name);
  return measureFill(old, name) >= 0.95 && nowEmpty >= Math.max(2, compared / 4);
}

function measureAgreement({ similarity, compared, newlyFilled }: FieldTally): number {
  return similarity / Math.max(compared - newlyFilled, 1);
}

function readValues({ values }: FieldTally): string[] {
  return values.map((json) =>
    json.startsWith('"') ? (JSON.parse(json) as string) : `#${json.replace(/true|false/, 'flag')}`,
  );
}

function faultField({ fix }: RepairCase, name: string, old: CallbackTally, now: CallbackTally): string | undefined {
  const [was, is] = [old.fields.get(name), now.fields.get(name)];
  if (fix === undefined || was === undefined) return undefined;
  if (is === undefined || is.filled === 0) return `"${name}" is still empty`;
  const wereEmpty =
    (name.includes('()') ? Math.min(now.pairedPages, old.pages) : now.pairedItems) - is.compared + is.newlyFilled;
  if (is.newlyFilled > Math.max(wereEmpty / 2, 1))
    return `"${name}" is filled in ${is.newlyFilled} places where it was empty`;
  const isComparable = fix.weakerBasis === undefined && is.compared > is.newlyFilled;
  if (isComparable) {
    const { before, after } = is.differences[0] ?? { before: [], after: [] };
    const example = `it gives ${after[0] ?? 'nothing'} where the baseline has ${before[0] ?? 'nothing'}`;
    return measureAgreement(is) < KEPT_AGREEMENT * fix.agreement
      ? `"${name}" disagrees with the baseline: ${example}`
      : undefined;
  }
  if (measureFill(now, name) < measureFill(old, name) / 2) return `"${name}" is mostly empty`;
  return name.startsWith('links to ') || compareShapes(readValues(was), readValues(is)) >= 0.7
    ? undefined
    : `"${name}" has values of another shape, such as ${is.values[0]}`;
}

/** Says what speaks against a fix, if anything does. `fields` are those that no query which stays broken feeds. */
export function findFault(
  each: RepairCase,
  fields: readonly string[],
  old: TrialComparison,
  trial: TrialComparison,
): string | undefined {
  const [was, is] = [old.of(each.query.callback), trial.of(each.query.callback)];
  if (is.lastQueries.length > is.pages / 2) return `${each.query.callback}() throws: ${is.error}`;
  const ratio = is.items / Math.max(is.pages, 1) / (was.items / Math.max(was.pages, 1));
  if (was.items > 0 && ratio < 0.3 && fields.every((name) => !name.includes('()')))
    return `${each.query.callback}() gives few items or none`;
  const faults = fields.flatMap((name) => faultField(each, name, was, is) ?? []);
  // A query may feed many fields, as that of a table's rows does, and the site may have dropped some.
  return faults.length > (fields.length > 2 ? fields.length / 2 : 0) ? faults[0] : undefined;
}

/** The fields that agreed with the baseline before the edits, and don't after. */
export function listRegressions(unedited: TrialComparison, edited: TrialComparison): string[] {
  return [...unedited.callbacks].flatMap(([callback, { fields }]) =>
    [...fields].flatMap(([name, before]) => {
      const lost = before.similarity - (edited.of(callback).fields.get(name)?.similarity ?? 0);
      return lost > Math.max(1, before.similarity / 10) || (lost > 0.5 && lost >= before.similarity / 2) ? name : [];
    }),
  );
}

/** Whether a trial gives a query's fields as they were, so that the spider does without it. */
export function areFieldsSound(
  { query, fields }: RepairCase,
  trial: TrialComparison,
  isByStoredItems: boolean,
): boolean {
  const { errors, fields: tallies } = trial.of(query.callback);
  const isSound = (tally: FieldTally | undefined): boolean =>
    tally !== undefined &&
    tally.nowEmpty <= tally.compared / 20 &&
    new Set(tally.values).size > Math.min(tally.values.length - 1, 2) &&
    (isByStoredItems ? tally.agreeWithStored : tally.agree) > 0.6 * tally.compared;
  return errors === 0 && fields.length > 0 && fields.every((name) => isSound(tallies.get(name)));
}
