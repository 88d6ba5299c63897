/** The diff of two runs, with examples that lead to their pages. */
import type { ItemChange } from '../../crawler/replay/diff/changes.js';
import { diffRuns } from '../../crawler/replay/diff/diff.js';
import type { Store } from '../../crawler/storage/store.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { maskSecrets } from '../../util/masking.js';
import { shorten, toCell } from './cells.js';
import type { ChangeRow, ChangesView, RowPlace } from './views.js';

/** Of each kind and of each field. */
const MOST_ROWS = 100;
const MOST_GROUPS = 200;
const LONGEST_VALUE = 300;

export async function readChanges(
  store: Store,
  before: RunRecord,
  after: RunRecord,
  signal: AbortSignal,
): Promise<ChangesView> {
  const groups = new Map<string, ChangeRow[]>();
  const keep = (group: string, build: () => ChangeRow): void => {
    if (!groups.has(group) && (groups.size < MOST_GROUPS || !group.includes(' '))) groups.set(group, []);
    const rows = groups.get(group);
    if (rows !== undefined && rows.length < MOST_ROWS) rows.push(build());
  };
  const onChange = (change: ItemChange, [position, index]: RowPlace): void => {
    const { kind } = change;
    const isEarlier = kind === 'gone' || kind === 'unfetched';
    const row = (field: string | null, was: unknown, is: unknown): ChangeRow => ({
      kind,
      run: isEarlier ? before.id : after.id,
      position,
      index,
      label: shorten(change.key ?? change.url, LONGEST_VALUE),
      field,
      before: kind === 'added' ? null : toCell(was, LONGEST_VALUE),
      after: isEarlier ? null : toCell(is, LONGEST_VALUE),
      note: change.kind === 'unfetched' ? shorten(change.reason, LONGEST_VALUE) : '',
    });
    if (change.kind !== 'changed') keep(kind, () => row(null, change.item, change.item));
    else
      for (const field of change.fields) keep(`field ${field.name}`, () => row(field.name, field.before, field.after));
  };
  const diff = await diffRuns(store, before, after, { signal, onChange });
  const { added, gone, changed, unchanged, unfetched, codeChanged } = diff;
  return {
    added,
    gone,
    changed,
    unchanged,
    unfetched,
    codeChanged,
    key: diff.key === null ? null : [diff.key.field].flat().join(', '),
    fields: diff.fields.map((field) => ({
      name: maskSecrets(field.name),
      fillBefore: field.filledBefore / Math.max(diff.before.items, 1),
      fillAfter: field.filledAfter / Math.max(diff.after.items, 1),
      changed: field.changed,
      nowEmpty: field.nowEmpty,
      newlyFilled: field.newlyFilled,
    })),
    rows: [...groups.values()].flat(),
  };
}
