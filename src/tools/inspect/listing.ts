/** One screenful of a run's rows. It starts from a place and not from a count, so the last is as quick as the first. */
import type { Listing, RowPlace } from './views.js';
import { Slices, type ReadWatcher } from './watch.js';

export const ROWS_SHOWN = 100;

/** With neither, the first rows. */
export interface RowRange {
  readonly after?: RowPlace;
  readonly before?: RowPlace | 'end';
}

export interface RowSource<Row> {
  /** How many positions there are. */
  readonly length: number;
  /** How many rows there are, if that is known without counting. */
  readonly total?: number;
  /** The indexes of a position's rows, in order. */
  find(position: number): readonly number[];
  build(position: number, index: number): Row;
}

/** Reports the rows as soon as it has them, and then counts the others. */
export async function listRows<Row>(
  source: RowSource<Row>,
  range: RowRange,
  watch: ReadWatcher<Listing<Row>>,
): Promise<Listing<Row>> {
  const { length, total } = source;
  const step = range.before === undefined ? 1 : -1;
  const [given, edge] = range.before === 'end' ? [length, 0] : (range.before ?? range.after ?? [0, -1]);
  const start = Math.min(given, length);
  const slices = new Slices(watch);
  const rows: Listing<Row>['rows'][number][] = [];
  let [ahead, behind, read] = [0, 0, 0];
  const soFar = (): Listing<Row> => ({
    rows: step === 1 ? [...rows] : rows.toReversed(),
    offset: null,
    total: total ?? null,
    progress: read / (length + 1),
  });

  for (let position = start; position >= 0 && position <= length; position += step, read++) {
    const indexes = source.find(position);
    const wasFull = rows.length === ROWS_SHOWN;
    for (const index of step === 1 ? indexes : indexes.toReversed()) {
      if (position === start && (index - edge) * step <= 0) behind++;
      else if (++ahead <= ROWS_SHOWN) rows.push({ ...source.build(position, index), place: [position, index] });
    }
    if (rows.length === ROWS_SHOWN && total !== undefined) break;
    if (slices.isOver || (!wasFull && rows.length === ROWS_SHOWN)) await slices.pause(soFar());
  }
  for (let position = start - step; position >= 0 && position < length; position -= step, read++) {
    behind += source.find(position).length;
    if (slices.isOver) await slices.pause(soFar());
  }
  const all = total ?? ahead + behind;
  return { ...soFar(), offset: step === 1 ? behind : all - behind - rows.length, total: all, progress: 1 };
}

/** Finds a text in any case. */
export function compileSearch(text: string): RegExp {
  return new RegExp(text.replaceAll(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'iu');
}
