/**
 * release-0452c00/store was written by that release, in format 1. It holds a finished crawl, a reparse of it, and a crawl
 * that paused after three pages. When a change breaks these tests, mend the change and leave the files as they are.
 */
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { LEFT_AT_PAUSE, openStoredProject } from './release.fixtures.js';

const oldProject = () => openStoredProject('release-0452c00/store');

it('opens with its runs and pages whole', async () => {
  const { run } = await oldProject();
  const { stdout } = await run('runs');
  expect(stdout).toMatch(/^1 +shop +crawl .* 8 +7 +1\b/m);
  expect(stdout).toMatch(/^2 +shop +reparse of 1 .* 8 +7 +1\b/m);
  expect(stdout).toMatch(/^3 +shop +crawl .* 3 +2 +0\b.*unfinished/m);
  expect(await run('cache', 'verify')).toMatchObject({ status: 0, stdout: 'Checked 14 pages: none damaged.\n' });
});

it('replays to the same items with no request', async () => {
  const { log, expectAllItems } = await oldProject();
  expect(await expectAllItems('reparse', 'shop', '--run', '1')).toContain('No changes');
  expect(log).toEqual([]);
});

it('resumes with its cookie, its waiting POST and its headers, and repeats no page', async () => {
  const { folder, log, run, expectAllItems, takePageLog } = await oldProject();
  const { status, stderr } = await run('crawl', 'shop', '-O', join(folder, 'items.jsonl'));
  expect(status, stderr).toBe(0);
  expect(takePageLog()).toEqual(LEFT_AT_PAUSE);
  expect(await expectAllItems('reparse', 'shop')).toContain('No changes');
  expect(log).toEqual([]);
});

it('lets a new crawl revalidate its pages, and still replays after that', async () => {
  const { log, expectAllItems } = await oldProject();
  await expectAllItems('crawl', 'shop', '--fresh');
  expect(log).toEqual(expect.arrayContaining(['GET / 304', 'GET /cafetiere 304', 'GET /tray 304']));
  await expectAllItems('reparse', 'shop');
  await expectAllItems('reparse', 'shop', '--run', '1');
});
