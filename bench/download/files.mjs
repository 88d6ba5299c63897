// The peak memory of a crawl whose items have files. Arguments: the large file's megabytes, and `cluster` for a worker.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { withRedis } from '../cluster/processes.mjs';
import { describeMachine, printTable } from '../support/measure.mjs';

const WEIR = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const [megabytes = 1000, mode] = process.argv.slice(2);
const [PAGES, ITEMS_PER_PAGE] = [1500, 200];
const block = Buffer.alloc(1e6, randomBytes(4000));
const zipped = gzipSync(block);

const server = createServer(({ url }, response) => {
  if (url.startsWith('/page')) return void response.end();
  if (url.startsWith('/slow')) return void setTimeout(() => response.end('small'), 10);
  if (url === '/small') return void response.end('small');
  response.writeHead(200, url === '/gzip' ? { 'content-encoding': 'gzip' } : {});
  Readable.from(Array.from({ length: megabytes }, () => (url === '/gzip' ? zipped : block))).pipe(response);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const { port } = server.address();

const spider = (file, pages, items) => `import { Spider } from 'weir-crawler';
export default class Files extends Spider {
  name = 'files';
  parallel = true;
  startUrls = Array.from({ length: ${pages} }, (_, n) => 'http://127.0.0.1:${port}/page/' + n);
  settings = { delayMs: 0, robots: false, allowPrivate: true };
  *parse(page) {
    // Under another name, the files' host is slower than that of the pages.
    const url = 'http://localhost:${port}/${file}' + (${pages} > 1 ? page.url.slice(page.url.lastIndexOf('/')) : '');
    for (let n = 0; n < ${items}; n++) yield { n, text: 'x'.repeat(200), file: ${file === 'none' ? 'null' : 'page.download(url)'} };
  }
  close() { console.log(process.resourceUsage().maxRSS); }
}`;

const toMb = (kilobytes) => Math.round((Number.parseInt(kilobytes, 10) * 1024) / 1e6);

/** Gives the peak of the command, and that of its worker. */
async function crawl(file, { pages = 1, items = 1, sha256, redis, nodeFlags = [] }) {
  const cwd = mkdtempSync(join(tmpdir(), 'weir-bench-'));
  writeFileSync(join(cwd, 'files.ts'), spider(file, pages, items));
  const flags = redis === undefined ? [] : ['--cluster', redis];
  const worker = redis && spawn(process.execPath, [WEIR, 'worker', 'files.ts', ...flags], { cwd });
  const reported = worker && once(worker.stdout, 'data');
  try {
    const command = [...nodeFlags, WEIR, 'crawl', 'files.ts', '-O', 'items.jsonl', ...flags];
    const { stdout } = await promisify(execFile)(process.execPath, command, { cwd });
    const lines = readFileSync(join(cwd, 'items.jsonl'), 'utf8').trim().split('\n');
    const kept = JSON.parse(lines.at(-1)).file;
    assert.equal(lines.length, pages * items);
    if (kept !== null) assert.equal(statSync(join(cwd, kept.path)).size, kept.bytes);
    if (sha256 !== undefined) assert.equal(kept.sha256, sha256);
    return [stdout, ...((await reported) ?? [])].map(toMb);
  } finally {
    worker?.kill('SIGKILL');
    rmSync(cwd, { recursive: true });
  }
}

const hash = createHash('sha256');
for (let count = 0; count < megabytes; count++) hash.update(block);
const sha256 = hash.digest('hex');
// The items would not all fit in this heap.
const many = { pages: PAGES, items: ITEMS_PER_PAGE, nodeFlags: ['--max-old-space-size=96'] };
const rows = [['Peak memory', ...(mode === 'cluster' ? ['Coordinator', 'Worker'] : ['Crawl'])]];
const add = (label, peaks, base) =>
  rows.push([label, ...peaks.map((peak, at) => `${peak} MB${base ? ` (${peak - base[at]} more)` : ''}`)]);

async function measure(redis) {
  const small = await crawl('small', { redis });
  add('One small file', small);
  add(`One file of ${megabytes} MB`, await crawl('plain', { redis, sha256 }), small);
  if (redis !== undefined) return;
  add('The same, sent as gzip', await crawl('gzip', { sha256 }), small);
  const plain = await crawl('none', many);
  add(`${PAGES * ITEMS_PER_PAGE} items with no files`, plain);
  add('The same, waiting for a slow host', await crawl('slow', many), plain);
}

await (mode === 'cluster' ? withRedis(measure) : measure()).finally(() => server.close());
console.log(describeMachine());
printTable(rows);
