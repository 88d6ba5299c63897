import { existsSync, readFileSync } from 'node:fs';
import { parquetMetadata } from 'hyparquet';
import { expect, it } from 'vitest';
import { range } from '../../support/crawling.js';
import { Run } from '../../support/outputs.js';

const sparse = (count, width) => range(count, (n) => ({ [`f${n % width}`]: n }));

it('keeps the row groups of a sparse Parquet file few, since the footer has each column of each', async () => {
  const run = await new Run().attempt({ replace: ['a.parquet'] }, sparse(2000, 600));
  const { row_groups: groups } = parquetMetadata(new Uint8Array(readFileSync(run.path('a.parquet'))).buffer);
  expect(groups).toHaveLength(1);
  const filled = (row) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));
  expect((await run.read('a.parquet')).map(filled)).toEqual(sparse(2000, 600));
});

it.each([
  ['a.csv', 16_385, 16_385, 'over 16,384 field names'],
  ['a.parquet', 16_385, 16_385, 'over 16,384 field names'],
  ['a.parquet', 22_000, 16_000, '128,000 column chunks'],
])('refuses %s for %i items with %i names, and still has the items', async (name, count, width, reason) => {
  const run = new Run();
  await expect(run.attempt({ replace: [name] }, sparse(count, width))).rejects.toThrow(reason);
  expect(existsSync(run.path(name))).toBe(false);
  await run.attempt({ replace: ['a.jsonl'] }, []);
  expect(await run.read('a.jsonl')).toHaveLength(count);
});
