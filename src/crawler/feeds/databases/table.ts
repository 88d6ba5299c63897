/**
 * Delivers a run's items to the spider's table, in one transaction. The items go to a temporary table first, so that
 * an upsert needs no unique index, and the spider's table is locked only briefly.
 */
import { listOf } from '../../../document/page/arguments.js';
import { count } from '../../../util/printable.js';
import { digestOf } from '../../model/fingerprint.js';
import type { Destination, RunItems } from '../destination.js';
import type { Batches } from '../exporters/exporter.js';
import { fieldsOf, type Value } from '../exporters/fields.js';
import type { OutputRun } from '../feed.js';
import { type Connection, type FieldColumn, quoteName, type SqlDatabase, type StagedRow } from './connection.js';
import { type ItemSurvey, readKeyValue, surveyFields } from './kinds.js';
import { toLegalName } from './names.js';
import { TableSchema } from './schema.js';
import { StagedRows } from './staged-rows.js';

/** Says how many items of each run a table has been given, since rows without a key can't show that themselves. */
const DELIVERIES = 'weir_deliveries';
const MAX_BATCH_CELLS = 100_000;

/** Unique across stores, since the digest of the arguments is made with the store's own key. */
function identifyRun({ spider, id, startedAt, argsDigest }: OutputRun): string {
  return digestOf(JSON.stringify([spider, id, startedAt, argsDigest]));
}

async function countDelivered(connection: Connection, run: OutputRun): Promise<number> {
  if ((await connection.readColumns(DELIVERIES)) === undefined) return 0;
  return Number((await connection.read(`SELECT items FROM ${DELIVERIES} WHERE run = $1`, identifyRun(run))) ?? 0);
}

async function recordDelivery(connection: Connection, run: OutputRun, items: number): Promise<void> {
  if ((await connection.readColumns(DELIVERIES)) === undefined)
    await connection.run(`CREATE TABLE ${DELIVERIES} (run text PRIMARY KEY, items bigint NOT NULL)`);
  const upsert = `INSERT INTO ${DELIVERIES} VALUES ($1, $2) ON CONFLICT (run) DO UPDATE SET items = excluded.items`;
  await connection.run(upsert, identifyRun(run), items);
}

/** Leaves out the items that have no key and are among the first `delivered`. The others can be written again. */
async function* readRows(
  batches: Batches,
  columns: readonly FieldColumn[],
  key: readonly string[],
  delivered: number,
): AsyncGenerator<StagedRow[]> {
  const places = new Map(columns.map(({ field }, index) => [field, index + 1]));
  const empty = Array.from(columns, (): Value => null);
  let n = 0;
  for await (const batch of batches()) {
    let rows: StagedRow[] = [];
    for (const item of batch) {
      const fields = fieldsOf(item);
      const row: [number, ...Value[]] = [n++, ...empty];
      for (const field of Object.keys(fields)) row[places.get(field) as number] = fields[field];
      const values = key.map((field) => (row[places.get(field) as number] = readKeyValue(fields, field)));
      if (n > delivered || (key.length > 0 && !values.includes(null))) rows.push(row);
      // Rows of many empty cells are far larger than their items.
      if (rows.length * columns.length < MAX_BATCH_CELLS) continue;
      yield rows;
      rows = [];
    }
    if (rows.length > 0) yield rows;
  }
}

export class TableDestination implements Destination {
  constructor(
    private readonly database: SqlDatabase,
    private readonly mode: 'append' | 'replace',
  ) {}

  async check({ spider, key }: OutputRun): Promise<void> {
    const connection = await this.database.connectToCheck();
    try {
      await connection?.checkAccess(toLegalName(spider, this.database.dialect), this.mode);
      if (key === undefined && this.mode === 'append') await connection?.checkAccess(DELIVERIES, 'append');
    } finally {
      await connection?.close();
    }
  }

  async holdsItems({ run }: RunItems): Promise<boolean> {
    const table = toLegalName(run.spider, this.database.dialect);
    const connection = await this.database.connectToCheck();
    try {
      if ((await connection?.readColumns(table)) === undefined) return false;
      return (await connection?.read(`SELECT 1 FROM ${quoteName(table)} LIMIT 1`)) !== undefined;
    } finally {
      await connection?.close();
    }
  }

  async deliver(items: RunItems): Promise<void> {
    const survey = await surveyFields(items.batches, listOf(items.run.key), this.database.dialect);
    // Made only now, because a connection that was idle for a whole crawl may be dead.
    const connection = await this.database.connect();
    try {
      await connection.begin();
      await this.write(connection, survey, items);
      await connection.commit();
    } finally {
      await connection.close();
    }
  }

  private async write(connection: Connection, survey: ItemSurvey, items: RunItems): Promise<void> {
    const { run, batches, isPaused, warnings } = items;
    const { dialect } = this.database;
    const [table, keyFields, isReplaced] = [toLegalName(run.spider, dialect), listOf(run.key), this.mode === 'replace'];
    const old = await connection.readColumns(table);
    if (old !== undefined && isReplaced) await connection.run(`DELETE FROM ${quoteName(table)}`);
    if (old !== undefined && survey.items === 0) return;
    const keepsRows = old !== undefined && !isReplaced;
    const schema = new TableSchema(connection, dialect, table, old);
    const columns = await schema.fitTo(survey, warnings);
    const key = columns.filter(({ field }) => keyFields.includes(field));
    const delivered = keepsRows && survey.keyless > 0 ? await countDelivered(connection, run) : 0;
    await connection.stage(columns, readRows(batches, columns, keyFields, delivered), warnings);
    const staged = new StagedRows(connection, quoteName(table), columns, key);
    const repeats = key.length === 0 ? 0 : await staged.dropRepeats();
    await schema.addColumns(columns, key);
    await (keepsRows && key.length > 0 ? staged.upsert(old) : staged.insert());
    if (survey.keyless > 0 && (isPaused || !isReplaced)) await recordDelivery(connection, run, survey.items);
    const named = keyFields.map((field) => JSON.stringify(field)).join(' and ');
    if (repeats > 0) warnings.onFile(`${count(repeats, 'item')} gave way to a later one with the same ${named}`);
    if (key.length > 0 && survey.keyless > 0)
      warnings.onFile(`${count(survey.keyless, 'item')} had no value for ${named}, and each is a new row`);
  }
}
