import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Run } from '../../support/outputs.js';
import { itemsOf, nastyName, nastyText, SEEDED, written } from './formats.fixtures.js';

describe('CSV', () => {
  it('gives back any text, also over two runs that append', async () => {
    const wellFormed = (text) => text.isWellFormed();
    const batch = itemsOf(nastyName.filter(wellFormed), nastyText.filter(wellFormed));
    const unescape = (cell) => cell.replace(/^'(?='*(?:[\t\r]|\s*[=+\-@]))/, '');
    const filled = (entries) => entries.filter(([, value]) => value !== '').sort();
    const property = fc.asyncProperty(batch, async (items) => {
      const { folder } = await written('a.csv', items);
      const run = await new Run(folder).attempt({ append: ['a.csv'] }, items.toReversed());
      const [header, ...rows] = parse(run.text('a.csv'), { record_delimiter: '\n' }).map((row) => row.map(unescape));
      expect(rows.map((row) => filled(row.map((cell, index) => [header[index], cell])))).toEqual(
        [...items, ...items.toReversed()].map((item) => filled(Object.entries(item))),
      );
    });
    await fc.assert(property, { ...SEEDED, numRuns: 100 });
  });
});
