import { expect, it } from 'vitest';
import { site } from '../support/crawling.js';
import { readItems, scratchFolder, spiderSource, weir } from '../support/harness.js';

// .ci/run runs this on Node 22.12, which warns of require() for an ES module, and 26, which warns of register().
it("prints none of Node's warnings for a legacy encoding, an extractor or a project's own copy of weir", async () => {
  const { origin } = await site({
    '/': (response) => response.end(Buffer.from('<meta charset=koi8-r><p>\xc4\xc1', 'latin1')),
  });
  const folder = scratchFolder({
    'node_modules/weir-crawler/index.js': '',
    'shop.mjs': spiderSource(
      `startUrls = ['${origin}']; *parse(page) { yield { text: page.markdown().trim() }; }`,
    ).replace(', type Page', ''),
  });
  const { stderr } = await weir(folder, ['crawl', 'shop.mjs', '-s', 'robots=false', '-O', 'o.jsonl']);
  expect(stderr).not.toMatch(/\(node:\d+\)/);
  expect(readItems(folder, 'o.jsonl')).toEqual([{ text: 'да' }]);
});
