// Timing and printing that the benchmarks share.
import { availableParallelism, cpus } from 'node:os';

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The mean milliseconds of a call, over as many calls as fill `budgetMs`. */
export function meanMs(call, budgetMs) {
  const start = performance.now();
  let calls = 0;
  do {
    call();
    calls++;
  } while (performance.now() - start < budgetMs);
  return (performance.now() - start) / calls;
}

/** The median milliseconds of each named call. They take turns, so that a noisy moment hits them all. */
export function race(calls, { rounds = 5, budgetMs = 100 } = {}) {
  const times = Object.keys(calls).map(() => []);
  // Round 0 only warms up.
  for (let round = 0; round <= rounds; round++) {
    Object.values(calls).forEach((call, index) => times[index].push(meanMs(call, budgetMs)));
  }
  return Object.fromEntries(Object.keys(calls).map((name, index) => [name, median(times[index].slice(1))]));
}

export function describeMachine() {
  return `${cpus()[0].model.trim()}, ${availableParallelism()} cores, Node ${process.version}`;
}

/** Prints rows with the first column to the left and the others to the right. */
export function printTable(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => String(row[column]).length)));
  const pad = (cell, column) => String(cell)[column === 0 ? 'padEnd' : 'padStart'](widths[column]);
  for (const row of rows) console.log(row.map(pad).join('  '));
}
