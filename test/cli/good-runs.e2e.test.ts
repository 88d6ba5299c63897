import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parseLines } from '../support/harness.js';
import { project } from './good-runs.fixtures.js';

it('keeps the file through a kill, a Ctrl-C and a reparse of the unfinished crawl', async () => {
  const { folder, read, crawl, reparse, signalled, good } = await project();
  await signalled('SIGKILL');
  const { status, stderr } = await signalled('SIGINT');
  expect([status, parseLines(read('o.run-2.jsonl')).length]).toEqual([130, 3]);
  expect(stderr).toContain('are in o.run-2.jsonl');
  expect([(await reparse()).status, read(), read('sink')]).toEqual([1, good, '$4 '.repeat(6)]);
  expect([(await crawl()).status, read()]).toEqual([0, expect.stringContaining('late')]);
  expect(readdirSync(folder)).not.toContain('o.run-2.jsonl');
});
