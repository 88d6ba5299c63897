import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { FileRepair } from '../../src/tools/fix-text/stream.js';
import { encodeAs } from '../support/languages.js';

const PADDING = `${' '.repeat(70)}\r\n`;

async function repaired(bytes, options, chunkSize = 1) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkSize) }, (_, at) =>
    bytes.subarray(at * chunkSize, (at + 1) * chunkSize),
  );
  const repair = new FileRepair({ onRepair() {}, ...options });
  return { repair, output: await buffer(repair.run(Readable.from(chunks))) };
}

const CASES = [
  [
    'jsonl',
    '{"z":12345678901234567890, "1":1.0,"a":["cafÃ©\\/","né"]}\r\n\r\n{"cut":"cafÃ©',
    '{"z":12345678901234567890, "1":1.0,"a":["café\\/","né"]}\r\n\r\n{"cut":"cafÃ©',
  ],
  [
    'jsonl',
    '{"a":"caf\\u00c3\\u00a9\\n\\u00f0\\u0178\\u201c\\u0161","b":"\\u00E9"}\n',
    '{"a":"caf\\u00e9\\n\\ud83d\\udcda","b":"\\u00E9"}\n',
  ],
  ['jsonl', '{"clÃ©":1}\n{"clÃ©":1,"clé":2}\n', '{"clé":1}\n{"clÃ©":1,"clé":2}\n'],
  [undefined, '[\n  {\n    "a": "caf\\u00c3\\u00a9"\n  }\n]', '[\n  {\n    "a": "caf\\u00e9"\n  }\n]'],
  ['csv', 'sep=;\r007;"itâ€™s ""x""\nMÃ¼ller";né;pÃ¥;5" x\r', 'sep=;\r007;"it’s ""x""\nMüller";né;på;5" x\r'],
  ['text', 'né\r\ncafÃ©\n\nÐ¼Ð¸Ñ€', 'né\r\ncafé\n\nмир'],
];

it.each(CASES)(
  'changes nothing but the mojibake in %s, however the file is saved or cut (%#)',
  async (format, input, expected) => {
    for (const [name, bom] of [
      ['utf-8', ''],
      ['utf-8', '\ufeff'],
      ['utf-16le', '\ufeff'],
      ['utf-16be', '\ufeff'],
    ]) {
      for (const chunkSize of format === undefined ? [4096] : [1, 7, 4096]) {
        const { output } = await repaired(encodeAs(name, bom + PADDING + input), { format }, chunkSize);
        expect(output.toString('latin1')).toBe(encodeAs(name, bom + PADDING + expected).toString('latin1'));
      }
    }
  },
);

it("copies lines that aren't UTF-8, and converts them when told their encoding", async () => {
  const bytes = encodeAs('windows-1252', 'name\r\nMüller,cafÃ©\r\n');
  const { repair, output } = await repaired(bytes, { format: 'csv' });
  expect([output, repair.unread.first]).toEqual([bytes, 2]);
  const converted = await repaired(bytes, { format: 'csv', encoding: 'windows-1252' });
  expect(converted.output.toString()).toBe('\ufeffname\r\nMüller,café\r\n');
});

it('refuses UTF-16 with no BOM, and converts it when told its encoding', async () => {
  const bytes = encodeAs('utf-16le', 'cafÃ©\n');
  await expect(repaired(bytes, {})).rejects.toThrow('UTF-16 with no BOM');
  expect((await repaired(bytes, { encoding: 'utf-16le' })).output.toString()).toBe('café\n');
});
