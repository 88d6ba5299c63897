import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type Libsql from 'libsql';
import { codeOf } from '../../../util/errors.js';
import { importOptional, requirePackages } from '../../../util/optional-package.js';
import type { Value } from '../exporters/fields.js';
import type { Warnings } from '../exporters/warnings.js';
import { sizeOf } from '../files.js';
import {
  type Connection,
  type Dialect,
  type FieldColumn,
  LOCK_WAIT_MS,
  quoteName,
  type SqlDatabase,
  STAGE,
  type StagedRow,
  type TableColumn,
} from './connection.js';
import type { ValueKind } from './kinds.js';

const PURPOSE = 'Writing to SQLite';
const DIALECT: Dialect = {
  name: 'SQLite',
  // A column declared as JSON would turn text that looks like a number into one.
  types: { boolean: 'BOOLEAN', integer: 'INTEGER', real: 'REAL', text: 'TEXT', json: 'TEXT' },
  maxColumns: 1999,
  maxNameBytes: 1000,
  reservedNames: [],
  ignoresCase: true,
};
/** SQLite has no comments on columns, but it keeps the text of a default. */
const OWN_DEFAULT = 'NULL /* weir */';
const POLL_MS = 50;

/** The driver binds a number as a float, and takes no boolean. */
function toBound(value: Value, { kind, field }: FieldColumn, warnings: Warnings): string | number | bigint | null {
  if (value === null) return null;
  if (typeof value === 'string') return warnings.wellFormed(value, field);
  if (typeof value === 'object' || kind === 'text') return JSON.stringify(value);
  return typeof value === 'boolean' || Number.isSafeInteger(value) ? BigInt(value) : value;
}

/** The old values of a column as JSON would spell them. A cast keeps only 15 digits. */
function spellAsText({ name, kind }: TableColumn): string {
  const value = quoteName(name);
  if (kind === 'boolean') return `CASE ${value} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE ${value} END`;
  const [short, long] = [15, 17].map((digits) => `printf('%!.${digits}g', ${value})`);
  const isWhole = `abs(${value}) < 1e16 AND ${value} = CAST(${value} AS INTEGER)`;
  return `CASE WHEN typeof(${value}) <> 'real' THEN ${value} WHEN ${isWhole} THEN CAST(${value} AS INTEGER)
    WHEN CAST(${short} AS REAL) = ${value} THEN ${short} ELSE ${long} END`;
}

class SqliteConnection implements Connection {
  constructor(private readonly database: Libsql.Database) {}

  async begin(): Promise<void> {
    // Foreign keys are off, as is SQLite's own default, so that replacing rows deletes none from another table.
    await this.execute('PRAGMA foreign_keys = OFF; PRAGMA temp_store = FILE; PRAGMA cache_size = -32000');
    await this.execute('BEGIN IMMEDIATE');
  }

  run(sql: string, ...values: readonly (string | number)[]): Promise<number> {
    return this.whenFree(() => this.database.prepare(sql).run(values).changes);
  }

  async read(sql: string, ...values: readonly string[]): Promise<unknown> {
    return (await this.select(sql, ...values)).at(0)?.[0];
  }

  async readColumns(table: string): Promise<TableColumn[] | undefined> {
    const rows = await this.select("SELECT name, type, dflt_value FROM pragma_table_xinfo($1, 'main')", table);
    if (rows.length === 0) return undefined;
    return (rows as string[][]).map(([name, type, fallback]) => ({
      name,
      type,
      kind: (Object.keys(DIALECT.types) as ValueKind[]).find((kind) => DIALECT.types[kind] === type.toUpperCase()),
      isOwn: fallback === OWN_DEFAULT,
    }));
  }

  async checkAccess(table: string): Promise<void> {
    const query = "SELECT type FROM sqlite_schema WHERE name = $1 COLLATE NOCASE AND type IN ('view', 'index')";
    const type = (await this.read(query, table)) as string | undefined;
    if (type !== undefined) throw new Error(`its ${type} ${quoteName(table)} has the name that the table needs`);
  }

  define({ name, type }: TableColumn): string {
    return `${quoteName(name)} ${type} DEFAULT (${OWN_DEFAULT})`;
  }

  /** `ALTER COLUMN` is libSQL's. It rewrites only the table's definition, so indexes, views and triggers stay. */
  async retype(table: string, from: TableColumn, to: TableColumn): Promise<void> {
    const [quoted, column] = [quoteName(table), quoteName(from.name)];
    const alter = (type: string): Promise<void> =>
      this.execute(`ALTER TABLE ${quoted} ALTER COLUMN ${column} TO ${this.define({ ...to, type })}`);
    if (to.kind === 'text') {
      // With no type in between, the old values are neither read nor written as anything else.
      await alter('');
      await this.run(`UPDATE ${quoted} SET ${column} = CAST(${spellAsText(from)} AS TEXT) WHERE ${column} IS NOT NULL`);
    }
    await alter(to.type);
  }

  async stage(
    columns: readonly FieldColumn[],
    batches: AsyncIterable<readonly StagedRow[]>,
    warnings: Warnings,
  ): Promise<void> {
    // The same types, so that keys compare as they will in the table. ANY means no type only in a strict table.
    const parts = columns.map(({ type }, index) => `c${index} ${/^(?:any)?$/i.test(type) ? '' : quoteName(type)}`);
    await this.execute(`CREATE TEMP TABLE ${STAGE} (n INTEGER PRIMARY KEY, ${parts.join(', ')})`);
    const insert = this.database.prepare(`INSERT INTO ${STAGE} VALUES (?${', ?'.repeat(columns.length)})`);
    for await (const rows of batches)
      for (const row of rows)
        insert.run(row.map((value, at) => (at === 0 ? value : toBound(value, columns[at - 1], warnings))));
  }

  async commit(): Promise<void> {
    await this.execute(`DROP TABLE IF EXISTS temp.${STAGE}`);
    await this.execute('COMMIT');
    // So that the file can be copied alone. If a reader is in the way, SQLite does this later.
    await this.execute('PRAGMA main.wal_checkpoint(TRUNCATE)');
  }

  close(): Promise<void> {
    // The driver holds the connection, and so its lock, until its statements have been collected.
    if (this.database.inTransaction) this.database.exec('ROLLBACK');
    this.database.close();
    return Promise.resolve();
  }

  execute(sql: string): Promise<void> {
    return this.whenFree(() => void this.database.exec(sql));
  }

  private select(sql: string, ...values: readonly string[]): Promise<unknown[][]> {
    return this.whenFree(() => this.database.prepare(sql).raw().all(values) as unknown[][]);
  }

  /** SQLite's own wait would block the event loop, and with it any other delivery that holds the lock. */
  private async whenFree<Outcome>(step: () => Outcome): Promise<Outcome> {
    for (let waitedMs = 0; ; waitedMs += POLL_MS) {
      try {
        return step();
      } catch (error) {
        if (codeOf(error)?.startsWith('SQLITE_BUSY') !== true || waitedMs >= LOCK_WAIT_MS) throw error;
      }
      await setTimeout(POLL_MS);
    }
  }
}

export function requireSqlite(): void {
  requirePackages(PURPOSE, 'libsql');
}

export class SqliteFile implements SqlDatabase {
  readonly dialect: Dialect = DIALECT;

  constructor(private readonly path: string) {
    requireSqlite();
  }

  async connectToCheck(): Promise<Connection | undefined> {
    mkdirSync(dirname(this.path), { recursive: true });
    // The journal goes beside the file.
    accessSync(dirname(this.path), constants.W_OK);
    if (existsSync(this.path)) accessSync(this.path, constants.R_OK | constants.W_OK);
    return sizeOf(this.path) === 0 ? undefined : this.connect();
  }

  async connect(): Promise<Connection> {
    const { default: Database } = await importOptional<{ default: typeof Libsql }>(PURPOSE, 'libsql');
    const isNew = sizeOf(this.path) === 0;
    const connection = new SqliteConnection(new Database(this.path));
    // With a write-ahead log, readers and a delivery don't hold each other up.
    if (isNew) await connection.execute('PRAGMA journal_mode = WAL');
    return connection;
  }
}
