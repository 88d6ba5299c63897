import type Pg from 'pg';
import { codeOf, messageOf } from '../../../util/errors.js';
import { importOptional, requirePackages } from '../../../util/optional-package.js';
import type { Value } from '../exporters/fields.js';
import type { Warnings } from '../exporters/warnings.js';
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
import { withoutViews } from './postgres-views.js';

const PURPOSE = 'Writing to PostgreSQL';
const DIALECT: Dialect = {
  name: 'PostgreSQL',
  types: { boolean: 'boolean', integer: 'bigint', real: 'double precision', text: 'text', json: 'jsonb' },
  maxColumns: 1599,
  maxNameBytes: 63,
  reservedNames: ['tableoid', 'xmin', 'cmin', 'xmax', 'cmax', 'ctid'],
  ignoresCase: false,
};
const OWN_COMMENT = 'Written by weir';
/** "weir" in ASCII. */
const ADVISORY_LOCK = 0x77_65_69_72;
const CONNECT_TIMEOUT_MS = 15_000;
const INVALID_PASSWORD = '28P01';
/** NUL and half of a surrogate pair, as JSON spells them. An escaped backslash is matched to be passed over. */
const UNSTORABLE = /\\(?:\\|u0000|ud[89a-f]..)/g;

const COLUMNS = `
  SELECT attname, format_type(atttypid, atttypmod), col_description(attrelid, attnum)
  FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;
const CASCADES = `
  SELECT conrelid::regclass::text FROM pg_constraint
  WHERE confrelid = to_regclass($1) AND conrelid <> confrelid AND confdeltype IN ('c', 'n', 'd')`;

/** The value as JSON, from which the server reads the column's type. */
function spellCell(value: Value, { kind, field }: FieldColumn, warnings: Warnings): string {
  const json = JSON.stringify(kind === 'text' && typeof value === 'object' ? JSON.stringify(value) : value);
  if (!json.includes('\\u')) return json;
  return json.replace(UNSTORABLE, (escape) => {
    if (escape === '\\\\') return escape;
    warnings.onField(escape === '\\u0000' ? 'nul' : 'surrogate', field);
    return '\ufffd';
  });
}

class PostgresConnection implements Connection {
  constructor(private readonly client: Pg.Client) {}

  async begin(): Promise<void> {
    // The lock also waits out a killed delivery whose commit the server is still making.
    await this.run(`BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = ${LOCK_WAIT_MS};
      SET LOCAL work_mem = '64MB'; SELECT pg_advisory_xact_lock(${ADVISORY_LOCK})`);
  }

  async run(sql: string, ...values: readonly (string | number)[]): Promise<number> {
    return (await this.query(sql, values)).rowCount ?? 0;
  }

  async read(sql: string, ...values: readonly string[]): Promise<unknown> {
    return (await this.query(sql, values)).rows.at(0)?.[0];
  }

  async readColumns(table: string): Promise<TableColumn[] | undefined> {
    if ((await this.read('SELECT to_regclass($1)', quoteName(table))) === null) return undefined;
    const { rows } = await this.query(COLUMNS, [quoteName(table)]);
    return (rows as string[][]).map(([name, type, comment]) => ({
      name,
      type,
      kind: (Object.keys(DIALECT.types) as ValueKind[]).find((kind) => DIALECT.types[kind] === type),
      isOwn: comment === OWN_COMMENT,
    }));
  }

  async checkAccess(table: string, mode: 'append' | 'replace'): Promise<void> {
    const name = quoteName(table);
    // This fails on a standby, in a read-only database, and for a user who may have no temporary table.
    await this.run(`BEGIN; CREATE TEMP TABLE ${STAGE} (n bigint); ROLLBACK`);
    const kind = await this.read('SELECT relkind FROM pg_class WHERE oid = to_regclass($1)', name);
    if (kind === undefined) {
      if ((await this.read("SELECT has_schema_privilege(current_schema(), 'CREATE')")) === true) return;
      throw new Error(`there is no table ${name}, and the user has no schema in which to create it`);
    }
    if (kind !== 'r' && kind !== 'p') throw new Error(`${name} is not a table`);
    for (const privilege of ['SELECT', 'INSERT', mode === 'append' ? 'UPDATE' : 'DELETE'])
      if ((await this.read('SELECT has_table_privilege($1, $2)', name, privilege)) !== true)
        throw new Error(`the user lacks the ${privilege} privilege on the table ${name}`);
    const child = mode === 'replace' ? ((await this.read(CASCADES, name)) as string | undefined) : undefined;
    if (child !== undefined)
      throw new Error(`replacing the rows of ${name} would change the table ${child}, by its foreign key. Use -o`);
  }

  define({ name, type }: TableColumn): string {
    return `${quoteName(name)} ${type}`;
  }

  async markOwn(table: string, { name }: TableColumn): Promise<void> {
    await this.run(`COMMENT ON COLUMN ${quoteName(table)}.${quoteName(name)} IS '${OWN_COMMENT}'`);
  }

  async retype(table: string, { name }: TableColumn, { type }: TableColumn): Promise<void> {
    const column = quoteName(name);
    const change = `ALTER TABLE ${quoteName(table)} ALTER ${column} TYPE ${type} USING ${column}::text::${type}`;
    await this.run('SAVEPOINT retype');
    try {
      await withoutViews((sql, values = []) => this.query(sql, values), quoteName(table), name, change);
    } catch (error) {
      await this.run('ROLLBACK TO retype');
      throw error;
    }
  }

  async stage(
    columns: readonly FieldColumn[],
    batches: AsyncIterable<readonly StagedRow[]>,
    warnings: Warnings,
  ): Promise<void> {
    const parts = columns.map(({ type }, index) => `c${index} ${type}`);
    await this.run(`CREATE TEMP TABLE ${STAGE} (n bigint, ${parts.join(', ')}) ON COMMIT DROP`);
    const insert = `INSERT INTO ${STAGE} SELECT * FROM json_populate_recordset(NULL::${STAGE}, $1)`;
    let sent: Promise<unknown> | undefined;
    for await (const rows of batches) {
      const records = rows.map((row) => {
        let record = `{"n":${row[0]}`;
        for (let at = 1; at < row.length; at++)
          if (row[at] !== null) record += `,"c${at - 1}":${spellCell(row[at], columns[at - 1], warnings)}`;
        return `${record}}`;
      });
      // The server reads one batch while the next is made. Its error is thrown by the next `await`.
      await sent;
      sent = this.run(insert, `[${records.join(',')}]`);
      sent.catch(() => {});
    }
    await sent;
    // Without statistics, the planner may join the two tables in quadratic time.
    await this.run(`ANALYZE ${STAGE}`);
  }

  async commit(): Promise<void> {
    await this.run('COMMIT');
  }

  close(): Promise<void> {
    return this.client.end();
  }

  private async query(text: string, values: readonly unknown[]): Promise<Pg.QueryArrayResult<unknown[]>> {
    try {
      return await this.client.query({ text, values: [...values], rowMode: 'array' });
    } catch (error) {
      const { detail } = error as Pg.DatabaseError;
      if (detail === undefined) throw error;
      throw new Error(`${messageOf(error)}. ${detail.slice(0, 300).replace(/\.$/, '')}`, { cause: error });
    }
  }
}

export class PostgresServer implements SqlDatabase {
  readonly dialect: Dialect = DIALECT;
  /** Private in earnest, so that no printed object shows the password. */
  readonly #url: string;

  constructor(url: string) {
    requirePackages(PURPOSE, 'pg');
    this.#url = url;
  }

  connectToCheck(): Promise<Connection> {
    return this.connect();
  }

  async connect(): Promise<Connection> {
    const { default: pg } = await importOptional<{ default: typeof Pg }>(PURPOSE, 'pg');
    const client = new pg.Client({
      connectionString: this.#url,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
      fallback_application_name: 'weir',
    });
    // A lost connection also fails the query that is running, or the next one.
    client.on('error', () => {});
    try {
      await client.connect();
    } catch (error) {
      await client.end();
      if (!client.password && (codeOf(error) === INVALID_PASSWORD || /password/.test(messageOf(error))))
        throw new Error('the server wants a password. weir stores none, so give it in PGPASSWORD', { cause: error });
      throw error;
    }
    return new PostgresConnection(client);
  }
}
