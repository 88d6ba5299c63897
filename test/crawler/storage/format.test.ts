import { cpSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { prune } from '../../../src/crawler/storage/prune.js';
import { Store } from '../../../src/crawler/storage/store.js';
import { responseRecord } from '../../support/archives.js';
import { CHECKOUT, parseLines, scratchFolder, weir } from '../../support/harness.js';

/**
 * format-1/ holds this spider's finished crawl, a reparse of it, and a crawl that paused with a POST waiting. Users have
 * stores like it, so when a change breaks these tests, mend the change and leave the files as they are.
 */
const SPIDER = `import { Spider } from 'weir-crawler';
export default class Shop extends Spider {
  name = 'shop';
  key = 'sku';
  startUrls = ['http://127.0.0.1:41413/'];
  settings = { delayMs: 0, concurrency: 1 };
  *parse(page) {
    yield* page.followAll(page.css('a'), this.product, { category: page.get('h1::text') });
    yield page.form().submit({ q: 'mug' }, this.product, { category: 'search' });
  }
  *product(page, { category }) {
    yield { sku: page.get('.sku::text'), name: page.get('h1::text'), category };
  }
}
`;

const ITEMS = [
  { sku: 'C1', name: 'Cafetière', category: 'Kitchen' },
  { sku: 'K1', name: 'Kettle', category: 'Kitchen' },
  { sku: 'M1', name: 'Mug', category: 'search' },
];
const bySku = (items) => items.toSorted((a, b) => a.sku.localeCompare(b.sku));

function copyOfStore() {
  const folder = scratchFolder({ 'spiders/shop.ts': SPIDER, 'a.warc': responseRecord('http://a.test/', '') });
  const dataDir = join(folder, '.weir');
  cpSync(join(CHECKOUT, 'test/crawler/storage/format-1'), dataDir, { recursive: true });
  return { folder, dataDir };
}

const stateOf = (dataDir) =>
  ['.', ...readdirSync(dataDir, { recursive: true })].map((name) => {
    const stat = statSync(join(dataDir, name));
    return [name, stat.mtimeMs, stat.isFile() && readFileSync(join(dataDir, name), 'hex')];
  });

describe('a store of format 1', () => {
  it('gives its runs, its items, and the requests that wait', async () => {
    const store = new Store(copyOfStore().dataDir);
    try {
      const [paused, reparse, crawl] = store.runs();
      expect([paused, reparse, crawl]).toMatchObject([
        { id: 3, kind: 'crawl', finishedAt: null },
        { id: 2, kind: 'reparse', replays: 1 },
        { id: 1, kind: 'crawl', spider: 'shop', key: 'sku' },
      ]);
      const lines = Array.from(store.historyOf(crawl).itemsAfter(-1)).flatMap(({ items }) => items);
      expect(bySku(parseLines(lines.join('\n')))).toEqual(ITEMS);
      const jobState = store.openJobState(paused);
      const [slotKey] = jobState.slotKeys();
      const waiting = Array.from({ length: jobState.pending }, () => jobState.claim(slotKey).request);
      expect(waiting).toHaveLength(3);
      expect(waiting.at(-1)).toMatchObject({ method: 'POST', body: 'q=mug', callback: 'product' });
    } finally {
      await store.close();
    }
  });

  it('verifies, and re-parses to the same items through a redirect and a POST', async () => {
    const { folder } = copyOfStore();
    expect(await weir(folder, ['cache', 'verify'])).toMatchObject({
      status: 0,
      stdout: 'Checked 8 pages: none damaged.\n',
    });
    const { stdout, stderr } = await weir(folder, ['reparse', 'shop', '--run', '1', '-o', '-']);
    expect(bySku(parseLines(stdout))).toEqual(ITEMS);
    expect(stderr).toContain('No changes');
  });

  it('keeps its number while it is read, and becomes format 2 when a run is written', async () => {
    const { folder, dataDir } = copyOfStore();
    const formatAfter = async (...args) => {
      expect(await weir(folder, args)).toMatchObject({ status: 0 });
      return readFileSync(join(dataDir, 'format'), 'utf8');
    };
    for (const args of [['runs'], ['diff', '1', '2'], ['cache', 'export', 'b.warc']])
      expect(await formatAfter(...args)).toBe('1\n');
    expect(await formatAfter('reparse', 'shop', '--run', '1')).toBe('2\n');
  });

  it.each(['pages.mdb', 'ledger.mdb'])('is refused untouched if %s is cut short', async (name) => {
    const { folder, dataDir } = copyOfStore();
    const file = join(dataDir, name);
    for (const bytes of [statSync(file).size - 1, 12_288, 8192, 5000, 10]) {
      truncateSync(file, bytes);
      const before = stateOf(dataDir);
      const refusal = `${file} is cut short, at ${bytes.toLocaleString('en')} bytes`;
      expect(() => new Store(dataDir)).toThrow(refusal);
      await expect(prune(dataDir, null, (runs) => runs)).rejects.toThrow(refusal);
      expect(stateOf(dataDir)).toEqual(before);
    }
    const { status, stderr } = await weir(folder, ['reparse', 'shop']);
    expect([status, stderr]).toEqual([1, expect.stringContaining(`${name} is cut short`)]);
  });

  it('opens although its header counts free pages that were never written', async () => {
    const { dataDir } = copyOfStore();
    for (const name of ['pages.mdb', 'ledger.mdb']) {
      const bytes = readFileSync(join(dataDir, name));
      for (const lastPage of [144, 2048 + 144, 4096 + 144]) bytes[lastPage] += 2;
      writeFileSync(join(dataDir, name), bytes);
    }
    const store = new Store(dataDir);
    expect(store.runs()).toHaveLength(3);
    await store.close();
  });
});

it('leaves a store of a newer format untouched', async () => {
  const { folder, dataDir } = copyOfStore();
  writeFileSync(join(dataDir, 'format'), '3\n');
  const before = stateOf(dataDir);
  const refusal = /has format 3, and this weir reads formats up to 2/;
  expect(() => new Store(dataDir)).toThrow(refusal);
  await expect(prune(dataDir, null, (runs) => runs)).rejects.toThrow(refusal);
  for (const args of [
    ['reparse', 'shop'],
    ['cache', 'verify'],
    ['cache', 'import', 'a.warc'],
  ])
    expect(await weir(folder, args)).toMatchObject({ status: 1, stderr: expect.stringMatching(refusal) });
  expect(stateOf(dataDir)).toEqual(before);
});
