import { expect, it } from 'vitest';
import { range, site } from '../../support/crawling.js';
import { scratchFolder, weir } from '../../support/harness.js';

it.each([
  ['followAll()', 'Spider', "*parse(page) { yield* page.followAll(page.css('a')); }"],
  ['link rules', 'CrawlSpider', 'rules = [{}];'],
])('refuses a page of a million links for %s, by default and under a small heap', async (_, base, members) => {
  const { origin } = await site({ '/': range(1e6, (n) => `<a href=/p/${n}>link</a>`).join('\n') });
  const folder = scratchFolder({
    'a.ts': `import { ${base} } from 'weir-crawler';
      export default class Test extends ${base} { name = 'test'; startUrls = ['${origin}/']; ${members} }`,
  });
  const result = await weir(folder, ['crawl', 'a.ts', '-s', 'robots=false'], {
    NODE_OPTIONS: '--max-old-space-size=256',
  });
  expect(result).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(`over 250,000 links.*\n.*, on ${origin}/\n`),
  });
});
