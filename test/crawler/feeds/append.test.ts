import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readTable } from '../../../src/crawler/feeds/exporters/csv-table.js';
import { JsonArray } from '../../../src/crawler/feeds/exporters/json-array.js';
import { JsonLines } from '../../../src/crawler/feeds/exporters/json-lines.js';
import { Xml } from '../../../src/crawler/feeds/exporters/xml.js';
import { scratchFolder } from '../../support/harness.js';
import { ALL_FILES, appended, numbered, Run } from '../../support/outputs.js';

const ITEM = { sku: 'B', name: 'Œuf' };
const utf16 = (text) => Buffer.from(text, 'utf16le');
const latin1 = (text) => Buffer.from(text, 'latin1');

it.each(ALL_FILES.filter((name) => name !== 'a.parquet'))('appends to %s run after run', async (name) => {
  const folder = scratchFolder();
  for (const items of [[], numbered(0, 2), [], numbered(2, 5)])
    await new Run(folder).attempt({ append: [name] }, items);
  expect(await new Run(folder).read(name)).toEqual(numbered(0, 5));
});

// prettier-ignore
describe.each([
  ['a.jsonl', 'no last newline', '{"a":1}', '{"a":1}\n{"sku":"B","name":"Œuf"}\n'],
  ['a.jsonl', 'a BOM and CRLF', '\ufeff{"a":1}\r\n', '\ufeff{"a":1}\r\n{"sku":"B","name":"Œuf"}\r\n'],
  ['a.json', 'indentation', '[\n  {\n    "a": "],"\n  }\n]', '[\n  {\n    "a": "],"\n  },\n{"sku":"B","name":"Œuf"}\n]\n'],
  ['a.json', 'an empty array and a BOM', '\ufeff [ ]\r\n\r\n', '\ufeff [\n{"sku":"B","name":"Œuf"}\n]\n'],
  ['a.xml', 'an empty root', '<items a="é" />', '<items a="é" >\n<item><sku>B</sku><name>Œuf</name></item>\n</items>'],
  ['a.xml', 'a comment at the end', '\ufeff<items>é</items ><!-- </items> -->', '\ufeff<items>é<item><sku>B</sku><name>Œuf</name></item>\n</items ><!-- </items> -->'],
  ['a.csv', 'a BOM, CRLF and no last newline', '\ufeffsku,name\r\nA,x', '\ufeffsku,name\r\nA,x\r\nB,Œuf\r\n'],
  ['a.csv', 'CR alone', 'sku,name\rA,x\r', 'sku,name\rA,x\rB,Œuf\r'],
  ['a.csv', 'semicolons, and commas in its cells', 'sku;price, EUR;name\nA;1,5;x\n', 'sku;price, EUR;name\nA;1,5;x\nB;;Œuf\n'],
  ['a.csv', 'a sep= line', 'sep=;\nname;sku\n', 'sep=;\nname;sku\nŒuf;B\n'],
  ['a.csv', 'quoted columns in another order', '"name","my note","sku"\n"x\r\ny","",A\n', '"name","my note","sku"\n"x\r\ny","",A\nŒuf,,B\n'],
  ['a.csv', 'tidied headings', 'SKU, Name \nA,x\n', 'SKU, Name \nA,x\nB,Œuf\n'],
  ['a.csv', 'a column too few, and a short row', 'sku;z\r\n"A\n";1\r\nC\r\n', 'sku;z;name\r\n"A\n";1;\r\nC;;\r\nB;;Œuf\r\n'],
  ['a.csv', 'blank lines around it', '\nsku,name\nA,x\n\n\n', '\nsku,name\nA,x\nB,Œuf\n'],
  ['a.csv', 'an index column and empty ones', ',sku,name,,\n0,A,x,,\n', ',sku,name,,\n0,A,x,,\n,B,Œuf,,\n'],
  ['a.csv', 'a title as wide as its header', 'Price list,2026-01-01\nsku,name\nA,x\n', 'Price list,2026-01-01\nsku,name\nA,x\nB,Œuf\n'],
  ['a.csv', 'a title with another delimiter', 'Prices, new\nname;sku\nx;A\n', 'Prices, new\nname;sku\nx;A\nŒuf;B\n'],
  ['a.csv', 'a padded title and a gap', 'Prices,,\n,,\nsku,z,name\n', 'Prices,,\n,,\nsku,z,name\nB,,Œuf\n'],
  ['a.csv', 'notes that name a field', 'Name:,x\nname,List\n\nSKU,Name,z\nA,x,1\n', 'Name:,x\nname,List\n\nSKU,Name,z\nA,x,1\nB,Œuf,\n'],
  ['a.csv', 'a title above one column', 'Prices\nsku\nA\n', 'Prices\nsku,name\nA,\nB,Œuf\n'],
  ['a.csv', "a title that is a field's name", 'Name,2026-01-01\nsku,z\nA,1\n', 'Name,2026-01-01\nsku,z,name\nA,1,\nB,,Œuf\n'],
  ['a.csv', 'its header twice', 'sku,name\nsku,name\nA,x\n', 'sku,name\nsku,name\nA,x\nB,Œuf\n'],
  ['a.csv', 'years for headings', 'sku,2025\nname,1\n', 'sku,2025,name\nname,1,\nB,,Œuf\n'],
  ['a.csv', 'a clear header of other fields', 'Town,Size\nUlm,3\n', 'Town,Size,sku,name\nUlm,3,,\n,,B,Œuf\n'],
  ['a.csv', 'only a BOM', '\ufeff', '\ufeffsku,name\nB,Œuf\n'],
  ['a.csv', 'UTF-16 and tabs', utf16('\ufeffname\tsku\r\né\tA\r\n'), utf16('\ufeffname\tsku\r\né\tA\r\nŒuf\tB\r\n')],
  ['a.csv', 'big-endian UTF-16', utf16('\ufeffsku,name\n').swap16(), utf16('\ufeffsku,name\nB,Œuf\n').swap16()],
  ['a.csv', 'mixed line ends, and quotes inside a cell', 'sku,name\r\nA,5" é\nC,"x"y\r"D\r",""\r\n', 'sku,name\r\nA,5" é\nC,"x"y\r"D\r",""\r\nB,Œuf\r\n'],
])('%s with %s', (name, _, old, expected) => {
  it('takes more items', async () => {
    expect(readFileSync((await appended(name, old, [ITEM])).path(name))).toEqual(Buffer.from(expected));
  });

  it('stays as it is when there are none', async () => {
    expect(readFileSync((await appended(name, old, [])).path(name))).toEqual(Buffer.from(old));
  });
});

it.each(['a.json', 'a.xml', 'a.csv'])('takes %s for empty if it holds only white space', async (name) => {
  expect(await (await appended(name, '\r\n', [ITEM])).read(name)).toEqual([ITEM]);
});

it('converts a CSV file whose legacy encoding is named', async () => {
  const run = await appended('a.csv', latin1('sku;name\r\nA;\xe9 \x80\r\n'), [{ name: '東' }], {
    csvLegacyEncoding: 'windows-1252',
  });
  expect(run.text('a.csv')).toBe('\ufeffsku;name\r\nA;é €\r\n;東\r\n');
  expect(run.notes).toEqual([expect.stringContaining('converted from windows-1252')]);
});

it('writes a decimal comma in just the columns that clearly have one', async () => {
  const old = 'comma;point;unclear\n1.234,5;1.5;1,234\n';
  const run = await appended('a.csv', old, [{ comma: 9.5, point: 9.5, unclear: 9.5 }, { comma: '9.5' }]);
  expect(run.text('a.csv')).toBe(`${old}9,5;9.5;9.5\n9.5;;\n`);
  expect(run.notes).toEqual([expect.stringMatching(/decimal comma.*\("comma"\)/)]);
});

it('finds a heading whether or not its apostrophe was kept', async () => {
  const run = await appended('a.csv', "'=a,=b\n", [{ '=b': 2, '=a': 1 }]);
  expect(run.text('a.csv')).toBe("'=a,=b\n1,2\n");
});

it('keeps apart fields that differ only in case', async () => {
  const run = await appended('a.csv', 'name\nx\n', [{ Name: 1, name: 2 }]);
  expect(run.text('a.csv')).toBe('name,Name\nx,\n2,1\n');
  expect(run.notes).toEqual(['In a.csv, the header got new columns ("Name").']);
});

it.each([
  ['a.jsonl', '{"a":1}\n{"a":', /last line is cut short/],
  ['a.jsonl', '[\n{"a":1}\n]\n', /isn't JSON Lines/],
  ['a.jsonl', utf16('\ufeff{"a":1}\r\n'), /UTF-16/],
  ['a.jsonl', latin1('{"a":"\xe9"}\n'), /not valid UTF-8/],
  ['a.jsonl', gzipSync('{}\n'), /compressed with gzip/],
  ['a.jsonl.gz', '{}\n', /isn't a whole gzip file/],
  ['a.json.gz', gzipSync('[]').subarray(0, -4), /isn't a whole gzip file/],
  ['a.json', '{"a":[1]}', /isn't a JSON array/],
  ['a.json', '[{"a":1},', /cut short/],
  ['a.json', '[{"a":1},]', /isn't valid JSON/],
  ['a.json', '[1]\n[2]', /more text after/],
  ['a.xml', '<items><item>', /cut short/],
  ['a.xml', '<items>\n<a></b></items>', /well-formed XML, at line 2/],
  ['a.xml', '<items/><items/>', /more than one root/],
  ['a.xml', '<urlset/>', /root element is <urlset>/],
  ['a.xml', '<?xml version="1.0" encoding="ISO-8859-1"?><items/>', /declares the encoding ISO-8859-1/],
  ['a.csv', latin1('name\n\xe9\n'), /legacy encoding.*csvLegacyEncoding/],
  ['a.csv', 'a,b\n"1,2\n', /never closed/],
  ['a.csv', 'Prices\n1;2\n', /row 2 has more cells.*title/],
  ['a.csv', 'Prices,,\n1,2,3\n', /doesn't name every column/],
  ['a.csv', 'a,b,a\n', /names the column "a" twice/],
  ['a.csv', '{"a":1,"b":2}\n', /holds JSON/],
  ['a.csv', utf16('sku,name\n'), /UTF-16 with no BOM/],
  ['a.csv', 'PK\x03\x04', /Excel workbook/],
  ['a.parquet', 'PAR1', /can't be added to/],
])('refuses %s that holds %j before the run, and touches nothing', async (name, old, reason) => {
  const run = new Run(scratchFolder({ [name]: old }));
  const opening = run.open({ append: ['first.jsonl', name] });
  await expect(opening).rejects.toThrow(reason);
  await expect(opening).rejects.toThrow(`Can't append to ${run.path(name)}: `);
  expect(readFileSync(run.path(name))).toEqual(Buffer.from(old));
  expect(() => run.text('first.jsonl')).toThrow('ENOENT');
});

it.each([
  'A1,Tea,2.50\nA2,Milk,1.20\n',
  'Tea,Green\nCoffee,Black\n',
  'tea,green\n',
  'Price list,2026-01-01\nA1,2.50\n',
  'Price list,Spring\nArticle,Cost\nA1,2.50\n',
  'A1,Tea\nA2,name\n',
])('refuses a CSV file with no header for the items, %j, and leaves it as it is', async (old) => {
  const run = new Run(scratchFolder({ 'a.csv': old }));
  await expect(run.attempt({ append: ['a.csv'] }, [ITEM])).rejects.toThrow(/names none of the items' fields.*"sku"/);
  expect(run.text('a.csv')).toBe(old);
});

it.each(['', 'Price list,Spring\na,z\n'])('adds other fields after a pause to a CSV file that held %j', async (old) => {
  const run = await new Run(scratchFolder({ 'a.csv': old })).attempt(
    { append: ['a.csv'] },
    [{ a: 'x', z: 1 }],
    'paused',
  );
  await run.attempt({ append: ['a.csv'] }, [{ b: 'y' }]);
  expect(run.text('a.csv')).toBe(`${old.replace('a,z\n', '')}a,z,b\nx,1,\n,,y\n`);
});

describe('reads old content the same wherever its chunks end', () => {
  const inChunks = (text, size) => () => {
    const bytes = Buffer.from(text);
    return Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) => bytes.subarray(n * size, (n + 1) * size));
  };
  const table = async (old) => ({ ...(await readTable(old, { csvDelimiter: ',' })), rows: null });

  it.each([
    ['JSON', (old) => new JsonArray().inspect(old), '\ufeff [ {"a": "\\\\", "😀": "\\"],"} , [1, 2],\n3 \n] \n'],
    ['JSON Lines', (old) => new JsonLines().inspect(old), '\ufeff{"a":"😀"}\r\n\r\n{}\r\n{}'],
    [
      'XML',
      (old) => new Xml().inspect(old),
      '\n<items><item>😀</item><item/><item><![CDATA[<]]></item></items> <!--é-->',
    ],
    ['CSV', table, '\ufeffa;"b"\r\n"😀""\r\n";"x"\r\n;\r\n1;""'],
  ])('%s', async (_, inspect, text) => {
    const whole = await inspect(inChunks(text, 1000));
    expect(whole.records).toBe(3);
    for (let size = 1; size < 20; size++) expect(await inspect(inChunks(text, size))).toEqual(whole);
  });

  it('accepts just the arrays that JSON.parse accepts', async () => {
    const tokens = fc.array(fc.constantFrom('[', ']', ',', ',', '1', '1', '{}', '"]"', ' ', '}', '\u00a0'), {
      maxLength: 6,
    });
    const property = fc.asyncProperty(tokens, fc.integer({ min: 1, max: 5 }), async (parts, size) => {
      const text = `[${parts.join('')}]`;
      const [ours, theirs] = await Promise.allSettled([
        new JsonArray().inspect(inChunks(text, size)).then(({ records }) => records),
        (async () => JSON.parse(text).length)(),
      ]);
      expect(ours.value).toBe(theirs.value);
    });
    await fc.assert(property, { seed: 8, numRuns: 2000 });
  });
});
