import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { project, range, redirect, site } from '../../support/crawling.js';

const HEADERS = { authorization: 'Bearer hush-1', 'x-api-key': 'hush-2', 'x-acme': 'hush-3', cookie: 'id=hush-4' };

function filesHolding(text: string, folder: string) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (name) => statSync(join(folder, name)).isFile() && readFileSync(join(folder, name), 'latin1').includes(text),
  );
}

async function pausedCrawl(requests: number) {
  const host = await site({ '/old': (response, _, { url }) => redirect(url.replace('old', 'new'))(response), '*': '' });
  const shop = project({
    start: () =>
      range(requests, (id) => new Request(`${host.origin}/old?id=${id}`, { headers: HEADERS, data: { t: 'hush-1' } })),
    *parse(_page, data) {
      yield { hasData: data.t === 'hush-1' };
    },
  });
  await shop.crawl({ maxPages: 3 });
  return { ...shop, log: host.log };
}

it("resumes with a request's credentials, and leaves none of them in the store's files", async () => {
  const { crawl, dataDir, log } = await pausedCrawl(300);
  expect(filesHolding('hush-', dataDir)).toEqual([]);
  const { items } = await crawl();
  expect(items).toEqual(range(300, () => ({ hasData: true })));
  expect(log).toHaveLength(600);
  for (const { headers } of log) expect(headers).toMatchObject(HEADERS);
  expect([filesHolding('hush-', dataDir), readdirSync(join(dataDir, 'work'))]).toEqual([[], []]);
});

it('refuses to resume without the key to the headers, and sends nothing without them', async () => {
  const { crawl, dataDir, log } = await pausedCrawl(10);
  const sent = log.length;
  rmSync(join(dataDir, 'work/1/key'));
  await expect(crawl()).rejects.toThrow(/work\/1\/key is gone.*--fresh/);
  expect(log).toHaveLength(sent);
});
