/** Cuts items into row groups. The writer keeps a record of each column of each group until the file ends. */
import { formatCount } from '../../../util/printable.js';
import type { Batches } from './exporter.js';
import { fieldsOf, tooManyColumns, type Value } from './fields.js';
import type { Size } from './parquet-columns.js';

const MEGABYTE = 1024 * 1024;
const MAX_ROWS = 100_000;
/** The writer visits the empty ones too, and nothing else runs meanwhile. */
const MAX_CELLS = 50_000_000;
/** Each takes some 2 KB of memory. */
const MAX_COLUMN_CHUNKS = 100_000;

/** Holds only the values that are there, so a field that few items have costs little. */
export class RowGroup {
  rows: number = 0;
  /** Of its items' JSON. */
  length: number = 0;
  private readonly columns: Map<string, { readonly rows: number[]; readonly values: Value[] }> = new Map();

  add(item: string): void {
    const fields = fieldsOf(item);
    for (const name of Object.keys(fields)) {
      let column = this.columns.get(name);
      if (column === undefined) this.columns.set(name, (column = { rows: [], values: [] }));
      column.rows.push(this.rows);
      column.values.push(fields[name]);
    }
    this.rows++;
    this.length += item.length;
  }

  /** A value for each row. */
  column(name: string, convert: (value: Value) => unknown): unknown[] {
    // oxlint-disable-next-line unicorn/no-new-array -- Array.from() is many times slower.
    const cells = new Array<unknown>(this.rows).fill(null);
    const column = this.columns.get(name);
    column?.values.forEach((value, index) => (cells[column.rows[index]] = convert(value)));
    return cells;
  }
}

/** A wide table gets longer groups, so that it has fewer. */
export async function* readGroups(batches: Batches, width: number, size: Size): AsyncGenerator<RowGroup> {
  const maxLength = Math.min(Math.max(width / 64, 4), 32) * MEGABYTE;
  const maxRows = Math.min(MAX_ROWS, Math.floor(MAX_CELLS / width));
  const groups = Math.ceil(Math.max(size.length / maxLength, size.rows / maxRows));
  if (groups * width > MAX_COLUMN_CHUNKS) {
    const [needed, limit] = [groups * width, MAX_COLUMN_CHUNKS].map(formatCount);
    throw tooManyColumns(`the items need ${needed} column chunks, and the limit for Parquet is ${limit}`);
  }
  let group = new RowGroup();
  for await (const batch of batches()) {
    for (const item of batch) {
      group.add(item);
      if (group.length < maxLength && group.rows < maxRows) continue;
      yield group;
      group = new RowGroup();
    }
  }
  if (group.rows > 0) yield group;
}
