import { links, site } from '../../support/crawling.js';
import { editableSpider } from '../../support/reparsing.js';

export const following = (before = '', parallel = true, selector = 'a') => `parallel = ${parallel};
  async *parse(page, from) {
    const path = new URL(page.url).pathname;
    ${before}
    yield { path, from };
    yield* page.followAll(page.css('${selector}'), this.parse, path);
  }`;

export async function crawledSite(members = following()) {
  const host = await site({ '/': links('/1', '/2', '/3'), '*': '' });
  const spider = editableSpider(host.origin, members);
  await spider.crawl('-O', 'items.jsonl');
  return { ...spider, origin: host.origin };
}
