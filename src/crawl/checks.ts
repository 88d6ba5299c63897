import { fieldOf, isFilled } from '../model/fields.js';
import type { ItemLog } from '../output/item-log.js';
import type { Checks } from '../spider/items.js';
import type { Summary } from './summary.js';

function figure(amount: number): string {
  return amount.toLocaleString('en');
}

/** The summary counts only the first fields at the top level. Any other is counted from the items. */
function filledCount({ fields }: Summary, log: ItemLog, field: string): number {
  const counted = field.includes('.') ? undefined : fields.find(({ name }) => name === field);
  if (counted !== undefined) return counted.filled;
  let filled = 0;
  for (const { items } of log.itemsAfter(-1))
    filled += items.filter((item) => isFilled(fieldOf(JSON.parse(item), field))).length;
  return filled;
}

/** A sentence for each check that a run fails. A run whose every item is invalid fails one undeclared. */
export function failedChecksOf(checks: Checks | undefined, summary: Summary, log: ItemLog): string[] {
  const { minItems = 0, minFill = {}, maxInvalid } = checks ?? {};
  const { items, invalid, duplicates } = summary;
  const failed: string[] = [];
  if (items < minItems) failed.push(`minItems is ${figure(minItems)}, and the run got ${figure(items)}.`);
  for (const [field, least] of Object.entries(minFill)) {
    const filled = filledCount(summary, log, field);
    if (filled / Math.max(items, 1) < least)
      failed.push(`minFill of "${field}" is ${least}, and ${figure(filled)} of ${figure(items)} items have it.`);
  }
  const validated = items + duplicates + invalid;
  if (maxInvalid === undefined) {
    if (invalid > 0 && items === 0) failed.push('The schema refused every item.');
  } else if (invalid / validated > maxInvalid) {
    failed.push(`maxInvalid is ${maxInvalid}, and ${figure(invalid)} of ${figure(validated)} items are invalid.`);
  }
  return failed;
}
