/** Brings a table's columns into line with a run's fields. */
import { messageOf } from '../../../util/errors.js';
import type { Warnings } from '../exporters/warnings.js';
import { type Connection, type Dialect, type FieldColumn, quoteName, type TableColumn } from './connection.js';
import { checkWidth, type ItemSurvey, type ValueKind, widenKind } from './kinds.js';
import { nameColumns } from './names.js';

export class TableSchema {
  private readonly existing: ReadonlyMap<string, TableColumn>;

  constructor(
    private readonly connection: Connection,
    private readonly dialect: Dialect,
    private readonly table: string,
    /** Absent if the table is yet to be made. */
    private readonly old: readonly TableColumn[] | undefined,
  ) {
    this.existing = new Map(old?.map((column) => [column.name, column]));
  }

  /** Gives the column of each field, and changes the types that must change. */
  async fitTo({ kinds, mixed }: ItemSurvey, warnings: Warnings): Promise<FieldColumn[]> {
    const names = nameColumns([...kinds.keys()], this.old ?? [], this.dialect);
    checkWidth(new Set([...this.existing.keys(), ...names.values()]).size, this.dialect);
    const columns: FieldColumn[] = [];
    for (const [field, kind] of kinds) {
      const name = names.get(field) as string;
      const old = this.existing.get(name);
      const column = old === undefined ? this.describe(name, kind ?? 'text') : await this.fit(old, kind);
      if (old === undefined && name !== field)
        warnings.onFile(`the field ${JSON.stringify(field.slice(0, 80))} has the column ${JSON.stringify(name)}`);
      if (old !== undefined && old.type !== column.type)
        warnings.onFile(`the column ${JSON.stringify(name)} changed from ${old.type} to ${column.type}`);
      if (column.kind === 'text' && (mixed.has(field) || !['text', 'json', undefined].includes(kind)))
        warnings.onField('asText', field);
      columns.push({ ...column, field });
    }
    return columns;
  }

  /** Apart from `fitTo`, so that it can wait until the rows are staged: a new column locks readers out. */
  async addColumns(columns: readonly FieldColumn[], key: readonly FieldColumn[]): Promise<void> {
    const { connection, table } = this;
    if (this.old === undefined) {
      const unique = key.length === 0 ? [] : [`UNIQUE (${key.map(({ name }) => quoteName(name)).join(', ')})`];
      const parts = [...columns.map((column) => connection.define(column)), ...unique];
      await connection.run(`CREATE TABLE ${quoteName(table)} (${parts.join(', ')})`);
    }
    for (const column of columns.filter(({ name }) => !this.existing.has(name))) {
      if (this.old !== undefined)
        await connection.run(`ALTER TABLE ${quoteName(table)} ADD COLUMN ${connection.define(column)}`);
      await connection.markOwn?.(table, column);
    }
  }

  private describe(name: string, kind: ValueKind): TableColumn {
    const type = this.dialect.types[kind];
    return { name, type, kind: type === this.dialect.types.text ? 'text' : kind, isOwn: true };
  }

  /** Gives the column another type if it is weir's own and that suits the values better. */
  private async fit(old: TableColumn, kind: ValueKind | undefined): Promise<TableColumn> {
    if (!old.isOwn || old.kind === undefined || kind === undefined) return old;
    const [wanted, widest] = [kind, widenKind(old.kind, kind)].map((each) => this.describe(old.name, each));
    if (wanted.kind === old.kind || (old.kind === 'real' && kind === 'integer')) return old;
    const query = `SELECT 1 FROM ${quoteName(this.table)} WHERE ${quoteName(old.name)} IS NOT NULL LIMIT 1`;
    const column = (await this.connection.read(query)) === undefined ? wanted : widest;
    if (column.kind === old.kind) return old;
    try {
      await this.connection.retype(this.table, old, column);
      return column;
    } catch (error) {
      // Text holds the new values too.
      if (old.kind === 'text') return old;
      const change = `the column ${quoteName(old.name)} must change from ${old.type} to ${column.type}`;
      throw new Error(`${change} to hold the new values, but ${messageOf(error)}`, { cause: error });
    }
  }
}
