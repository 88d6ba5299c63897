import { expect, it } from 'vitest';
import { PARTIAL_PAGES } from '../../../../src/crawler/model/response.js';
import { Store } from '../../../../src/crawler/storage/store.js';
import { Request } from '../../../../src/index.js';
import { project, site, status } from '../../../support/crawling.js';
import { describeWithChromium } from '../../../support/needs.js';
import { hang, scripted } from './support.js';

describeWithChromium('a rendered page whose script sends a POST', () => {
  /** Each page posts to its own path with `/post` added. */
  async function crawlPages(codes, settings = {}) {
    const pages = Object.entries(codes).map(([path, code]) => [
      path,
      scripted(`const post = (to = '${path}/post') => get(to, { method: 'POST' }); ${String(code)}`),
    ]);
    const server = await site({
      ...Object.fromEntries(pages),
      '/flaky': (response, nth) => (nth === 1 ? status(503)(response) : 'data'),
      '/broken': status(500),
      '/hang': hang,
      '*': 'posted',
    });
    const spider = project({
      start: () =>
        pages.map(([path]) => new Request(server.origin + path, path === '/marked' ? { idempotent: true } : {})),
      render: true,
      checks: false,
      *parse(page) {
        yield { path: new URL(page.url).pathname, said: page.getAll('p::text').join() };
      },
    });
    const result = await spider.crawl({ retries: 2, perHost: 4, ...settings });
    const said = Object.fromEntries(result.items.map((item) => [item.path, item.said]));
    const posts = server.log.filter(({ method }) => method === 'POST').map(({ url }) => String(url));
    const store = new Store(spider.dataDir);
    const partial = [...store.historyOf(result.run).notes(PARTIAL_PAGES)].length;
    await store.close();
    return { ...result, partial, said, posts: posts.toSorted() };
  }

  it('sends it once, whichever request fails, and still gets what a retry can give', async () => {
    const { said, posts, summary, partial } = await crawlPages({
      '/before': `say(await post()); say(await get('/flaky?before'))`,
      '/after': `say(await get('/flaky?after')); say(await post())`,
      '/never': `say(await get('/broken')); say(await post())`,
      '/itself': `say(await post('/broken'))`,
    });
    expect(posts).toEqual(['/after/post', '/before/post', '/broken', '/never/post']);
    expect(said).toEqual({
      '/before': 'posted,data',
      '/after': 'data,posted',
      '/never': 'status 500,posted',
      '/itself': 'status 500',
    });
    expect(summary.notices).toMatchObject([{ label: 'rendered without a sub-request', count: 2 }]);
    expect(partial).toBe(2);
  });

  it('is not tried again after a timeout', async () => {
    const { posts, failures } = await crawlPages({ '/slow': `await post(); await get('/hang')` }, { timeoutMs: 5000 });
    expect(posts).toEqual(['/slow/post']);
    expect(failures).toMatchObject([{ reason: 'render-timeout', message: expect.stringContaining('has sent a POST') }]);
  });

  it('is tried again if it is marked idempotent', async () => {
    expect((await crawlPages({ '/marked': `say(await post('/flaky'))` })).said).toEqual({ '/marked': 'data' });
  });
});
