import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { importBytes, responseRecord, responsesIn } from '../../support/archives.js';
import { range } from '../../support/crawling.js';
import { scratchFolder } from '../../support/harness.js';

/** It doesn't compress, so it is stored as it is. */
export const noise = (seed, length) => createHash('shake256', { outputLength: length }).update(seed).digest();
export const logsOf = (dataDir) => readdirSync(join(dataDir, 'pages')).map((name) => join(dataDir, 'pages', name));
export const sizeOf = (dataDir) =>
  [join(dataDir, 'pages.mdb'), ...logsOf(dataDir)].reduce((sum, file) => sum + statSync(file).size, 0);
export const bodiesOf = async (dataDir, id) => (await responsesIn(dataDir, id)).map(({ body }) => body.toString('hex'));

/** Run 1 is large, and run 2 shares a few of its bodies. */
export async function twoRuns() {
  const folder = scratchFolder();
  const dataDir = join(folder, '.weir');
  const pages = (from, amount) =>
    Buffer.concat(range(amount, (n) => responseRecord(`http://a.test/${n}`, noise(`${from + n}`, 20_000))));
  await importBytes(pages(0, 200), { dataDir });
  await importBytes(pages(195, 10), { dataDir });
  return { folder, dataDir, kept: await bodiesOf(dataDir, 2) };
}
