// The peak memory of a crawl that has many large pages in flight. Arguments: pages, megabytes each, the command's file.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { describeMachine, printTable } from '../support/measure.mjs';

const [pages = 64, megabytes = 30, weir = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))] =
  process.argv.slice(2);
const body = Buffer.alloc(megabytes * 1e6, `${randomBytes(2000).toString('hex')}\n`);
const zipped = gzipSync(body);
const server = createServer(({ url }, response) => {
  const isZipped = url.startsWith('/gzip');
  response.writeHead(200, { 'content-type': 'text/plain', ...(isZipped ? { 'content-encoding': 'gzip' } : {}) });
  response.end(isZipped ? zipped : body);
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const spider = (kind) => `import { Spider } from 'weir-crawler';
export default class Large extends Spider {
  name = 'large';
  startUrls = Array.from({ length: ${pages} }, (_, n) => 'http://127.0.0.1:${server.address().port}/${kind}/' + n);
  settings = { concurrency: ${pages}, perHost: ${pages}, delayMs: 0, robots: false, timeoutMs: 300_000 };
  *parse(page) { yield { bytes: page.body.length }; }
  close() { console.log(process.resourceUsage().maxRSS); }
}`;

async function crawl(cwd) {
  const command = ['--max-old-space-size=512', weir, 'crawl', 'large.ts', '-O', 'items.jsonl'];
  const { stdout } = await promisify(execFile)(process.execPath, command, { cwd });
  assert.equal(readFileSync(join(cwd, 'items.jsonl'), 'utf8'), `{"bytes":${body.length}}\n`.repeat(pages));
  return `${Math.round(stdout / 1024)} MB`;
}

const rows = [[`${pages} pages of ${megabytes} MB`, 'First crawl', 'Second crawl']];
for (const kind of ['plain', 'gzip']) {
  const cwd = mkdtempSync(join(tmpdir(), 'weir-bench-'));
  writeFileSync(join(cwd, 'large.ts'), spider(kind));
  rows.push([kind, await crawl(cwd), await crawl(cwd)]);
  rmSync(cwd, { recursive: true });
}
console.log(describeMachine());
printTable(rows);
server.close();
