import type { ItemChange, Whereabouts } from '../../crawler/replay/diff/changes.js';
import type { FieldDiff, PageCounts, RunDiff } from '../../crawler/replay/diff/diff.js';
import * as words from '../../tools/report/wording.js';
import { count, visible } from '../../util/printable.js';

const SAMPLES_SHOWN = 3;
const VALUE_LENGTH = 60;
const ITEM_LENGTH = 120;
/** A longer name sticks out, and leaves the others close to their counts. */
const NAME_WIDTH = 24;

function valuesOf({ before, after }: { readonly before?: unknown; readonly after?: unknown }): string {
  return words.excerpts(before, after, VALUE_LENGTH).join(' -> ');
}

function whereOf(where: Whereabouts, tellsPages: boolean): string {
  return tellsPages || 'reason' in where ? `${where.url} (${words.pageLabelOf(where)})` : where.url;
}

/** Every kind of change that the field has is among them. */
function shownSamples({ samples }: FieldDiff): FieldDiff['samples'] {
  const kinds = [...new Set(samples.map(({ kind }) => kind))];
  const each = Math.ceil(SAMPLES_SHOWN / kinds.length);
  return kinds.flatMap((kind) => samples.filter((sample) => sample.kind === kind).slice(0, each));
}

/** `tellsPages` adds to each change whether its page's bytes differed. */
export function diffLines(diff: RunDiff, tellsPages: boolean): string[] {
  const runs = `${words.nameOf(diff.before)} to ${words.nameOf(diff.after)}`;
  const remarks = words.remarksOn(diff);
  if (!diff.hasChanges && diff.unfetched === 0)
    return [`No changes from ${runs}: ${count(diff.unchanged, 'item')}, all the same.`, ...remarks];
  const pages = (counts: PageCounts): string => (tellsPages ? ` (${words.pagesOf(counts)})` : '');
  const fields = diff.fields.filter(words.hasChanged);
  const width = Math.min(Math.max(...fields.map(({ name }) => name.length)), NAME_WIDTH);
  const fieldLines = (field: FieldDiff): string[] => [
    `  ${visible(field.name).padEnd(width)}  ${words.changesOf(field)}${pages(field.pages)}`,
    ...shownSamples(field).map((sample) => `    ${valuesOf(sample)}  ${whereOf(sample, tellsPages)}`),
  ];
  const itemLines = (kind: keyof typeof words.ITEM_LABELS): string[] => [
    `  ${count(diff[kind], 'item')} ${words.ITEM_LABELS[kind]}${kind === 'unfetched' ? '' : pages(diff.pages[kind])}`,
    ...diff.samples[kind]
      .slice(0, SAMPLES_SHOWN)
      .map((sample) => `    ${words.excerpt(sample.item, ITEM_LENGTH)}  ${whereOf(sample, tellsPages)}`),
  ];
  return [
    `Changes from ${runs}: ${words.totalsOf(diff)}.`,
    ...fields.flatMap(fieldLines),
    ...words.ITEM_KINDS.filter((kind) => diff[kind] > 0).flatMap(itemLines),
    ...remarks,
  ];
}

export function changeLines(change: ItemChange): string[] {
  const key = change.key === null ? '' : `${words.excerpt(change.key, VALUE_LENGTH)}  `;
  const details =
    change.kind === 'changed'
      ? change.fields.map((field) => `${visible(field.name)}: ${valuesOf(field)}`)
      : [words.excerpt(change.item, ITEM_LENGTH)];
  return [`${change.kind}  ${key}${whereOf(change, true)}`, ...details.map((line) => `  ${line}`)];
}
