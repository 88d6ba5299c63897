import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { Store } from '../../../src/crawler/storage/store.js';
import { CHECKOUT, scratchFolder } from '../../support/harness.js';

it('opens a store while the last other process is closing it', async () => {
  const folder = join(scratchFolder(), '.weir');
  await new Store(folder).close();
  const script = `
    const { Store } = await import('${pathToFileURL(join(CHECKOUT, 'build/crawler/storage/store.js')).href}');
    let opened = 0;
    for (; opened < 200; opened++) await new Store(process.argv[1]).close();
    console.log(opened);`;
  const reopen = () => promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, folder]);
  expect((await Promise.all([reopen(), reopen(), reopen()])).map(({ stdout }) => Number(stdout))).toEqual([
    200, 200, 200,
  ]);
});
