import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { site } from '../../../support/crawling.js';
import { WEIR, weir } from '../../../support/harness.js';
import { describeNeeding } from '../../../support/needs.js';
import { PASSWORD, POSTGRES_BIN, startPostgres } from '../../../support/postgres.mjs';
import { spiderFolder } from '../../../support/spiders.js';
import { start } from '../commands.fixtures.js';
import { createSqlite } from './sqlite.fixtures.js';
import { replace, rowsIn, runWith, testTables, upsert } from './tables.fixtures.js';

let server;

async function create() {
  const db = await server.create();
  const columnsOf = async (table) => {
    const where = `table_name = '${table}' ORDER BY ordinal_position`;
    return (await db.query(`SELECT column_name AS name FROM information_schema.columns WHERE ${where}`)).map(
      ({ name }) => name,
    );
  };
  return { ...db, columnsOf, givePassword: () => vi.stubEnv('PGPASSWORD', PASSWORD) };
}

/** A spider called "test", which gets 500 numbered items from each of four pages. */
async function project(members = '') {
  const shop = { asked: 0 };
  const { origin } = await site({ '*': (response) => (shop.asked++, response.end('<p>')) });
  shop.folder = spiderFolder(`${members}
    startUrls = [0, 1, 2, 3].map((n) => '${origin}/' + n);
    *parse(page: Page) { for (let n = 0; n < 500; n++) yield { n: Number(page.url.at(-1)) * 500 + n }; }`);
  return shop;
}

const COUNTS = 'SELECT count(*) AS total, count(DISTINCT n) AS distinct_items FROM test';
const EACH_ONCE = [{ total: 2000, distinct_items: 2000 }];

/** Runs the command until it is killed just before or after the driver's `method` gets a statement. */
async function killAt(folder, args, { driver, method, statement, isAfter }) {
  const hook = `const { prototype } = ${driver}, real = prototype.${method};
    prototype.${method} = function (...args) {
      const die = () => (args[0].text ?? args[0]).startsWith('${statement}') && process.kill(process.pid, 'SIGKILL');
      if (!${isAfter}) die();
      const result = real.apply(this, args);
      return result?.then ? result.then((value) => (die(), value)) : (die(), result);
    };`;
  writeFileSync(join(folder, 'kill.cjs'), hook);
  expect((await start(folder, process.execPath, ['-r', './kill.cjs', WEIR, ...args]).ended).status).toBe(null);
}

it('loses and doubles no row in SQLite when it is killed on either side of the commit', async () => {
  const shop = await project();
  const [db, args] = [await createSqlite(join(shop.folder, 'a.db')), ['crawl', 'spider.ts', '-o', 'a.db']];
  const commit = { driver: "require('libsql')", method: 'exec', statement: 'COMMIT' };
  await killAt(shop.folder, args, { ...commit, isAfter: false });
  await expect(db.query(COUNTS)).rejects.toThrow(/no such table/);
  await killAt(shop.folder, args, { ...commit, isAfter: true });
  expect((await weir(shop.folder, args)).status).toBe(0);
  expect([await db.query(COUNTS), shop.asked]).toEqual([EACH_ONCE, 4]);
});

describeNeeding('PostgreSQL', POSTGRES_BIN !== undefined, 'PostgreSQL', () => {
  beforeAll(async () => void (server = await startPostgres({ fsync: 'off' })));
  afterAll(() => server?.remove());

  testTables(create);

  it('gives each field a type, and says what text it had to change', async () => {
    const db = await create();
    const item = { sku: '007', n: 1, x: 1.5, ok: true, offer: { 'a\0': ['\ud800'] }, text: 'a\0b \\u0000 😀' };
    const { notes } = await upsert({ url: db.url.replace('postgres:', 'postgresql:') }, [item]);
    const types =
      "SELECT data_type FROM information_schema.columns WHERE table_name = 'shop' ORDER BY ordinal_position";
    expect((await db.query(types)).flatMap(Object.values).join()).toBe(
      'text,bigint,double precision,boolean,jsonb,text',
    );
    expect(await rowsIn(db)).toEqual([{ ...item, offer: { 'a\ufffd': ['\ufffd'] }, text: 'a\ufffdb \\u0000 😀' }]);
    expect(notes.join('\n')).toMatch(/NUL.*\("offer", "text"\)[^]*surrogate.*\("offer"\)/);
  });

  it("reads values as the user's own types, and refuses one that they would change", async () => {
    const db = await create();
    await db.query('CREATE TABLE shop (sku varchar(3), id numeric, at timestamptz, tags text[], raw json, n integer)');
    const item = { sku: 'a', id: '7301234567890123457', at: new Date(0), tags: ['x', 'y,z'], raw: 'text', n: 1 };
    await upsert(db, [item]);
    await expect(upsert(db, [{ sku: 'abcd' }])).rejects.toThrow(/too long for type character varying\(3\)/);
    await expect(upsert(db, [{ sku: 'a', n: 1.5 }])).rejects.toThrow(/type integer: "1.5"/);
    expect(await rowsIn(db)).toEqual([item]);
  });

  it('changes a column under views, which keep their owner, rights and options', async () => {
    const db = await create();
    await upsert(db, [{ sku: 'a', price: 10, late: null }]);
    await db.query(`CREATE ROLE analyst; CREATE ROLE guest; GRANT SELECT ON shop TO analyst;
      CREATE VIEW "All 100%" WITH (security_barrier) AS SELECT * FROM shop;
      CREATE VIEW cheap (id, cost) AS SELECT sku, price FROM "All 100%" JOIN shop USING (sku, price) WHERE price < 10;
      ALTER VIEW "All 100%" OWNER TO analyst; GRANT SELECT ON cheap TO guest, PUBLIC; COMMENT ON VIEW cheap IS 'it''s'`);
    const facts =
      "SELECT relname, relowner, relacl, reloptions, obj_description(oid) FROM pg_class WHERE relkind = 'v'";
    const views = () => db.query(`${facts} AND relnamespace = 'public'::regnamespace ORDER BY 1`);
    const before = await views();
    await upsert(db, [{ sku: 'b', price: 9.99, late: 1 }]);
    expect(await db.query('SELECT * FROM cheap')).toEqual([{ id: 'b', cost: 9.99 }]);
    expect(await db.query('SELECT max(late) FROM "All 100%"')).toEqual([{ max: 1 }]);
    expect(await views()).toEqual(before);
  });

  it.each([
    ['CREATE VIEW v AS SELECT size + 1, upper(late) FROM shop', /view v would no longer work/],
    ['CREATE MATERIALIZED VIEW v AS SELECT * FROM shop', /"v" is not a view/],
    ['CREATE VIEW v AS SELECT * FROM shop; GRANT SELECT (sku) ON v TO PUBLIC', /can't make the view v again/],
  ])('names the view that keeps a column from changing: %s', async (view, reason) => {
    const db = await create();
    await upsert(db, [{ sku: 'a', size: 42, late: null }]);
    await db.query(view);
    await upsert(db, [{ sku: 'a', size: 42, late: 1 }]);
    await expect(upsert(db, [{ sku: 'a', size: 'XL' }])).rejects.toThrow(reason);
    expect(await rowsIn(db)).toEqual([{ sku: 'a', size: 42, late: '1' }]);
    expect(await db.query('SELECT * FROM v')).toHaveLength(1);
  });

  it('refuses before the run what it may not write, and rows that other rows hang on', async () => {
    const db = await create();
    await db.query("CREATE USER clerk PASSWORD 'x'; REVOKE CREATE ON SCHEMA public FROM PUBLIC");
    const clerk = { url: server.url(db.name, 'clerk:x') };
    await expect(runWith('sku').open({ append: [clerk.url] })).rejects.toThrow(/no table "shop".*create it/);
    await db.query(`CREATE TABLE shop (sku text PRIMARY KEY); GRANT SELECT, INSERT, UPDATE ON shop TO clerk;
      CREATE TABLE watched (sku text REFERENCES shop ON DELETE CASCADE)`);
    await expect(runWith('sku').open({ replace: [clerk.url] })).rejects.toThrow(/lacks the DELETE privilege/);
    await expect(runWith('sku').open({ replace: [db.url] })).rejects.toThrow(/would change the table watched/);
    await upsert(clerk, [{ sku: 'a' }]);
    expect(await rowsIn(db)).toEqual([{ sku: 'a' }]);
  });

  /** Makes the next insert into the table wait, and resolves `reached` once it does. */
  async function holdInserts(db, table) {
    const gate = await db.connect();
    await gate.query(`CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
      'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
      CREATE TRIGGER hold AFTER INSERT ON ${table} EXECUTE FUNCTION hold(); SELECT pg_advisory_lock(1)`);
    const waiting = async () => (await gate.query('SELECT 1 FROM pg_locks WHERE NOT granted')).rowCount;
    return { reached: () => expect.poll(waiting).toBe(1), release: () => gate.end() };
  }

  it('shows a reader the old rows until all the new ones are in', async () => {
    const db = await create();
    await replace(db, [{ sku: 'old' }]);
    const gate = await holdInserts(db, 'shop');
    const delivery = replace(db, [{ sku: 'new' }]);
    await gate.reached();
    expect(await rowsIn(db)).toEqual([{ sku: 'old' }]);
    await Promise.all([gate.release(), delivery]);
    expect(await rowsIn(db)).toEqual([{ sku: 'new' }]);
  });

  it('loses and doubles no row when it is killed on either side of the commit', async () => {
    const [db, shop] = await Promise.all([create(), project()]);
    const args = ['crawl', 'spider.ts', '-o', db.url];
    const commit = { driver: "require('pg').Client", method: 'query', statement: 'COMMIT' };
    await killAt(shop.folder, args, { ...commit, isAfter: false });
    await expect(db.query(COUNTS)).rejects.toThrow(/does not exist/);
    await killAt(shop.folder, args, { ...commit, isAfter: true });
    expect((await weir(shop.folder, args)).status).toBe(0);
    expect([await db.query(COUNTS), shop.asked]).toEqual([EACH_ONCE, 4]);
  });

  it('finishes without a new crawl after the server stops in mid-delivery', async () => {
    const [db, shop] = await Promise.all([create(), project()]);
    const args = ['crawl', 'spider.ts', '-o', db.url];
    await db.query('CREATE TABLE test (n bigint)');
    const gate = await holdInserts(db, 'test');
    const first = weir(shop.folder, args);
    await gate.reached();
    await server.stop();
    try {
      expect(await first).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/Can't write to postgres:[^]*resume/),
      });
      expect(await weir(shop.folder, args)).toMatchObject({ status: 1, stderr: expect.stringContaining('refused') });
    } finally {
      await server.start();
    }
    expect(await db.query('SELECT * FROM test')).toEqual([]);
    expect((await weir(shop.folder, args)).status).toBe(0);
    expect([await db.query(COUNTS), shop.asked]).toEqual([EACH_ONCE, 4]);
  });

  it('finds a wrong password or database before the first request', async () => {
    const shop = await project();
    for (const [url, reason] of [
      [server.url('postgres', 'weir:not@hunter2'), 'password authentication failed for user "weir"'],
      [server.url('postgres', 'weir'), 'give it in PGPASSWORD'],
      [server.url('absent'), 'database "absent" does not exist'],
    ]) {
      const { status, stderr } = await weir(shop.folder, ['crawl', 'spider.ts', '-o', url]);
      expect([status, stderr]).toEqual([1, expect.stringContaining(reason)]);
      expect(stderr).not.toContain('hunter2');
    }
    expect(shop.asked).toBe(0);
  });

  it.each(['login', 'query'])('never shows or stores a password in the %s', async (place) => {
    const [db, shop] = await Promise.all([create(), project("key = 'n'; checks = { minItems: 9999 };")]);
    const url =
      place === 'login'
        ? db.url
        : `postgres://weir@/${db.name}?host=${server.folder}&port=${server.port}&password=${PASSWORD}`;
    const run = (args, env) => weir(shop.folder, args, env);
    const results = [await run(['crawl', 'spider.ts', '-o', url, '-s', 'maxPages=1'])];
    expect(await db.query(COUNTS)).toEqual([{ total: 500, distinct_items: 500 }]);
    results.push(await run(['crawl', 'spider.ts', '-o', url]), await run(['runs', '--json']));
    results.push(await run(['accept', 'spider.ts']), await run(['accept', 'spider.ts'], { PGPASSWORD: PASSWORD }));
    expect(await db.query(COUNTS)).toEqual(EACH_ONCE);
    results.push(await run(['reparse', 'spider.ts', '-O', url, '--report', 'report.html']));
    expect(results.map(({ status }) => status)).toEqual([0, 1, 0, 1, 0, 1]);
    expect(results[3].stderr).toContain('give it in PGPASSWORD');
    const files = readdirSync(join(shop.folder, '.weir'), { recursive: true, withFileTypes: true });
    const stored = files.filter((file) => file.isFile()).map((file) => join(file.parentPath, file.name));
    const texts = [...stored, join(shop.folder, 'report.html')].map((path) => readFileSync(path, 'latin1'));
    expect([...texts, JSON.stringify(results)].filter((text) => text.includes(PASSWORD))).toEqual([]);
  });
});
