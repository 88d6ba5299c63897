// These packages have no telemetry: that is in Apify's own command, which is not installed.
import { writeFileSync } from 'node:fs';
import { CheerioCrawler, log, LogLevel } from '@crawlee/cheerio';

log.setLevel(LogLevel.WARNING);
const lines = [];
const crawler = new CheerioCrawler({
  minConcurrency: 16,
  maxConcurrency: 16,
  async requestHandler({ $, enqueueLinks }) {
    const [sku, name, price] = ['.sku', 'h1', 'td.price'].map((query) => $(query).first().contents().first().text());
    lines.push(`${JSON.stringify({ sku, name, price })}\n`);
    await enqueueLinks();
  },
});
await crawler.run([process.argv[2]]);
writeFileSync('items.jsonl', lines.join(''));
