/** Moves the staged rows into a table. Each step is a join that both databases make in about linear time. */
import { type Connection, type FieldColumn, quoteName, STAGE, type TableColumn } from './connection.js';

export class StagedRows {
  private readonly stagedKey: string[];
  /** The condition on which the row `t` of the table has the key of the staged row `s`. */
  private readonly matches: string;

  constructor(
    private readonly connection: Connection,
    /** As SQL. */
    private readonly table: string,
    private readonly columns: readonly FieldColumn[],
    private readonly key: readonly FieldColumn[],
  ) {
    this.stagedKey = key.map((column) => `c${columns.indexOf(column)}`);
    this.matches = key.map(({ name }, index) => `t.${quoteName(name)} = s.${this.stagedKey[index]}`).join(' AND ');
  }

  /** Keeps the last row for each key, and gives the number of the others. A null key equals no other. */
  dropRepeats(): Promise<number> {
    const names = this.stagedKey.join(', ');
    const repeated = `SELECT ${names}, max(n) AS latest FROM ${STAGE} GROUP BY ${names} HAVING count(*) > 1`;
    const earlier = `SELECT n FROM ${STAGE} JOIN (${repeated}) AS repeated USING (${names}) WHERE n < latest`;
    return this.connection.run(`DELETE FROM ${STAGE} WHERE n IN (${earlier})`);
  }

  async upsert(old: readonly TableColumn[]): Promise<void> {
    const { table, columns, key, matches } = this;
    const written = new Set(columns.map(({ name }) => name));
    const changes = [
      ...columns.flatMap((column, index) => (key.includes(column) ? [] : `${quoteName(column.name)} = s.c${index}`)),
      ...old.filter(({ name, isOwn }) => isOwn && !written.has(name)).map(({ name }) => `${quoteName(name)} = NULL`),
    ];
    if (changes.length > 0)
      await this.connection.run(`UPDATE ${table} AS t SET ${changes.join(', ')} FROM ${STAGE} AS s WHERE ${matches}`);
    await this.insert(`LEFT JOIN ${table} AS t ON ${matches} WHERE t.${quoteName(key[0].name)} IS NULL`);
  }

  async insert(filter: string = ''): Promise<void> {
    const names = this.columns.map(({ name }) => quoteName(name)).join(', ');
    const values = this.columns.map((_, index) => `s.c${index}`).join(', ');
    const rows = `SELECT ${values} FROM ${STAGE} AS s ${filter} ORDER BY s.n`;
    await this.connection.run(`INSERT INTO ${this.table} (${names}) ${rows}`);
  }
}
