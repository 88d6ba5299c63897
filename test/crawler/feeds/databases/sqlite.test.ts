import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import Database from 'libsql';
import { expect, it } from 'vitest';
import { site } from '../../../support/crawling.js';
import { readItems, weir } from '../../../support/harness.js';
import { spiderFolder } from '../../../support/spiders.js';
import { createSqlite } from './sqlite.fixtures.js';
import { replace, rowsIn, runWith, testTables, upsert } from './tables.fixtures.js';

testTables(createSqlite);

it('gives each field a type, and keeps text as it is', async () => {
  const db = await createSqlite();
  const { notes } = await upsert(db, [{ sku: '007', n: 1, x: 1.5, ok: true, tags: [1], text: 'a\0b\ud800' }]);
  const types = await db.query("SELECT type FROM pragma_table_info('shop')");
  expect(types.map(({ type }) => type)).toEqual(['TEXT', 'INTEGER', 'REAL', 'BOOLEAN', 'TEXT', 'TEXT']);
  expect(await rowsIn(db, 'sku, typeof(n) AS n, ok, tags, hex(text) AS text')).toEqual([
    { sku: '007', n: 'integer', ok: 1, tags: '[1]', text: '610062EFBFBD' },
  ]);
  expect(notes).toEqual([expect.stringMatching(/surrogate pair.*"text"/)]);
});

it('matches items by a compound key, in the table, the changes and the diff alike', async () => {
  const { origin } = await site({ '/': (response, nth) => response.end(`<p>${nth}</p>`) });
  const folder = spiderFolder(`key = ['shop', 'sku']; startUrls = ['${origin}/'];
    *parse(page: Page) { yield { shop: 'x', sku: 1, price: '9' }; yield { shop: 'y', sku: 1, price: page.get('p::text') }; }`);
  const crawl = () => weir(folder, ['crawl', 'spider.ts', '-o', 'a.db', '--changes', 'changes.jsonl']);
  expect([await crawl(), await crawl()].map(({ status }) => status)).toEqual([0, 0]);
  const changes = readItems(folder, 'changes.jsonl');
  expect(changes).toMatchObject([{ change: 'changed', item: { shop: 'y' } }]);
  const { query } = await createSqlite(`${folder}/a.db`);
  expect(await query('SELECT * FROM test ORDER BY 1')).toEqual([{ shop: 'x', sku: 1, price: '9' }, changes[0].item]);
  const diff = JSON.parse((await weir(folder, ['diff', '1', '2', '--json'])).stdout);
  expect(diff.key).toMatchObject({ field: ['shop', 'sku'], lacking: 0, repeated: 0 });
});

it.each(['a.db', 'new/a.SQLITE3', 'a.dat:sqlite'])('makes %s, which is whole without its log', async (name) => {
  const run = await runWith().attempt({ append: [name] }, [{ n: 1 }]);
  copyFileSync(run.path(name.split(':')[0]), run.path('copy'));
  expect(await rowsIn(await createSqlite(run.path('copy')))).toEqual([{ n: 1 }]);
});

it.each(['failed', 'paused', 'abandoned'])('makes no file for a run that is %s', async (ending) => {
  const run = await runWith().attempt({ append: ['a.db'], replace: ['b.db'] }, [{ n: 1 }], ending);
  expect(['a.db', 'b.db'].filter((name) => existsSync(run.path(name)))).toEqual([]);
});

it('refuses a file that is not a database before the run, and leaves it alone', async () => {
  const run = runWith();
  writeFileSync(run.path('a.db'), 'sku,price\n');
  await expect(run.open({ replace: ['a.db'] })).rejects.toThrow(/Can't write to .*a\.db: file is not a database\.$/);
  expect(readFileSync(run.path('a.db'), 'utf8')).toBe('sku,price\n');
});

it('shows a reader the old rows until its transaction ends', async () => {
  const db = await createSqlite();
  await replace(db, [{ sku: 'old' }]);
  const reader = new Database(db.url);
  const read = () => reader.prepare('SELECT sku FROM shop').all();
  reader.exec('BEGIN');
  read();
  await replace(db, [{ sku: 'new' }]);
  expect(read()).toEqual([{ sku: 'old' }]);
  reader.exec('COMMIT');
  expect(read()).toEqual([{ sku: 'new' }]);
});

it.each(['BEGIN EXCLUSIVE', 'BEGIN IMMEDIATE', 'BEGIN'])('waits for another program, after %s', async (begin) => {
  const db = await createSqlite();
  await db.query('CREATE TABLE shop (sku text)');
  const other = new Database(db.url);
  other.exec(`${begin}; SELECT * FROM shop`);
  setTimeout(() => other.exec('COMMIT'), 150);
  await upsert(db, [{ sku: 'a' }]);
  expect(await rowsIn(db)).toEqual([{ sku: 'a' }]);
});

it('changes the type of a column that a view uses', async () => {
  const db = await createSqlite();
  await upsert(db, [{ sku: 'a', size: 42 }]);
  await db.query('CREATE VIEW sizes AS SELECT size FROM shop');
  await upsert(db, [{ sku: 'b', size: '042' }]);
  expect(await db.query('SELECT * FROM sizes ORDER BY 1')).toEqual([{ size: '042' }, { size: '42' }]);
});

it.each([
  ['a.sqlite.gz', /must be a plain file/],
  ['/dev/null:sqlite', /must be a plain file/],
  ['sqlite:///a.db', /can't write to a URL that starts with "sqlite:"/],
  ['mysql://me:hunter2@127.0.0.1/shop.csv', /starts with "mysql:"/],
  ['postgres://me:hunter2/x@127.0.0.1/shop', /write \/ as %2F/],
  ['postgres://me:12/hunter2@127.0.0.1/shop', /write \/ as %2F/],
  ['postgres://me:12?hunter2@127.0.0.1/shop', /write \/ as %2F/],
  ['postgres://me:x#hunter2@127.0.0.1/shop', /write \/ as %2F/],
  ['postgres://127.0.0.1/shop?password=x&hunter2', /& as %26/],
  ['s3://me:hunter2@data/a.csv', /AWS_SECRET_ACCESS_KEY/],
  ['s3://data/', /names no object/],
  ['s3://data/a.csv', /can't be added to. Use -O s3:\/\/data\/a.csv/],
])('refuses %s as a mistake, and repeats no password', async (name, reason) => {
  const error = await runWith()
    .open({ append: [name] })
    .catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'UsageError', message: expect.stringMatching(reason) });
  expect(error.message).not.toContain('hunter2');
});
