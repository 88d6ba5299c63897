// The cost of one exchange beside bare clients, and the memory that hostile bodies take. Arguments: speed, memory.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { describeMachine, median, printTable } from '../support/measure.mjs';
import { nodeClient, undiciClient, weirClient } from './clients.mjs';

const IN_FLIGHT = 16;
const PAGES_PER_ROUND = 3000;
const ROUNDS = 5;

const start = (file, args = []) => fork(new URL(file, import.meta.url), args);

async function round(fetch, url, page) {
  let left = PAGES_PER_ROUND;
  const [startTime, startCpu] = [performance.now(), process.cpuUsage()];
  const loop = async () => {
    while (left-- > 0) assert(page.equals(await fetch(url)));
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, loop));
  const { user, system } = process.cpuUsage(startCpu);
  return { rate: (PAGES_PER_ROUND * 1000) / (performance.now() - startTime), cpu: (user + system) / PAGES_PER_ROUND };
}

async function speed(origin) {
  const clients = { weir: weirClient(), 'undici request()': undiciClient(), 'node:http': nodeClient() };
  const page = await clients['node:http'](`${origin}/plain`);
  const rows = [['40 KB page', ...Object.keys(clients)]];
  for (const kind of ['plain', 'chunked', 'gzip']) {
    const results = Object.values(clients).map((fetch) => ({ fetch, rounds: [] }));
    // The first round only warms up.
    for (let i = 0; i <= ROUNDS; i++) {
      for (const { fetch, rounds } of results) rounds.push(await round(fetch, `${origin}/${kind}`, page));
    }
    const middle = (rounds, name) => Math.round(median(rounds.slice(1).map((result) => result[name])));
    rows.push([kind, ...results.map(({ rounds }) => `${middle(rounds, 'rate')}/s, ${middle(rounds, 'cpu')} µs CPU`)]);
  }
  printTable(rows);
}

async function memory(origin) {
  const counts = [1, 16, 64];
  const rows = [['Given up, at once', ...counts]];
  for (const kind of ['gzip-bomb', 'brotli-bomb', 'stacked-bomb', 'endless', 'endless-gzip']) {
    const row = [kind];
    for (const count of counts) {
      const [{ codes, ms, peakMb }] = await once(start('hostile.mjs', [`${origin}/${kind}`, count]), 'message');
      assert.deepEqual(codes, ['too-large']);
      row.push(`${(ms / 1000).toFixed(1)} s, ${Math.round(peakMb)} MB`);
    }
    rows.push(row);
  }
  printTable(rows);
}

const server = start('server.mjs');
const [port] = await once(server, 'message');
const wanted = process.argv.slice(2);
console.log(describeMachine());
for (const part of [speed, memory]) {
  if (wanted.length === 0 || wanted.includes(part.name)) await part(`http://127.0.0.1:${port}`);
}
server.disconnect();
