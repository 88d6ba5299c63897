import { join } from 'node:path';
import Database from 'libsql';
import { scratchFolder } from '../../../support/harness.js';

export async function createSqlite(url = join(scratchFolder(), 'shop.sqlite')) {
  async function query(sql) {
    const database = new Database(url);
    try {
      return /^(?:SELECT|PRAGMA)/.test(sql) ? database.prepare(sql).all() : void database.exec(sql);
    } finally {
      database.close();
    }
  }
  const columnsOf = async (table) =>
    (await query(`SELECT name FROM pragma_table_info('${table}')`)).map(({ name }) => name);
  async function checkIntegrity() {
    const [{ integrity_check: verdict }] = await query('PRAGMA integrity_check');
    if (verdict !== 'ok') throw new Error(verdict);
  }
  return { url, query, columnsOf, checkIntegrity };
}
