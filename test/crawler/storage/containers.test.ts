import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Environment } from '../../../src/crawler/storage/environment.js';
import { range } from '../../support/crawling.js';
import { scratchFolder } from '../../support/harness.js';

it('lets a file have a reader for each thread of several large reparses', async () => {
  const path = join(scratchFolder(), 'pages.mdb');
  const writer = new Environment(path);
  writer.table('cache', 'string').putSync('key', 'value');
  const readers = range(300, () => new Environment(path, 'read'));
  const values = readers.map((reader) => reader.table('cache', 'string').get('key'));
  for (const environment of [...readers, writer]) await environment.close();
  expect(new Set(values)).toEqual(new Set(['value']));
});
