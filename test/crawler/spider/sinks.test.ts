import { describe, expect, it } from 'vitest';
import { crawl, Spider } from '../../../src/index.js';
import { links, range, site, sleep } from '../../support/crawling.js';
import { collect, pathOf, quickSettings, sorted } from '../../support/spiders.js';

async function shop(members, pages = 5) {
  const server = await site({ '/': links(...range(pages - 1, (n) => `/${n}`)), '*': '' });
  class Shop extends Spider {
    name = 'shop';
    startUrls = [server.origin];

    *parse(page) {
      yield* range(2, (n) => ({ sku: `${pathOf(page)}#${n}` }));
      yield* page.followAll(page.css('a'));
    }
  }
  return { server, spider: Object.assign(new Shop(), members) };
}

function recorder(name = 'db', before = async (_batch) => {}) {
  const [got, calls] = [[], []];
  const write = async (batch) => {
    await before(batch);
    got.push(...batch);
  };
  return { name, got, calls, write, open: () => calls.push('open'), close: () => calls.push('close') };
}

describe('sinks', () => {
  it('get every item once in order, however slow, with ids that another crawl repeats', async () => {
    const sinks = [recorder('quick'), recorder('slow', () => sleep(100))];
    const { spider } = await shop({ sinks });
    const { items } = await collect(spider);
    for (const { got, calls } of sinks)
      expect([got.map(({ item }) => item), calls]).toEqual([items, ['open', 'close']]);
    expect(new Set(sinks[0].got.map(({ id }) => id)).size).toBe(10);
    spider.sinks = [recorder()];
    await collect(spider);
    expect(sorted(spider.sinks[0].got)).toEqual(sorted(sinks[0].got));
  });

  it.each(['key', 'unique'])("name an item by the spider's %s, wherever it is found", async (member) => {
    const idsOf = async (skus) => {
      const { spider } = await shop({
        [member]: 'sku',
        sinks: [recorder()],
        parse: () => skus.map((sku) => ({ sku })),
      });
      await collect(spider);
      return spider.sinks[0].got.map(({ id }) => id);
    };
    const [first, second] = [await idsOf(['a', 'b', null, null]), await idsOf(['b', 'a'])];
    expect(second).toEqual([first[1], first[0]]);
    expect(new Set(first).size).toBe(4);
  });

  it('get a page of many items in bounded batches', async () => {
    const sizes = [];
    const { spider } = await shop({
      sinks: [recorder('db', ({ length }) => sizes.push(length))],
      parse: () => range(1200, (n) => ({ n })),
    });
    await crawl(spider, { settings: quickSettings() }).finished();
    expect(sizes).toEqual([500, 500, 200]);
  });

  it('are tried again with the batch as it was', async () => {
    let faults = 2;
    const sink = recorder('db', (batch) => {
      if (faults-- <= 0) return;
      batch[0].item.sku = 'spoilt';
      throw new Error('busy');
    });
    const { items, lines } = await collect((await shop({ sinks: [sink] })).spider);
    expect(sink.got.map(({ item }) => item)).toEqual(items);
    expect(lines).toEqual(range(2, () => 'The sink "db" failed, and will be tried again: busy'));
  });

  it('stop the crawl when they keep failing, and get the rest on a resume', async () => {
    let isDown = true;
    const sink = recorder('db', () => {
      if (isDown && sink.got.length > 0) throw new Error('gone');
    });
    sink.live = true;
    const afterFirstBatch = async (request, next) => {
      while (pathOf(request) !== '/' && sink.got.length === 0) await sleep(5);
      return next(request);
    };
    const [{ spider, server }, settings] = [
      await shop({ sinks: [sink], middleware: [afterFirstBatch] }),
      quickSettings(),
    ];
    await expect(collect(spider, { settings })).rejects.toThrow('The sink "db" failed to write: gone');
    expect(sink.calls).toEqual(['open', 'close']);
    isDown = false;
    spider.sinks = [recorder('new'), sink];
    const { items } = await collect(spider, { settings });
    expect(items).toHaveLength(10);
    for (const { got } of spider.sinks) expect(got.map(({ item }) => item)).toEqual(items);
    expect(server.log).toHaveLength(5);
  });

  it('that fail at the end leave the run unfinished, and get all its items on a resume', async () => {
    const { spider, server } = await shop({ sinks: [recorder('db', () => Promise.reject(new Error('gone')))] });
    const settings = quickSettings();
    await expect(collect(spider, { settings })).rejects.toThrow('The sink "db" failed to write: gone');
    spider.sinks = [recorder()];
    const { summary } = await collect(spider, { settings });
    expect([summary.run, spider.sinks[0].got.length, server.log.length]).toEqual([1, 10, 5]);
  });

  it('keep the run unfinished if it is interrupted while they catch up', async () => {
    const controller = new AbortController();
    const sink = recorder('db', () => sleep(100).then(() => controller.abort()));
    const { spider, server } = await shop({ sinks: [sink], parse: () => range(600, (n) => ({ n })) });
    const settings = quickSettings();
    await expect(crawl(spider, { settings, signal: controller.signal }).finished()).rejects.toMatchObject({
      name: 'AbortError',
    });
    expect(sink.got).toHaveLength(500);
    await crawl(spider, { settings }).finished();
    expect([new Set(sink.got.map(({ id }) => id)).size, server.log.length]).toEqual([600, 1]);
  });

  it('that cannot open stop the crawl before its first request', async () => {
    const good = recorder('good');
    const { spider, server } = await shop({
      sinks: [good, { ...recorder(), open: () => Promise.reject(new Error('refused')) }],
    });
    await expect(collect(spider)).rejects.toThrow('The sink "db" failed to open: refused');
    expect([server.log, good.calls]).toEqual([[], ['open', 'close']]);
  });
});
