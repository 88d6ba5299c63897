import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { links, range, site } from '../support/crawling.js';
import { readItems, scratchFolder, spiderSource, weir, writeFiles } from '../support/harness.js';

const PARSE = `*parse(page) {
  yield* page.followAll(page.css('a'));
  if (page.get('h1::text')) yield { sku: page.get('h1::text'), price: page.get('p::text'), at: Math.random() };
}`;

/** A shop with a page for each price, and a project with a spider for each name. `spiders` gives their further members. */
export async function dailyProject(spiders = { shop: '' }, { products = 4, files = {} } = {}) {
  const state = { prices: range(products, () => 1), routes: {}, tag: 'p' };
  const server = await site({
    '*': (response, nth, request) => {
      const path = request.url;
      const product = `<h1>${path}</h1><${state.tag}>${state.prices[path.slice(1)]}`;
      const route = state.routes[path] ?? (path === '/' ? links(...range(products, (n) => `/${n}`)) : product);
      return typeof route === 'string' ? route : route(response, nth, request);
    },
  });
  const folder = scratchFolder({
    'weir.config.ts': 'export default { delayMs: 0, robots: false, retries: 0 };',
    ...files,
  });
  const write = (name, members) =>
    writeFiles(folder, {
      [`spiders/${name}.ts`]: `import * as fs from 'node:fs';\n${spiderSource(
        `startUrls = ['${server.origin}/']; key = 'sku'; ${members.includes('*parse') ? '' : PARSE}\n${members}`,
        name,
      )}`,
    });
  for (const [name, members] of Object.entries(spiders)) write(name, members);
  const run = (line, env) => weir(folder, line.split(' '), env);
  const changes = (file = 'c.jsonl') =>
    existsSync(join(folder, file))
      ? readItems(folder, file)
          .map(({ change, item }) => `${change} ${item.sku} ${item.price}`)
          .toSorted()
      : undefined;
  return Object.assign(state, { server, folder, write, run, changes, items: (file) => readItems(folder, file) });
}
