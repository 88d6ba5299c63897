import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { launch } from '../crawler/cluster/support.js';
import { range } from '../support/crawling.js';
import { parseLines, spawnWeir, writeFiles } from '../support/harness.js';
import { describeWithRedis, startRedis } from '../support/redis.js';
import { describeWithS3, startS3 } from '../support/s3.js';
import { dailyProject } from './daily.fixtures.js';

const spawn = (shop, line) => spawnWeir(shop.folder, line.split(' '));

/** The process dies the first time that it comes here. */
const dieOnce = (mark) =>
  `if (!fs.existsSync('${mark}')) { fs.writeFileSync('${mark}', ''); process.kill(process.pid, 'SIGKILL'); }`;

const counting = (fault) => `parallel = true; async *parse(page) {
  yield* page.followAll(page.css('a'));
  const sku = page.get('h1::text');
  if (!sku) return;
  this.stats.inc('products');
  this.log('saw', sku);
  await new Promise((go) => setTimeout(go, 5));
  if (sku === '/20') { ${fault} }
  this.stats.inc('parts', 2);
  yield { sku };
}`;

it('loses no change to a kill in mid-delivery, and repeats at most a batch under the same ids', async () => {
  const shop = await dailyProject({
    shop: `sinks = [{ name: 'queue', changes: true, write: async (batch) => {
      await new Promise((go) => setTimeout(go, 100));
      fs.appendFileSync('sink.jsonl', batch.map((each) => JSON.stringify(each) + '\\n').join(''));
      if (batch[0].item.sku === 1000) { ${dieOnce('killed')} }
    } }];
    *parse() { for (let sku = 0; sku < 1600; sku++) yield { sku }; }`,
  });
  const crawl = 'crawl shop --changes out/{run}.jsonl -s resumeWithinMs=1 -s keepRuns=1';
  expect([(await spawn(shop, crawl)).status, readdirSync(join(shop.folder, 'out'))]).toEqual([null, []]);
  expect((await spawn(shop, crawl)).stderr).toContain('Resuming crawl 1');
  expect((await spawn(shop, crawl)).status).toBe(0);
  expect([shop.items('out/1.jsonl').map(({ item }) => item.sku), shop.items('out/2.jsonl')]).toEqual([range(1600), []]);
  const delivered = shop.items('sink.jsonl');
  expect(delivered.length).toBeLessThanOrEqual(2100);
  expect([...new Map(delivered.map(({ id, item }) => [id, item.sku])).values()]).toEqual(range(1600));
});

it('counts exactly across a kill', async () => {
  const shop = await dailyProject({ shop: counting(dieOnce('killed')) }, { products: 40 });
  expect((await spawn(shop, 'crawl shop -s perHost=8')).status).toBeNull();
  expect(JSON.parse((await spawn(shop, 'crawl shop --json')).stdout)).toMatchObject({
    resumed: true,
    counters: { products: 40, parts: 80 },
  });
});

it('prints its JSON alone if the spider ends the process, or prints after the run', async () => {
  const shop = await dailyProject({
    crashes:
      "open() { setTimeout(() => { throw new Error('stray'); }); return new Promise((go) => setTimeout(go, 999)); }",
    lingers: "open() { process.on('exit', () => console.log('bye')); setInterval(() => console.log('tick'), 50); }",
  });
  const [crashed, lingered] = await Promise.all(
    ['crashes', 'lingers'].map((name) => spawn(shop, `crawl ${name} --json`)),
  );
  expect([crashed.status, JSON.parse(crashed.stdout)]).toMatchObject([1, { spider: 'crashes', status: 'failed' }]);
  expect([lingered.status, JSON.parse(lingered.stdout)]).toMatchObject([0, { status: 'finished' }]);
});

it('resumes only the interrupted spiders of a command, however many it has', async () => {
  const names = range(12, (n) => `s${n}`);
  const slow =
    "async *parse(page) { if (!fs.existsSync('go')) await new Promise((go) => setTimeout(go, 300)); yield { sku: page.url }; if (!fs.existsSync('go')) yield page.follow('/' + Math.random()); }";

  const shop = await dailyProject(Object.fromEntries(names.map((name) => [name, name === 's0' ? slow : ''])));
  const args = ['crawl', ...names, '-o', '{spider}.jsonl', '-o', 'all.sqlite'];
  const first = launch(shop.folder, args);
  await first.says('Fields filled', 11);
  first.kill('SIGINT');
  expect(await first.ended).toEqual({ status: 130, output: expect.not.stringContaining('Warning') });
  writeFiles(shop.folder, { go: '' });
  expect((await spawnWeir(shop.folder, args)).status).toBe(0);
  expect(names.slice(1).map((name) => shop.items(`${name}.jsonl`).length)).toEqual(Array(11).fill(4));
});

describeWithRedis('in a cluster', () => {
  it('counts exactly although a worker dies, and each worker logs its own lines', async () => {
    const shop = await dailyProject({ shop: counting(dieOnce('killed')), other: counting('') }, { products: 40 });
    const cluster = ['--cluster', (await startRedis()).url];
    const workers = ['shop', 'shop', 'other'].map((name) => launch(shop.folder, ['worker', name, ...cluster]));
    const { stdout } = await spawn(shop, `crawl shop other --json --changes {spider}.jsonl ${cluster.join(' ')}`);
    expect(JSON.parse(stdout)).toMatchObject(Array(2).fill({ counters: { products: 40, parts: 80 } }));
    expect([shop.changes('shop.jsonl').length, readFileSync(join(shop.folder, 'killed'), 'utf8')]).toEqual([40, '']);
    await workers[2].says('info: saw /7\n');
  });
});

describeWithS3('with a bucket', () => {
  it("uploads a failed run's changes once it is accepted", async () => {
    const [shop, s3] = await Promise.all([dailyProject({ shop: 'checks = { minItems: 5 };' }), startS3()]);
    onTestFinished(s3.remove);
    const { status } = await shop.run('crawl shop --changes s3://data/{spider}-{run}.jsonl', s3.env);
    expect([status, existsSync(s3.path('shop-1.jsonl'))]).toEqual([1, false]);
    expect((await shop.run('accept shop', s3.env)).status).toBe(0);
    expect(parseLines(readFileSync(s3.path('shop-1.jsonl'), 'utf8'))).toMatchObject(Array(4).fill({ change: 'added' }));
  });
});
