/** What SQLite and PostgreSQL must do alike. `create` gives an empty database, with its `url` and a `query`. */
import { expect, it } from 'vitest';
import { dailyShop } from '../../../support/daily-shop.js';
import { Run } from '../../../support/outputs.js';
import { accept } from '../../../../src/index.js';

export function runWith(key) {
  const run = new Run();
  run.record.key = key;
  return run;
}

export const upsert = (db, items, key = 'sku') => runWith(key).attempt({ append: [db.url] }, items);
export const replace = (db, items, key = 'sku') => runWith(key).attempt({ replace: [db.url] }, items);
export const rowsIn = (db, columns = '*') => db.query(`SELECT ${columns} FROM shop ORDER BY 1`);

export function testTables(create) {
  it('upserts by the key, adds columns, and deletes nothing', async () => {
    const db = await create();
    await upsert(db, [
      { sku: 'a', price: 1.5 },
      { sku: 'b', price: 2.5 },
    ]);
    await upsert(db, [
      { sku: 'b', price: 3.5, stock: 7 },
      { sku: 'c', price: 4.5 },
    ]);
    expect(await rowsIn(db)).toEqual([
      { sku: 'a', price: 1.5, stock: null },
      { sku: 'b', price: 3.5, stock: 7 },
      { sku: 'c', price: 4.5, stock: null },
    ]);
    await expect(db.query("INSERT INTO shop (sku) VALUES ('a')")).rejects.toThrow(/unique/i);
  });

  it('keeps its rows from a first run that got no items', async () => {
    const [db, shop] = await Promise.all([create(), dailyShop({}, 0)]);
    await replace(db, [{ sku: 'a' }]);
    expect((await shop.crawl({ overwrite: db.url })).error.message).toContain('no items, and would empty');
    expect(await rowsIn(db)).toEqual([{ sku: 'a' }]);
    await replace(db, []);
    expect((await shop.crawl({ overwrite: db.url })).error).toBeUndefined();
  });

  it("empties a field that the item has lost, and keeps the user's own columns", async () => {
    const db = await create();
    await upsert(db, [
      { sku: 'a', discount: 5 },
      { sku: 'b', discount: 6 },
    ]);
    await db.query("ALTER TABLE shop ADD COLUMN note text; UPDATE shop SET note = 'mine'");
    await upsert(db, [{ sku: 'a' }]);
    expect(await rowsIn(db)).toEqual([
      { sku: 'a', discount: null, note: 'mine' },
      { sku: 'b', discount: 6, note: 'mine' },
    ]);
  });

  it('replaces the rows, and keeps indexes and views', async () => {
    const db = await create();
    await replace(db, [
      { sku: 'a', price: 1.5 },
      { sku: 'b', price: 2.5 },
    ]);
    await db.query('CREATE INDEX by_price ON shop (price); CREATE VIEW dear AS SELECT sku FROM shop WHERE price > 2');
    await replace(db, [{ sku: 'c', price: 3 }]);
    expect(await db.query('SELECT * FROM dear')).toEqual([{ sku: 'c' }]);
    await db.query('DROP INDEX by_price');
    await replace(db, []);
    expect(await rowsIn(db)).toEqual([]);
  });

  it('keeps the last item with a key, and every item without one', async () => {
    const db = await create();
    const items = [{ sku: 'a', n: 1 }, { n: 2 }, { sku: '', n: 3 }, { sku: '', n: 4 }, { sku: 'a', n: 5 }];
    const { notes } = await upsert(db, items);
    expect((await rowsIn(db, 'n, sku')).map(Object.values)).toEqual([
      [2, null],
      [3, null],
      [4, null],
      [5, 'a'],
    ]);
    expect(notes.join('\n')).toMatch(/1 item gave way to a later one with the same "sku"[^]*3 items had no value/);
  });

  it('takes a compound key, and a nested one', async () => {
    const db = await create();
    const offer = (site, id, n) => ({ n, site, offer: { id } });
    await upsert(db, [offer('x', 1, 1), offer('y', 1, 2), offer('x', 2, 3)], ['site', 'offer.id']);
    await upsert(db, [offer('y', 1, 4)], ['site', 'offer.id']);
    expect((await rowsIn(db, 'n, site, "offer.id"')).map(Object.values)).toEqual([
      [1, 'x', 1],
      [3, 'x', 2],
      [4, 'y', 1],
    ]);
  });

  it.each([null, 'sku'])('adds an item with no key once a run, however often it is delivered (key %s)', async (key) => {
    const db = await create();
    const run = runWith(key ?? undefined);
    await run.attempt({ replace: [db.url] }, [{ n: 1 }, { n: 1 }], 'limited');
    await run.attempt({ append: [db.url] }, [{ n: 2 }], 'limited');
    await run.attempt({ append: [db.url] }, [{ n: 3 }]);
    await run.attempt({ append: [db.url] }, []);
    await runWith(key ?? undefined).attempt({ append: [db.url] }, [{ n: 3 }]);
    expect((await rowsIn(db, 'n')).map(({ n }) => n)).toEqual([1, 1, 2, 3, 3]);
    await db.query('DROP TABLE shop');
    await run.attempt({ append: [db.url] }, []);
    expect(await rowsIn(db)).toHaveLength(4);
  });

  it('widens a column to hold new values, and changes no old one', async () => {
    const db = await create();
    const exact = 0.1 + 0.2;
    await upsert(db, [{ sku: 1, late: null, price: 10, size: 42, ratio: exact, whole: 2.5, flag: true, tags: ['a'] }]);
    await db.query('CREATE INDEX by_size ON shop (size, ratio, whole)');
    await upsert(db, [{ sku: 2, late: 7, price: 9.99, size: 43, ratio: 9.99, whole: 3, flag: false }]);
    const { notes } = await upsert(db, [{ sku: '007', size: '0044', ratio: '-', whole: '-', flag: '?', tags: 'b' }]);
    expect(await rowsIn(db)).toEqual([
      { sku: '007', late: null, price: null, size: '0044', ratio: '-', whole: '-', flag: '?', tags: 'b' },
      { sku: '1', late: null, price: 10, size: '42', ratio: String(exact), whole: '2.5', flag: 'true', tags: '["a"]' },
      { sku: '2', late: 7, price: 9.99, size: '43', ratio: '9.99', whole: '3', flag: 'false', tags: null },
    ]);
    expect(notes.join('\n')).toMatch(/the column "size" changed from \w+ to text/i);
    await upsert(db, [{ sku: 1, size: 45 }]);
    expect((await rowsIn(db, 'size')).map(({ size }) => size)).toEqual(['0044', '43', '45']);
    await db.checkIntegrity?.();
  });

  it('keeps large numbers and long ids exact', async () => {
    const db = await create();
    const items = [
      { sku: '7301234567890123457', safe: Number.MAX_SAFE_INTEGER, real: 1.7976931348623157e308, mixed: 1 },
      { sku: 7, safe: -Number.MAX_SAFE_INTEGER, real: 5e-324, mixed: { a: '\0' } },
    ];
    const { notes } = await upsert(db, items);
    expect(await rowsIn(db)).toEqual([
      { ...items[1], sku: '7', mixed: '{"a":"\\u0000"}' },
      { ...items[0], mixed: '1' },
    ]);
    expect(notes.join('\n')).toMatch(/stored as text.*"sku", "mixed"/);
  });

  it('gives any field a column, the same in each run, and never runs it as SQL', async () => {
    const db = await create();
    const long = 'é'.repeat(600);
    const names = ['a', 'A', '', 'x"); DROP TABLE shop; --', "it's", '$1', '?', 'select', 'xmin', 'rowid', 'n', 'c0'];
    names.push('__proto__', `${long}1`, `${long}2`, 'nul\0', 'nul', '\ud800', '\ud801', '*/ --');
    const item = (sku, fields) =>
      Object.fromEntries([['sku', sku], ...fields.map((name) => [name, `'); ${names.indexOf(name)}\\`])]);
    const run = runWith('sku');
    run.record.spider = 'my "shop"; --';
    // Numbers come first, so that every column also has to change its type.
    await run.attempt({ append: [db.url] }, [Object.fromEntries(['sku', ...names].map((name) => [name, 1]))]);
    await run.attempt({ append: [db.url] }, [item(1, names)]);
    await run.attempt({ append: [db.url] }, [item(2, names.toReversed())]);
    const columns = await db.columnsOf(run.record.spider);
    expect(columns).toHaveLength(names.length + 1);
    expect(columns).toEqual(expect.arrayContaining(['a', names[3], "it's", '$1', 'select', '__proto__']));
    const picks = columns.map((name, index) => `"${name.replaceAll('"', '""')}" AS f${index}`);
    const rows = await db.query(`SELECT ${picks.join(', ')} FROM "my ""shop""; --" ORDER BY 1`);
    expect(rows.map(Object.values)).toEqual([1, 2].map((sku) => Object.values(item(sku, names))));
    await db.checkIntegrity?.();
    expect(run.notes.join('\n')).toMatch(/the field "" has the column "_\w{8}"/);
  });

  it('upserts into a table that the user made with no unique index', async () => {
    const db = await create();
    await db.query(`CREATE TABLE shop (sku varchar(9), inStock text, price real, note text DEFAULT 'new');
      INSERT INTO shop VALUES ('1', 'no', 1, 'mine')`);
    await upsert(db, [
      { sku: 1, inStock: 'yes', price: 2.5 },
      { sku: 2, price: 3 },
    ]);
    expect((await rowsIn(db)).map(Object.values)).toEqual([
      ['1', 'yes', 2.5, 'mine'],
      ['2', null, 3, 'new'],
    ]);
  });

  it('changes nothing if one row breaks a constraint', async () => {
    const db = await create();
    await db.query("CREATE TABLE shop (sku text, price real CHECK (price > 0)); INSERT INTO shop VALUES ('a', 1)");
    const items = [
      { sku: 'a', price: 2, extra: 1 },
      { sku: 'b', price: -1 },
    ];
    for (const deliver of [upsert, replace]) await expect(deliver(db, items)).rejects.toThrow(/Can't write.*check/i);
    expect(await rowsIn(db)).toEqual([{ sku: 'a', price: 1 }]);
  });

  it('refuses too many columns, and a view in place of the table', async () => {
    const db = await create();
    const wide = (from, count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${from + n}`, 'x']));
    await upsert(db, [{ sku: 'a', ...wide(0, 1000) }]);
    await expect(upsert(db, [wide(1000, 1000)])).rejects.toThrow(/over 1,\d99 columns, the limit.*nest the fields/);
    await db.query('DROP TABLE shop; CREATE VIEW shop AS SELECT 1 AS sku');
    await expect(runWith().open({ append: [db.url] })).rejects.toThrow(/view "shop"|"shop" is not a table/);
  });

  it('lets two spiders deliver at once', async () => {
    const db = await create();
    const runs = ['shop', 'other', 'shop'].map((spider) => Object.assign(runWith().record, { spider }));
    await Promise.all(
      runs.map((record) => Object.assign(new Run(), { record }).attempt({ append: [db.url] }, [{ n: 1 }])),
    );
    expect(await db.query('SELECT n FROM shop UNION ALL SELECT n FROM other')).toHaveLength(3);
  });

  it.each(['output', 'overwrite'])('holds back a failed run until it is accepted (%s)', async (option) => {
    const [db, shop] = await Promise.all([create(), dailyShop({ key: 'sku' })]);
    await shop.crawl({ [option]: db.url });
    const before = await rowsIn(db);
    expect(before).toHaveLength(6);
    shop.day = { answer: (path) => (path === '/' ? '<a href="/p/77">One</a>' : undefined) };
    const { error, summary } = await shop.crawl({ [option]: db.url });
    expect(error.message).toMatch(/is left as it was, since it takes only a good run's items/);
    expect(await rowsIn(db)).toEqual(before);
    db.givePassword?.();
    await accept(shop.spider, summary.run, { settings: shop.settings });
    expect(await rowsIn(db)).toEqual([...(option === 'output' ? before : []), { sku: '/p/77', price: '$5' }]);
  });
}
