import { expect, it } from 'vitest';
import { readItems, scratchFolder, serve, spiderSource, weir, writeFiles } from '../support/harness.js';
import { describeWithShared } from '../support/needs.js';
import { answerOf, digestOf, realPages } from '../support/real-pages.js';

describeWithShared('crawling and re-parsing real pages', () => {
  it("gets Chromium's answers from the server, and again from the cache with another selector", async () => {
    const { names, answers, queries, read } = realPages();
    const server = await serve((request, response) => {
      const name = request.url.slice(1);
      if (names.includes(name)) response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(read(name));
      else response.writeHead(404).end();
    });
    const spiderWith = (selection: string) => ({
      'spiders/pages.ts': spiderSource(`
        startUrls = ${JSON.stringify(names.map((name) => `${server.origin}/${name}`))};
        *parse(page: Page) {
          yield { name: page.url.split('/').at(-1), html: page.get(':root'), found: ${selection}.getAll() };
        }`),
    });
    const folder = scratchFolder(spiderWith(`page.css(${JSON.stringify(queries.css[0])})`));
    const results = () =>
      Object.fromEntries(
        readItems(folder, 'out.jsonl').map(({ name, html, found }) => [name, [digestOf(html), answerOf(found)]]),
      );
    const wanted = (language: string, index: number) =>
      Object.fromEntries(names.map((name) => [name, [answers[name].html, answers[name][language][index]]]));

    expect(await weir(folder, ['crawl', 'test', '-O', 'out.jsonl', '-s', 'delayMs=0'])).toMatchObject({ status: 0 });
    expect(results()).toEqual(wanted('css', 0));

    server.stop();
    writeFiles(folder, spiderWith(`page.xpath(${JSON.stringify(queries.xpath[4])})`));
    expect(await weir(folder, ['reparse', 'test', '-O', 'out.jsonl'])).toMatchObject({ status: 0 });
    expect(results()).toEqual(wanted('xpath', 4));
  });
});
