import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { afterAll, beforeAll, beforeEach, expect, it, vi } from 'vitest';
import { accept } from '../../../src/index.js';
import { dailyShop } from '../../support/daily-shop.js';
import { serve } from '../../support/harness.js';
import { ALL_FILES, numbered, readOutput, Run } from '../../support/outputs.js';
import { describeWithS3, startS3 } from '../../support/s3.js';
import { createSqlite } from './databases/sqlite.fixtures.js';

describeWithS3('S3', () => {
  let s3;
  beforeAll(async () => void (s3 = await startS3()));
  beforeEach(() => Object.entries(s3.env).forEach(([name, value]) => vi.stubEnv(name, value)));
  afterAll(() => s3?.remove());

  const upload = (keys, items) => new Run().attempt({ replace: keys.map((key) => `s3://data/${key}`) }, items);

  it('uploads every format', async () => {
    const items = numbered(0, 3);
    const run = new Run();
    await run.attempt(
      { replace: ['a.xlsx', ...[...ALL_FILES, 'a.xlsx', 'a.db', 'a:csv'].map((key) => `s3://data/${key}`)] },
      items,
    );
    for (const name of ALL_FILES) expect(await readOutput(s3.path(name)), name).toEqual(items);
    expect(readFileSync(s3.path('a.xlsx')).equals(readFileSync(run.path('a.xlsx')))).toBe(true);
    expect(readFileSync(s3.path('a'), 'utf8')).toMatch(/^id,name\n/);
    expect(await (await createSqlite(s3.path('a.db'))).query('SELECT * FROM shop')).toEqual(items);
  });

  it.each(['2026/03/a b+c.jsonl', 'é 日本/100%25?x=1#y.jsonl', "a=b&c;'(*)@:.jsonl"])(
    'keeps the key %s',
    async (key) => {
      await upload([key], [{ n: 1 }]);
      expect(readFileSync(s3.path(key), 'utf8')).toBe('{"n":1}\n');
    },
  );

  it('replaces an object with an empty one after a good run with no items', async () => {
    await upload(['empty.jsonl'], [{ n: 1 }]);
    await upload(['empty.jsonl'], []);
    expect(readFileSync(s3.path('empty.jsonl'), 'utf8')).toBe('');
  });

  it('keeps an object from a first run that got no items, if it has any', async () => {
    const shop = await dailyShop({}, 0);
    const crawl = async (key) => (await shop.crawl({ overwrite: `s3://data/${key}` })).error?.message;
    await upload(['kept.json', 'kept.db'], [{ n: 1 }]);
    for (const key of ['kept.json', 'kept.db']) expect(await crawl(key)).toContain('no items, and would empty');
    await upload(['kept.json'], []);
    expect([await crawl('kept.json'), await crawl('new.db')]).toEqual([undefined, undefined]);
  });

  it('sends a large file in parts, and leaves the old object if a part is lost', async () => {
    const parts = [];
    let isBroken = true;
    const proxy = await serve((incoming, response) => {
      const part = /partNumber=(\d+)/.exec(incoming.url)?.[1];
      if (part === '2' && isBroken) return void response.destroy();
      if (part !== undefined) parts.push(part);
      const { method, headers } = incoming;
      const answer = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      incoming.pipe(request(s3.env.AWS_ENDPOINT_URL + incoming.url, { method, headers }, answer).on('error', () => {}));
    });
    vi.stubEnv('AWS_ENDPOINT_URL', proxy.origin);
    writeFileSync(s3.path('large.jsonl'), 'old');
    const items = Array.from({ length: 9 }, (_, n) => ({ n, text: randomBytes(512 * 1024).toString('hex') }));
    await expect(upload(['large.jsonl'], items)).rejects.toThrow(/Can't write to s3:\/\/data\/large.jsonl/);
    expect(readFileSync(s3.path('large.jsonl'), 'utf8')).toBe('old');
    isBroken = false;
    await upload(['large.jsonl'], items);
    expect(await readOutput(s3.path('large.jsonl'))).toEqual(items);
    expect(new Set(parts)).toEqual(new Set(['1', '2']));
  });

  it('uploads nothing if the format refuses the items', async () => {
    await expect(upload(['long.xlsx'], [{ text: 'x'.repeat(32_768) }])).rejects.toThrow(/32,767/);
    expect(existsSync(s3.path('long.xlsx'))).toBe(false);
  });

  it.each([
    ['data', { AWS_SECRET_ACCESS_KEY: 'hunter2' }, /SignatureDoesNotMatch/],
    ['absent', {}, /NoSuchBucket/],
  ])('finds a fault before the run, in the bucket %s with %j', async (bucket, env, reason) => {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const error = await new Run().open({ replace: [`s3://${bucket}/a.csv`] }).catch((thrown) => thrown);
    expect(error.message).toMatch(reason);
    expect(error.message).not.toContain('hunter2');
  });

  it('keeps downloaded files, and fetches again only one that the bucket has lost', async () => {
    const shop = await dailyShop({
      *parse(page) {
        yield { file: page.download('/a.pdf') };
      },
    });
    const sent = [];
    const send = (response, _, { headers }) => {
      sent.push(headers['if-none-match'] === undefined ? 200 : 304);
      response.writeHead(sent.at(-1), { etag: '"1"' }).end('%PDF-1.4');
    };
    shop.day = { answer: (path) => (path === '/a.pdf' ? send : undefined) };
    const crawl = async (filesStore = 's3://data/files') => (await shop.crawl({ settings: { filesStore } })).items;
    await expect(crawl('s3://absent')).rejects.toThrow(/can't be kept in s3:\/\/absent\/.*NoSuchBucket/);
    const [{ file }] = await crawl();
    expect(file.path).toBe(`s3://data/files/${file.sha256}.pdf`);
    expect(await crawl('s3://data/files/')).toEqual([{ file }]);
    rmSync(s3.path(`files/${file.sha256}.pdf`));
    await crawl();
    expect([sent, readFileSync(s3.path(`files/${file.sha256}.pdf`), 'utf8')]).toEqual([[200, 304, 200], '%PDF-1.4']);
  });

  it('holds back a failed run until it is accepted', async () => {
    const shop = await dailyShop();
    const overwrite = 's3://data/daily.txt:jsonl';
    const lines = () => readFileSync(s3.path('daily.txt'), 'utf8').trim().split('\n');
    await shop.crawl({ overwrite });
    shop.day = { answer: (path) => (path === '/' ? '<a href="/p/77">One</a>' : undefined) };
    const { summary } = await shop.crawl({ overwrite });
    expect([summary.status, lines().length]).toEqual(['failed', 6]);
    await accept(shop.spider, summary.run, { settings: shop.settings });
    expect(lines()).toEqual(['{"sku":"/p/77","price":"$5"}']);
  });
});
