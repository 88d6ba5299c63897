import { expect, it } from 'vitest';
import { summaryLines } from '../../src/cli/summary-lines.js';
import { links, project, redirect, site } from '../support/crawling.js';

it('counts the pages that redirect to one that the run already has, in a crawl and a reparse', async () => {
  const { origin } = await site({ '/': links('/a', '/b', '/c', '/'), '/login': '', '*': redirect('/login') });
  const spider = project({ startUrls: [origin] }, { concurrency: 1 });
  for (const result of [await spider.crawl(), await spider.reparse()]) {
    expect(result.paths).toEqual(['/', '/login']);
    expect(summaryLines(result, 0, { spider: 'test', hasOutputs: true })).toContain(
      `  2 pages redirected to one that the run already had, such as ${origin}/b to ${origin}/login`,
    );
  }
});
