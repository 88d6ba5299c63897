import { describe, expect, it } from 'vitest';
import { status } from '../support/crawling.js';
import { parseLines, serve, writeFiles } from '../support/harness.js';
import { freePort } from '../support/redis.js';
import { dailyProject } from './daily.fixtures.js';

const summaryOf = async (shop, line) => JSON.parse((await shop.run(`${line} --json`)).stdout);
const lastLog = ({ stderr }) => parseLines(stderr).findLast(({ event }) => event === 'summary');
const parse = (body) => `parallel = true; async *parse(page) {
  yield* page.followAll(page.css('a'));
  const sku = page.get('h1::text');
  if (sku) { ${body}; yield { sku }; }
}`;

describe('counters', () => {
  const COUNTING = `
    open() { this.stats.inc('opened'); }
    *start() { for (const path of ['', '0', '1']) { this.stats.inc('starts'); yield new Request(this.startUrls[0] + path); } }
    transforms = [(item) => (this.stats.inc('kept', 2), item)];
    ${parse(`this.stats.inc('begun'); await new Promise((go) => setTimeout(go, Math.random() * 20)); this.stats.inc('ended')`)}`;

  it('counts each page once, though callbacks overlap and are run again, in a crawl and on threads', async () => {
    const shop = await dailyProject({ shop: COUNTING }, { products: 20 });
    const paused = await summaryOf(shop, 'crawl shop -s maxItems=3 -s perHost=20');
    expect(paused.counters).toMatchObject({ begun: paused.items, ended: paused.items });
    const exact = { opened: 1, starts: 3, begun: 20, ended: 20, kept: 40 };
    expect((await summaryOf(shop, 'crawl shop -s perHost=20')).counters).toEqual(exact);
    expect(lastLog(await shop.run('reparse shop --workers 2 -s logFormat=json')).counters).toEqual(exact);
  });

  it('counts in a helper that the class never names, and not in a callback that throws', async () => {
    const helper = 'globalThis.note = (spider) => spider.stats.inc("seen");';
    const shop = await dailyProject(
      { shop: parse('note(this)'), thrower: parse("this.stats.inc('n'); if (sku === '/0') null.x") },
      { files: { 'spiders/a.ts': helper } },
    );
    expect(await summaryOf(shop, 'crawl shop thrower')).toMatchObject([
      { counters: { seen: 4 } },
      { counters: { n: 3 } },
    ]);
  });

  it('counts a page once if its callback asks for a retry, or if its item waits for a file', async () => {
    const body = `this.stats.inc('pages');
      if (page.get('p::text') === 'busy') page.retry();
      yield { sku: sku + '!', file: page.download('/file' + sku) }`;
    const shop = await dailyProject({
      shop: `transforms = [(item) => (this.stats.inc('items'), item)]; ${parse(body)}`,
    });
    shop.routes['/0'] = (_, nth) => `<h1>/0</h1><p>${nth === 1 ? 'busy' : 1}`;
    shop.routes['/1'] = '<h1>/1</h1><p>busy';
    const counters = { pages: 3, items: 6 };
    expect((await summaryOf(shop, 'crawl shop -s retries=1 -s retryDelayMs=1')).counters).toEqual(counters);
    expect(lastLog(await shop.run('reparse shop --workers 1 -s logFormat=json')).counters).toEqual(counters);
  });

  it("leaves a spider's own log and stats to it, or fails aloud", async () => {
    const shop = await dailyProject({
      fields: `stats = { n: 0 }; log(line) { console.error('own', line); } close() { this.log(this.stats.n); } ${parse('this.stats.n++')} parallel = false;`,
      assigned: `open() { this.log = []; } close() { console.error('lines', this.log.length); } ${parse('this.log.push(sku)')} parallel = false;`,
      lazy: parse('(this.stats ??= {}).n = 1'),
    });
    await shop.run('crawl fields assigned -s maxItems=1');
    const { stdout, stderr } = await shop.run('crawl fields assigned lazy --json');
    expect(JSON.parse(stdout).map(({ failed }) => failed)).toEqual([false, false, true]);
    for (const line of ['own 4\n', 'lines 4\n', "this.stats.n, since this.stats is weir's"])
      expect(stderr).toContain(line);
  });

  it.each([
    ['null', 'takes the name of a counter, not null'],
    ["'a', NaN", 'adds a number, 0 or more, not'],
  ])('refuses inc(%s)', async (given, message) => {
    const shop = await dailyProject({ shop: parse(`this.stats.inc(${given})`) });
    expect(await shop.run('crawl shop')).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  });
});

describe('metrics', () => {
  const SAMPLE = /^weir_[a-z_]+(?:\{(?:[a-z]+="(?:[^"\\\n]|\\["\\n])*",?)+\})? \d+$/;

  it('serves a bounded number of well-formed series on loopback, whatever the counters are called', async () => {
    const names = [
      '__proto__',
      'constructor',
      'a"b\\c\nweir_x 1',
      '\r\x1b[2J',
      'https://u:hunter2@x.test/',
      'é'.repeat(999),
    ];
    const counting = `open() { for (const name of ${JSON.stringify(names)}) this.stats.inc(name); for (let n = 0; n < 3000; n++) this.stats.inc(n); }`;
    const shop = await dailyProject({ shop: counting });
    const port = await freePort();
    let scraped;
    shop.routes['/0'] = status(500);
    shop.routes['/3'] = async () => ((scraped = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()), '');
    const { stdout, stderr } = await shop.run(`crawl shop --metrics ${port} --json -s concurrency=1`);
    expect(stderr).toContain(`Metrics are at http://127.0.0.1:${port}/metrics\n`);
    const samples = scraped
      .trim()
      .split('\n')
      .filter((line) => !line.startsWith('# '));
    expect(samples.filter((line) => !SAMPLE.test(line))).toEqual([]);
    expect(samples.filter((line) => line.startsWith('weir_spider_counter_total'))).toHaveLength(101);
    expect(samples).toEqual(
      expect.arrayContaining([
        'weir_items_total{spider="shop"} 2',
        'weir_failures_total{spider="shop",kind="status"} 1',
        'weir_spider_counter_total{spider="shop",name="__proto__"} 1',
        'weir_spider_counter_total{spider="shop",name="others"} 2906',
      ]),
    );
    const counters = new Map(Object.entries(JSON.parse(stdout).counters));
    expect([counters.size, ...['__proto__', 'constructor', 'others'].map((name) => counters.get(name))]).toEqual([
      1001, 1, 1, 2006,
    ]);
    expect(scraped + stdout + stderr).not.toMatch(/hunter2|\r/);
  });

  it('refuses a port that is in use, or no port, before any request', async () => {
    const shop = await dailyProject();
    const { port } = new URL((await serve(() => {})).origin);
    const { status: exit, stderr, stdout } = await shop.run(`crawl shop --metrics ${port} --json`);
    expect([exit, JSON.parse(stdout).error]).toEqual([2, stderr.trim()]);
    expect(stderr).toMatch(new RegExp(`^Can't serve metrics on port ${port}: .*already in use`));
    expect([(await shop.run('crawl shop --metrics 99999')).status, shop.server.log]).toEqual([2, []]);
  });
});

describe('the log', () => {
  const LOGGING = `open() { this.log.error('token:' + this.args.token + ';'); }
    ${parse(`this.log.debug('hidden'); this.log.warn('%s\\nCrawled', sku, { password: 'it\\'s', url: 'https://x.test/?api_key=k3y' })`)}`;

  it('shows each line once with its secrets masked, from threads too', async () => {
    const shop = await dailyProject({ shop: LOGGING });
    const { stderr } = await shop.run('crawl shop -a token=s3cr3t');
    expect(stderr).toContain('error: token:***;\n');
    expect(stderr).toContain(`warn: /0\n  Crawled { password: "***", url: 'https://x.test/?api_key=***' }\n`);
    expect(stderr).not.toContain('hidden');
    const reparse = await shop.run('reparse shop --workers 2 -a token=s3cr3t -s logFormat=json -s logLevel=debug');
    const levels = parseLines(reparse.stderr).flatMap(({ event, level }) => (event === 'log' ? level : []));
    expect(levels.toSorted((a, b) => a.localeCompare(b)).join()).toBe(
      'debug,debug,debug,debug,error,error,error,warn,warn,warn,warn',
    );
    expect(stderr + reparse.stderr).not.toMatch(/s3cr3t|k3y/);
  });
});

describe('signals', () => {
  const withExtensions = (shop, list) =>
    writeFiles(shop.folder, {
      'weir.config.ts': `export default { delayMs: 0, robots: false, retries: 0, extensions: [${list}] };`,
    });

  it('reach extensions and the spider, and the command waits for an async listener', async () => {
    const shop = await dailyProject(
      {
        shop: `${parse('')} checks = false; open(_, signals) { signals.on('itemScraped', (item) => { item.sku = 0; this.stats.inc('heard'); }); }`,
      },
      { products: 2 },
    );
    shop.routes['/1'] = status(500);
    withExtensions(
      shop,
      `(signals) => {
      for (const name of ['runStarted', 'pageScraped', 'itemScraped', 'requestFailed', 'runEnded'])
        signals.on(name, async (facts) => { await new Promise((go) => setTimeout(go, 5)); console.log(JSON.stringify({ name, ...facts })); });
    }`,
    );
    for (const [run, command] of ['crawl shop -s concurrency=1', 'reparse shop --workers 1'].entries()) {
      expect(parseLines((await shop.run(`${command} -O items.jsonl`)).stdout)).toMatchObject([
        { name: 'runStarted', spider: 'shop', run: run + 1, isResumed: false },
        { name: 'pageScraped', url: `${shop.server.origin}/`, items: 0 },
        { name: 'pageScraped', callback: 'parse', items: 1 },
        { name: 'itemScraped', sku: '/0' },
        { name: 'requestFailed', status: 500 },
        { name: 'runEnded', summary: { status: 'finished', counters: { heard: 1 } } },
      ]);
      expect(shop.items('items.jsonl')).toEqual([{ sku: '/0' }]);
    }
  });

  it('leave the run alone if a listener throws, rejects or hangs', async () => {
    const shop = await dailyProject();
    withExtensions(
      shop,
      `(signals) => signals
      .on('itemScraped', () => { throw new Error('at once'); })
      .on('itemScraped', async () => { throw new Error('later'); })
      .on('runEnded', () => new Promise(() => {}))`,
    );
    const { status: exit, stderr } = await shop.run('crawl shop -O items.jsonl -s callbackTimeoutMs=300');
    expect([exit, shop.items('items.jsonl').length]).toEqual([0, 4]);
    expect(stderr).toMatch(/A listener to itemScraped failed: at once[^]*has not ended[^]*failed 8 times/);
  });

  it('refuse a name that is none of them', async () => {
    const shop = await dailyProject();
    withExtensions(shop, `(signals) => signals.on('item_scraped', () => {})`);
    expect((await shop.run('crawl shop')).stderr).toContain(
      'There is no signal "item_scraped". Did you mean "itemScraped"?',
    );
  });
});

describe('--json', () => {
  it('has standard output to itself, also if the run fails or never begins', async () => {
    const shop = await dailyProject({
      shop: `static { console.log('loading'); } ${parse("console.log('noise'); null.x")}`,
    });
    const { stdout, stderr, status: exit } = await shop.run('crawl shop --json');
    expect([exit, JSON.parse(stdout)]).toMatchObject([1, { spider: 'shop', status: 'failed', errors: 4 }]);
    expect(stderr).toMatch(/loading[^]*noise/);
    for (const words of ['typo', 'shop -o -', 'shop --changes -', 'shop -s delayMs=soon'])
      expect(await summaryOf(shop, `crawl ${words}`)).toMatchObject({ status: 'failed', error: expect.any(String) });
  });
});
