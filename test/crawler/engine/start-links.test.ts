import { expect, it } from 'vitest';
import { links, project, site } from '../../support/crawling.js';

it('counts a link to a start request as a duplicate, or as offsite if it is that', async () => {
  const other = await site({ '/': '<h1>other</h1>' });
  const { origin } = await site({ '/': links('/second', `${other.origin}/`), '/second': '<h1>second</h1>' });
  const { crawl, reparse } = project({
    startUrls: [`${origin}/`, `${origin}/second`, `${other.origin}/`],
    allowedDomains: [new URL(origin).host],
    *parse(page) {
      yield* page.followAll(page.links());
    },
  });
  for (const run of [crawl, reparse])
    expect((await run()).summary).toMatchObject({ pages: 3, duplicateRequests: 1, offsite: 1 });
});
