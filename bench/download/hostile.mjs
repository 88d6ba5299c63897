// Fetches one hostile URL several times at once, in a process of its own so that its peak memory is its own.
import { weirClient } from './clients.mjs';

const [url, count] = process.argv.slice(2);
const fetch = weirClient();
const start = performance.now();
const results = await Promise.allSettled(Array.from({ length: Number(count) }, () => fetch(url)));
const codes = [...new Set(results.map(({ reason }) => reason?.fault.code))];
process.send({ codes, ms: performance.now() - start, peakMb: process.resourceUsage().maxRSS / 1000 }, () =>
  process.exit(),
);
