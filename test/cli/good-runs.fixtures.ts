import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { sleep } from '../support/crawling.js';
import { shopSite } from '../support/daily-shop.js';
import { scratchFolder, spiderSource, WEIR, weir } from '../support/harness.js';

/** A project whose first crawl, with `flags`, was good. Its sink adds each price to the file `sink`. */
export async function project(...flags) {
  const shop = await shopSite();
  const folder = scratchFolder({
    'lib/price.ts': "export const PRICE = '.price::text';",
    'spiders/shop.ts': `import { appendFileSync } from 'node:fs'; import { PRICE } from '../lib/price.ts';
    ${spiderSource(
      `startUrls = ['${shop.origin}/'];
      settings = { delayMs: 0, robots: false, retries: 0, concurrency: 1 };
      key = 'sku';
      open() { this.sinks = [{ name: 'db', write: (batch) => appendFileSync('sink', batch.map(({ item }) => item.price + ' ').join('')) }]; }
      *parse(page) { yield* page.followAll(page.css('a'), this.product); if (this.args.more) yield page.follow('/p/9', this.product); }
      *product(page) { yield { sku: page.get('h1::text'), price: page.get(PRICE) }; }`,
      'shop',
    )}`,
  });
  const run = (...args) => weir(folder, args);
  const read = (name = 'o.jsonl') => readFileSync(join(folder, name), 'utf8');
  const crawl = (...more) => run('crawl', 'shop', '-O', 'o.jsonl', ...more);
  const reparse = (...more) => run('reparse', 'shop', '-O', 'o.jsonl', ...more);
  const notes = async () => (await run('runs')).stdout.match(/(?<=\d {2})[a-z][a-z, ]*$/gm);
  /** Sends a signal when the crawl asks for its third product. */
  async function signalled(signal) {
    const child = spawn(process.execPath, [WEIR, 'crawl', 'shop', '-O', 'o.jsonl'], { cwd: folder });
    const late = () => (child.kill(signal), sleep(300).then(() => '<h1>late</h1>'));
    shop.day = { answer: (path) => (path === '/p/2' ? late : undefined) };
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
    shop.day = {};
    return { stderr, status };
  }
  expect(await crawl(...flags)).toMatchObject({ status: 0 });
  return { shop, folder, run, read, crawl, reparse, notes, signalled, good: read() };
}
