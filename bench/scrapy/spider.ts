import { type Page, Request, Spider } from 'weir-crawler';

/** `starts` is like "list:200,product:10000". `links` is "follow", "read" or "ignore". */
export default class Site extends Spider {
  name = 'site';
  parallel = process.env.IS_PARALLEL === 'true';
  // A real page may name another site to go on to.
  settings = { delayMs: 0, concurrency: 16, perHost: 16, robots: false, metaRefresh: false };

  *start() {
    const { origin, starts = '' } = this.args;
    for (const [folder, count] of starts.split(',').map((start) => start.split(':')))
      for (let number = 1; number <= Number(count); number++) yield new Request(`${origin}/${folder}/${number}`);
  }

  *parse(page: Page) {
    yield { url: page.url, heading: page.get('h1::text') };
    const links = this.args.links === 'ignore' ? [] : page.links();
    if (this.args.links === 'follow') yield* page.followAll(links);
  }
}
