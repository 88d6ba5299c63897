/** What differs between SQLite and PostgreSQL. The statements that they share are in `table.ts`. */
import type { Value } from '../exporters/fields.js';
import type { Warnings } from '../exporters/warnings.js';
import type { ValueKind } from './kinds.js';

export interface TableColumn {
  readonly name: string;
  /** As SQL. */
  readonly type: string;
  /** What the type holds, if it is one that weir gives to columns. */
  readonly kind: ValueKind | undefined;
  /** weir made the column, so weir may change its type, and empties it for an item that lacks the field. */
  readonly isOwn: boolean;
}

/** A column that a field's values go to. */
export interface FieldColumn extends TableColumn {
  readonly field: string;
}

export interface Dialect {
  readonly name: string;
  readonly types: Readonly<Record<ValueKind, string>>;
  /** One less than the database's own limit, since the staging table numbers its rows. */
  readonly maxColumns: number;
  readonly maxNameBytes: number;
  readonly reservedNames: readonly string[];
  readonly ignoresCase: boolean;
}

/** The item's number in the run, and then a value for each column. */
export type StagedRow = readonly [number, ...Value[]];

export interface Connection {
  /** Starts a transaction, once no other delivery to this database is under way. */
  begin(): Promise<void>;
  /** Gives the number of rows changed. Values are `$1`, `$2` and so on, in order. */
  run(sql: string, ...values: readonly (string | number)[]): Promise<number>;
  /** The first value of the first row. */
  read(sql: string, ...values: readonly string[]): Promise<unknown>;
  /** `undefined` if there is no such table. */
  readColumns(table: string): Promise<TableColumn[] | undefined>;
  /** Throws unless the table can be made, or if it exists, written to. */
  checkAccess(table: string, mode: 'append' | 'replace'): Promise<void>;
  /** A new column, as it stands in `CREATE TABLE` or `ADD COLUMN`. */
  define(column: TableColumn): string;
  /** Comes after a column is made, so that `readColumns` knows it for weir's own. */
  markOwn?(table: string, column: TableColumn): Promise<void>;
  /** Keeps the values, which the new type must be able to hold. If it throws, the column is as it was. */
  retype(table: string, from: TableColumn, to: TableColumn): Promise<void>;
  /** Fills the table `STAGE`, whose columns are `n`, and then `c0`, `c1` and so on. */
  stage(columns: readonly FieldColumn[], rows: AsyncIterable<readonly StagedRow[]>, warnings: Warnings): Promise<void>;
  commit(): Promise<void>;
  /** Rolls back what was not committed. */
  close(): Promise<void>;
}

export interface SqlDatabase {
  readonly dialect: Dialect;
  /** Gives `undefined` if the database doesn't exist yet, and a delivery would make it. */
  connectToCheck(): Promise<Connection | undefined>;
  connect(): Promise<Connection>;
}

export const STAGE = '"weir stage"';

/** How long a delivery waits for a lock that another program holds. */
export const LOCK_WAIT_MS = 120_000;

/** The only way by which a name enters SQL. */
export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
