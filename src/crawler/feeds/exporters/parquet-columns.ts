import type { Batches } from './exporter.js';
import { checkColumnCount, fieldsOf, SOLE_FIELD, type Value } from './fields.js';
import type { Warnings } from './warnings.js';

/** Each holds all the values of those before it. */
const NUMBER_KINDS = ['int32', 'int64', 'double'] as const;

export type ColumnKind = (typeof NUMBER_KINDS)[number] | 'null' | 'boolean' | 'string' | 'nested' | 'mixed';

function kindOf(value: Value): ColumnKind {
  if (value === null) return 'null';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'object') return 'nested';
  if (value === (value | 0)) return 'int32';
  return Number.isSafeInteger(value) ? 'int64' : 'double';
}

function widen(first: ColumnKind, second: ColumnKind): ColumnKind {
  if (first === second || second === 'null') return first;
  if (first === 'null') return second;
  const ranks = [first, second].map((kind) => (NUMBER_KINDS as readonly ColumnKind[]).indexOf(kind));
  return ranks.includes(-1) ? 'mixed' : NUMBER_KINDS[Math.max(...ranks)];
}

export interface Size {
  rows: number;
  /** Of the items' JSON. */
  length: number;
}

/** The narrowest kind that holds every value of each field, in the order that the fields first appear. */
export async function surveyItems(batches: Batches): Promise<{ kinds: Map<string, ColumnKind>; size: Size }> {
  const size = { rows: 0, length: 0 };
  const kinds = new Map<string, ColumnKind>();
  for await (const batch of batches()) {
    for (const item of batch) {
      size.rows++;
      size.length += item.length;
      const fields = fieldsOf(item);
      for (const name of Object.keys(fields)) kinds.set(name, widen(kinds.get(name) ?? 'null', kindOf(fields[name])));
    }
    checkColumnCount(kinds.size, 'Parquet');
  }
  // Some readers refuse a file without a column.
  if (kinds.size === 0) kinds.set(SOLE_FIELD, 'null');
  return { kinds, size };
}

export function isJson(kind: ColumnKind): boolean {
  return kind === 'nested' || kind === 'mixed';
}

/** The value as the writer takes it for a column of this kind. */
export function stored(value: Value, kind: ColumnKind, field: string, warnings: Warnings): Value | bigint {
  if (value === null) return null;
  if (isJson(kind)) return JSON.stringify(value);
  if (typeof value === 'string') return warnings.wellFormed(value, field);
  return kind === 'int64' ? BigInt(value as number) : value;
}
