/**
 * format-2/store was written by version 0.2.0. It holds a finished crawl, a reparse of it, and a crawl that paused after
 * three pages. The shop's pages had a common footer, so most are packed against a dictionary. When a change breaks these
 * tests, mend the change and leave the files as they are.
 */
import { expect, it } from 'vitest';
import { SPIDER } from './format-2/spider.mjs';
import { LEFT_AT_PAUSE, openStoredProject } from './release.fixtures.js';

it('opens with its runs and pages whole, and replays to the same items with no request', async () => {
  const { log, run, expectAllItems } = await openStoredProject('format-2/store', SPIDER);
  const { stdout } = await run('runs');
  expect(stdout).toMatch(/^1 +shop +crawl .* 8 +7 +1 +good$/m);
  expect(stdout).toMatch(/^2 +shop +reparse of 1 .* 8 +7 +1 +good, baseline$/m);
  expect(stdout).toMatch(/^3 +shop +crawl .* 3 +2 +0 +unfinished$/m);
  expect(await run('cache', 'verify')).toMatchObject({ status: 0, stdout: 'Checked 14 pages: none damaged.\n' });
  expect(await expectAllItems('reparse', 'shop', '--run', '1')).toContain('No changes');
  expect(log).toEqual([]);
});

it("resumes with its cookie, its waiting POST, its headers and the spider's state, and repeats no page", async () => {
  const { run, expectAllItems, takePageLog } = await openStoredProject('format-2/store', SPIDER);
  expect(await run('crawl', 'shop')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Saw Cafetière,Jug,Kettle,Mug,Pan,Tray'),
  });
  expect(takePageLog()).toEqual(LEFT_AT_PAUSE);
  expect(await expectAllItems('reparse', 'shop')).toContain('No changes');
});
