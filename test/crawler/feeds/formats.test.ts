import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { parquetMetadata } from 'hyparquet';
import { describe, expect, it } from 'vitest';
import { ALL_FILES, numbered, parseXml, Run } from '../../support/outputs.js';
import { itemsOf, nastyName, nastyText, SEEDED, written } from './formats.fixtures.js';

it('writes every format at once, across many batches', async () => {
  const items = numbered(0, 12_000);
  const run = new Run();
  const outputs = await run.open({ replace: ALL_FILES });
  for (let at = 0; at < items.length; at += 100) run.commit(items.slice(at, at + 100));
  await outputs.close('succeeded');
  for (const name of ALL_FILES) expect(JSON.stringify(await run.read(name)), name).toBe(JSON.stringify(items));
  expect(run.notes).toEqual([]);
});

it.each(ALL_FILES)('writes a valid %s for a run with no items', async (name) => {
  expect(await (await written(name, [])).read(name)).toEqual([]);
});

describe.each(['a.jsonl', 'a.json'])('%s', (name) => {
  it('keeps any value exactly, and holds no raw control character', async () => {
    const property = fc.asyncProperty(itemsOf(nastyName, fc.oneof(nastyText, fc.jsonValue())), async (items) => {
      const run = await written(name, items);
      expect(JSON.stringify(await run.read(name))).toBe(JSON.stringify(items));
      expect(run.text(name)).not.toMatch(/[^\P{Cc}\n]|\u2028/u);
    });
    await fc.assert(property, SEEDED);
  });
});

describe('CSV', () => {
  it('writes cells by key, with a field first seen in the last item', async () => {
    const run = await written('a.csv', [
      { a: 1, b: false },
      { b: null, a: '' },
      {},
      { late: { x: [1, 'two'] }, a: -2.5 },
    ]);
    expect(run.text('a.csv')).toBe('a,b,late\n1,false,\n"",,\n,,\n-2.5,,"{""x"":[1,""two""]}"\n');
  });

  it('keeps a row whose only cell is empty', async () => {
    expect(await (await written('a.csv', [{ a: null }, { a: 'x' }])).read('a.csv')).toEqual([{ a: '' }, { a: 'x' }]);
    expect(await (await written('a.csv', [{}, {}])).read('a.csv')).toHaveLength(2);
  });

  it('keeps formulas as text in cells and headings, and says so', async () => {
    const formulas = ['=1+1', '+1', '-1+1', '@SUM(A1)', '\t=1', '\rx', ' \n=1', '＝1', "'=1"];
    const harmless = [-5, '-5.25', 'a=b', "'tis"];
    const run = await written(
      'a.csv',
      [...formulas, ...harmless].map((value) => ({ '=name': value })),
    );
    const cells = [...formulas.map((text) => `'${text}`), ...harmless.map(String)];
    expect(parse(run.text('a.csv')).flat()).toEqual(["'=name", ...cells]);
    expect(run.notes).toEqual([expect.stringMatching(/^In a.csv, .*formula.*\("=name"\)/)]);
  });

  it('follows its settings', async () => {
    const settings = { csvBom: true, csvDelimiter: ';', csvEscapeFormulas: false };
    expect((await written('a.csv', [{ a: '=1', b: 'x,y' }], settings)).text('a.csv')).toBe('\ufeffa;b\n=1;"x,y"\n');
  });

  it('says when it replaces half a surrogate pair', async () => {
    const run = await written('a.csv', [{ a: 'x\ud83d' }]);
    expect(await run.read('a.csv')).toEqual([{ a: 'x\ufffd' }]);
    expect(run.notes).toEqual([expect.stringMatching(/surrogate.*\("a"\)/)]);
  });
});

describe('XML', () => {
  it('nests lists and objects, and marks null', async () => {
    const run = await written('a.xml', [{ n: 1, ok: false, no: null, tags: ['a', ['b']], 价格: { 'per kg': '<2' } }]);
    expect(run.text('a.xml').split('\n')[2]).toBe(
      '<item><n>1</n><ok>false</ok><no nil="true"/><tags><value>a</value><value><value>b</value></value></tags>' +
        '<价格><field name="per kg">&lt;2</field></价格></item>',
    );
  });

  it('is well-formed, and loses nothing, with any text and any name', async () => {
    const exact = (json, plain) => (json === undefined ? plain : JSON.parse(json));
    const entryOf = ({ name, attributes, text }) => [
      exact(attributes['name-json'], attributes.name ?? name),
      exact(attributes.json, text),
    ];
    const property = fc.asyncProperty(itemsOf(nastyName, nastyText), async (items) => {
      const text = (await written('a.xml', items)).text('a.xml');
      expect(parseXml(text).children.map(({ children }) => children.map(entryOf))).toEqual(items.map(Object.entries));
      expect(text).not.toMatch(/[^\P{Cc}\n\t]/u);
    });
    await fc.assert(property, SEEDED);
  });

  it('says when it replaces a character', async () => {
    const run = await written('a.xml', [{ a: 'x\0y' }]);
    expect(await run.read('a.xml')).toEqual([{ a: 'x\ufffdy' }]);
    expect(run.notes).toEqual([expect.stringMatching(/XML can't hold.*\("a"\)/)]);
  });
});

describe('Parquet', () => {
  const metadataOf = (run) => parquetMetadata(new Uint8Array(readFileSync(run.path('a.parquet'))).buffer);

  it('gives each column a type that holds all its values', async () => {
    const items = [
      { small: 1, big: 1, real: 1, flag: false, text: '1', mixed: 1, nested: ['a'], none: null },
      { small: -2, big: 2 ** 40, real: 0.1, flag: true, text: '', mixed: '1', nested: { a: 1 }, none: null },
    ];
    const run = await written('a.parquet', items);
    expect(await run.read('a.parquet')).toEqual(items.map((item) => ({ ...item, big: BigInt(item.big) })));
    const types = metadataOf(run).schema.map(({ type, converted_type }) => converted_type ?? type);
    expect(types.slice(1)).toEqual(['INT32', 'INT64', 'DOUBLE', 'BOOLEAN', 'UTF8', 'JSON', 'JSON', 'UTF8']);
    expect(run.notes).toEqual([expect.stringMatching(/several types.*\("mixed"\)/)]);
  });

  it('keeps a type and a field that first appear after many row groups', async () => {
    const items = Array.from({ length: 2500 }, (_, n) => ({ n, text: String(n).repeat(1000) }));
    const run = await written('a.parquet', [...items, { n: 'n/a', late: true }]);
    const rows = await run.read('a.parquet');
    expect(metadataOf(run).row_groups.length).toBeGreaterThan(1);
    expect(rows.slice(-2)).toEqual([
      { ...items.at(-1), late: null },
      { n: 'n/a', text: null, late: true },
    ]);
  });

  it('takes the names of Object.prototype for ordinary fields', async () => {
    const run = await written('a.parquet', ['{"constructor":"c","nested":{"__proto__":{"x":1}}}', '{"__proto__":"p"}']);
    const [first, second] = await run.read('a.parquet');
    expect(metadataOf(run).schema.map(({ name }) => name)).toEqual(['root', 'constructor', 'nested', '__proto__']);
    expect([first.constructor, second.constructor]).toEqual(['c', null]);
    expect(JSON.stringify(first.nested)).toBe('{"__proto__":{"x":1}}');
  });
});
