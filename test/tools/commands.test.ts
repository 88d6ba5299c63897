import { expect, it } from 'vitest';
import { links, redirect, site } from '../support/crawling.js';
import { scratchFolder, spiderSource, weir } from '../support/harness.js';

it('explains one file, and refuses a query that is not valid', async () => {
  const folder = scratchFolder({ 'a.html': '<table><tr><td>\x1b[2J</td></tr></table>' });
  const { stdout, status } = await weir(folder, ['why', 'table > tr', 'a.html']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/Matching stops at > tr\n  The parser inserted a <tbody>.*\n    Try: table > tbody > tr\n/);
  expect((await weir(folder, ['why', '//td', 'a.html'])).stdout).toContain('The first is "<td>\\u001b[2J</td>"');
  expect(await weir(folder, ['why', '//td[', 'a.html'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/Invalid XPath/),
  });
});

it("explains and compares across a crawl's pages, with the site stopped", async () => {
  const { origin, stop } = await site({
    '/': links('/1', '/2', '/old', '/gone'),
    '/1': '<div class=card><b class=price>1</b></div>',
    '/2': '<div class=card><b class=prices>2</b></div>',
    '/old': redirect('/3'),
    '/3': '<div class=card><b class=prices>3</b></div>',
  });
  const folder = scratchFolder({
    'spiders/test.ts': spiderSource(`startUrls = ['${origin}/']; settings = { delayMs: 0 };
      *parse(page) { yield* page.followAll(page.css('a'), this.product); }
      *product() {}`),
  });
  await weir(folder, ['crawl', 'test']);
  stop();
  const why = (...args) => weir(folder, ['why', '.card .price::text', '--spider', 'test', ...args]);
  const [text, json, none, compared] = [
    await why(),
    await why('--callback', 'product', '--json'),
    await why('--callback', 'prodcut'),
    await weir(folder, ['compare', '--spider', 'test', '--css', 'b', '--engines', 'weir', '--json']),
  ];
  expect(text.stdout).toContain('1 match on 1 of 4 pages');
  expect(text.stdout).toContain(`Matching stops at .card on 1 page (parse: 1)\n    ${origin}/\n`);
  expect(text.stdout).toContain('similar class, "prices". (2 pages)\n    Try: .card .prices::text');
  const { pages, paths } = JSON.parse(json.stdout);
  expect([pages, paths[0][1].stopsOn.toSorted()]).toEqual([3, [`${origin}/2`, `${origin}/3`]]);
  expect(none).toMatchObject({ status: 1, stderr: expect.stringContaining('Its callbacks are: parse, product.') });
  expect(JSON.parse(compared.stdout)).toMatchObject({ pages: 4, engines: [{ name: 'weir', results: 3 }] });
});
