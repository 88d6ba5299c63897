import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeNeeding } from '../../support/needs.js';
import { Run } from '../../support/outputs.js';

const PYTHON = ['/usr/bin/python3', 'python3'].find((name) => spawnSync(name, ['-c', 'import openpyxl']).status === 0);

/** openpyxl leaves the standard's `_x0001_` escapes to its caller. A formula would come back as a list. */
const READ = `import json, sys, openpyxl
from openpyxl.utils.escape import unescape
def read(cell):
    return [cell.value] if cell.data_type == 'f' else unescape(cell.value) if isinstance(cell.value, str) else cell.value
print(json.dumps([[read(cell) for cell in row] for row in openpyxl.load_workbook(sys.argv[1]).active.rows]))`;

const write = (items) => new Run().attempt({ replace: ['a.xlsx'] }, items);
const rowsOf = (run) => JSON.parse(execFileSync(PYTHON, ['-c', READ, run.path('a.xlsx')], { encoding: 'utf8' }));
const wide = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, n]));

describeNeeding('Python with openpyxl', PYTHON !== undefined, 'Excel files', () => {
  it('keeps text as the text that it is', async () => {
    const texts = [
      'Café 日本 😀',
      '+44 20 7946 0958',
      '00123',
      '7301234567890123457',
      '=1+1',
      '@SUM(A1)',
      '1/2',
      'TRUE',
    ];
    texts.push(
      ' a\tb\r\nc ',
      '<b>&amp;]]>',
      '\0\x01\x1f\uffff',
      '_x0041_',
      '_x005F_x0041_',
      '_x0041\x01',
      'é'.repeat(32_767),
    );
    const run = await write(texts.map((text) => ({ '=A1': text })));
    expect(rowsOf(run).flat()).toEqual(['=A1', ...texts]);
    expect(run.notes).toEqual([]);
  });

  it('keeps numbers and booleans, and makes text of what Excel would change', async () => {
    const run = await write([
      { n: 999_999_999_999_999, x: -1.5e-7, ok: false, none: null },
      { tags: ['a'], ok: true, n: 1_234_567_890_123_456, none: '\ud800' },
    ]);
    expect(rowsOf(run)).toEqual([
      ['n', 'x', 'ok', 'none', 'tags'],
      [999_999_999_999_999, -1.5e-7, false, null, null],
      ['1234567890123456', null, true, '\ufffd', '["a"]'],
    ]);
    expect(run.notes.join('\n')).toMatch(/over 15 digits.*"n"[^]*surrogate.*"none"/);
  });

  it('writes the widest sheet, and an empty one', async () => {
    expect(rowsOf(await write([wide(16_384)]))).toEqual([Object.keys(wide(16_384)), Object.values(wide(16_384))]);
    expect(rowsOf(await write([]))).toEqual([]);
  });

  it('writes a resumed run again, and refuses to add to any other workbook', async () => {
    const run = await new Run().attempt({ append: ['a.xlsx'] }, [{ n: 1 }], 'paused');
    expect(rowsOf(await run.attempt({ append: ['a.xlsx'] }, [{ n: 2 }]))).toEqual([['n'], [1], [2]]);
    await expect(new Run(run.folder).open({ append: ['a.xlsx'] })).rejects.toThrow(/Can't append.*replace it with -O/);
  });
});

it.each([
  [
    /"text" has 32,768 characters in cell B3, and Excel's limit is 32,767/,
    () => [{ n: 1 }, { text: 'x'.repeat(32_768) }],
  ],
  [/over 16,384 field names, the limit for Excel/, () => [wide(16_385)]],
  [/Excel's limit is 1,048,576 rows/, () => Array(1_048_576).fill('{}')],
])('refuses what Excel would cut off: %s', async (reason, items) => {
  const run = new Run();
  await expect(run.attempt({ replace: ['a.xlsx'] }, items())).rejects.toThrow(reason);
  expect(existsSync(run.path('a.xlsx'))).toBe(false);
});
