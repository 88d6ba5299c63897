import { expect, it } from 'vitest';
import { CrawlSpider, parse, runCallback, Spider } from '../../../src/index.js';

const page = parse('<h1>Kettles</h1><a href=/a>A</a>', { url: 'http://127.0.0.1/' });

class Shop extends Spider {
  name = 'shop';

  async *parse(given) {
    const item = { title: given.get('h1::text'), tags: new Set(['a']) };
    yield item;
    item.title = 'changed';
    yield* given.followAll(given.css('a'), this.product, { from: this.args.from });
  }

  *product(given, data) {
    yield { ...data, title: given.css('h1') };
  }

  async plain() {
    return { title: 'x' };
  }
}

it('gives items and requests as a crawl would store them', async () => {
  const spider = Object.assign(new Shop(), { args: { from: 'test' } });
  expect(await runCallback(spider, 'parse', page)).toEqual({
    items: [{ title: 'Kettles', tags: ['a'] }],
    requests: [
      {
        url: 'http://127.0.0.1/a',
        method: 'GET',
        headers: {},
        body: null,
        callback: 'product',
        data: { from: 'test' },
      },
    ],
  });
});

it('adds the requests of link rules', async () => {
  class Rules extends CrawlSpider {
    name = 'rules';
    rules = [{}];
  }
  expect((await runCallback(new Rules(), 'parse', page)).requests).toMatchObject([{ url: 'http://127.0.0.1/a' }]);
});

it('applies transforms, and fails on an item that the schema refuses', async () => {
  const transforms = [({ title }) => ({ title: title.toUpperCase() })];
  const spider = Object.assign(new Shop(), { transforms });
  expect((await runCallback(spider, 'parse', page)).items).toEqual([{ title: 'KETTLES' }]);
  spider.schema = { '~standard': { validate: () => ({ issues: [{ path: ['price'], message: 'Required' }] }) } };
  await expect(runCallback(spider, 'parse', page)).rejects.toThrow('{"title":"KETTLES"}\n  price: Required');
});

it.each([
  [[new Shop(), 'product', page, {}], `"title" is a selection`],
  [[new Shop(), 'plain', page], 'must be a generator'],
  [[new Shop(), 'prodcut', page], "the name of one of the spider's methods"],
  [[Shop, 'parse', page], 'not its class'],
  [[new Shop(), 'parse', '<h1>'], 'Make one with parse('],
])('refuses what a crawl would, and a wrong call (%#)', async (args, sentence) => {
  await expect(runCallback(...args)).rejects.toThrow(sentence);
});
