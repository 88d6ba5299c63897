import { expect, it } from 'vitest';
import { z } from 'zod';
import { parse, Request, runCallback, Spider } from '../../../src/index.js';
import { site } from '../../support/crawling.js';
import { weir } from '../../support/harness.js';
import { readOutput } from '../../support/outputs.js';
import { collect, sorted, spiderFolder } from '../../support/spiders.js';

const IDS = [7301234567890123457n, 7301234567890123458n];
const ITEMS = IDS.map((id) => ({ id: String(id), type: 'bigint' }));
const api = () => site({ '/': `[${IDS.map((id) => `{"id":${id}}`).join()}]`, '/one': (_, __, { url }) => url });

class Posts extends Spider {
  name = 'posts';
  unique = 'id';
  transforms = [(item) => ({ ...item, type: typeof item.id })];
  schema = z.object({ id: z.bigint(), type: z.string() });

  *parse(page) {
    for (const { id } of page.json())
      yield new Request(new URL('/one', page.url), { json: { id }, callback: this.post, data: { id } });
  }

  *post(_, { id }) {
    yield { id };
  }
}

it('reads them from every kind of JSON in a page', () => {
  const json = `{"id":${IDS[0]}}`;
  const page = parse(`<script type=application/ld+json>${json};</script><script id=__NEXT_DATA__>${json}</script>`);
  for (const value of [parse(json).json(), page.jsonLd()[0], page.nextData()]) expect(value).toEqual({ id: IDS[0] });
});

it('keeps them exact through bodies, data, transforms, a schema, unique and sinks', async () => {
  const server = await api();
  const written = [];
  const sinks = [{ name: 'list', write: (batch) => void written.push(...batch.map(({ item }) => item)) }];
  const { items } = await collect(Object.assign(new Posts(), { startUrls: [server.origin], sinks }));
  expect([sorted(items), sorted(written)]).toEqual([ITEMS, ITEMS]);
  expect(sorted(server.hits('/one').map(({ body }) => body))).toEqual(IDS.map((id) => `{"id":${id}}`));
});

it('keeps them exact in runCallback() and in a form', async () => {
  const { requests } = await runCallback(new Posts(), 'parse', parse(`[{"id":${IDS[0]}}]`, { url: 'https://a.test/' }));
  expect(requests).toMatchObject([{ data: { id: IDS[0] } }]);
  expect(new Request('https://a.test/', { form: { id: IDS[0] } }).body).toBe(`id=${IDS[0]}`);
});

it('keeps them exact over a pause and on threads, in each format and in a diff', async () => {
  const folder = spiderFolder(`startUrls = ['${(await api()).origin}']; key = 'id'; parallel = true;
    *parse(page) { for (const { id } of page.json()) yield page.follow('/one?' + id, this.post, { id }); }
    *post(_, { id }) { yield { id: id + BigInt(process.env.STEP ?? 0), type: typeof id }; }`);
  const files = ['a.jsonl', 'a.json', 'a.csv', 'a.xml', 'a.parquet'];
  const crawl = ['crawl', 'spider.ts', ...files.flatMap((name) => ['-o', name])];
  await weir(folder, [...crawl, '-s', 'maxPages=1']);
  expect((await weir(folder, crawl)).stderr).toMatch(/resum/i);
  for (const name of files) expect(sorted(await readOutput(`${folder}/${name}`)), name).toEqual(ITEMS);
  const { stdout, stderr } = await weir(folder, ['reparse', 'spider.ts', '--workers', '2'], { STEP: '1' });
  expect(stdout + stderr).toMatch(/1 item added, 1 gone[^]*7301234567890123459[^]*7301234567890123457/);
}, 60_000);
