import fc from 'fast-check';
import { expect, it } from 'vitest';
import { backoffMs, retryAfterMs } from '../../../src/crawler/middleware/retry.js';
import { Signals } from '../../../src/crawler/model/signals.js';
import { Scheduler } from '../../../src/crawler/scheduler/scheduler.js';
import { Heap } from '../../../src/util/heap.js';
import { range } from '../../support/crawling.js';

/** Runs slots of ranks through a scheduler in simulated time. `serve` says how each request goes. */
function simulate(slotKeys, pace, serve) {
  const timers = new Set();
  let now = 0;
  const clock = {
    now: () => now,
    after(ms, call) {
      const timer = { at: now + ms, call };
      timers.add(timer);
      return () => timers.delete(timer);
    },
  };
  const jobState = {
    slotKeys: () => Object.keys(slotKeys),
    peek: (slotKey) => slotKeys[slotKey][0],
    claim: (slotKey) => ({ slotKey, rank: slotKeys[slotKey].shift() }),
    notes: () => new Map(),
  };
  const scheduler = new Scheduler(
    jobState,
    { delayMs: 0, perHost: 2, concurrency: 64, timeoutMs: 30_000, ...pace },
    clock,
    new Signals(),
  );
  const log = [];
  for (;;) {
    for (let start = scheduler.next(true); start !== undefined; start = scheduler.next(true)) {
      const { claim, lease } = start;
      const { connectMs = 0, answerMs = 10, result = 'answered' } = serve(claim.slotKey, log.length);
      const entry = { ...claim, start: now, sent: now + connectMs, end: now + connectMs + answerMs };
      log.push(entry);
      clock.after(connectMs, () => {
        lease.sent();
        clock.after(answerMs, () => lease.end(result));
      });
    }
    if (timers.size === 0) return log;
    const timer = [...timers].reduce((a, b) => (b.at < a.at ? b : a));
    timers.delete(timer);
    now = timer.at;
    timer.call();
  }
}

const openAt = (log, time) => log.filter(({ start, end }) => start <= time && time < end).length;

it('keeps every gap and limit, and starts all the work, whatever the hosts do', () => {
  const pace = fc.record({
    delayMs: fc.nat(300),
    perHost: fc.integer({ min: 1, max: 4 }),
    concurrency: fc.integer({ min: 1, max: 8 }),
  });
  const answer = fc.record({
    connectMs: fc.nat(400),
    answerMs: fc.integer({ min: 1, max: 3000 }),
    result: fc.constantFrom('answered', 'faulted'),
  });
  fc.assert(
    fc.property(
      pace,
      fc.array(fc.nat(12), { maxLength: 6 }),
      fc.array(answer, { minLength: 1 }),
      (limits, sizes, answers) => {
        const slotKeys = Object.fromEntries(sizes.map((size, slotKey) => [slotKey, range(size, () => 0)]));
        const log = simulate(slotKeys, limits, (_, index) => answers[index % answers.length]);
        for (const [slotKey, size] of sizes.entries()) {
          const own = log.filter((entry) => entry.slotKey === String(slotKey));
          expect(own).toHaveLength(size);
          for (const [index, { start, sent }] of own.entries()) {
            expect(Math.abs(sent - (own[index - 1]?.sent ?? -Infinity))).toBeGreaterThanOrEqual(limits.delayMs);
            expect(openAt(own, start)).toBeLessThanOrEqual(limits.perHost);
            expect(openAt(log, start)).toBeLessThanOrEqual(limits.concurrency);
          }
        }
      },
    ),
    { seed: 6, numRuns: 150 },
  );
});

it('gives the next turn to the best rank of any host', () => {
  const log = simulate({ a: [0, 3], b: [-2, 1], c: [-1, 2] }, { concurrency: 1 }, () => ({}));
  expect(log.map(({ rank }) => rank)).toEqual([-2, -1, 0, 1, 2, 3]);
});

it('leaves a quick host its share of the turns beside a slow one', () => {
  const slotKeys = { slow: range(20, () => 0), quick: range(100, () => 0) };
  const log = simulate(slotKeys, { perHost: 4, concurrency: 4 }, (slotKey) => ({
    answerMs: slotKey === 'slow' ? 9000 : 10,
  }));
  expect(log.findLast(({ slotKey }) => slotKey === 'quick').end).toBe(500);
});

it('backs off from a failing host, and comes back when it recovers', () => {
  const log = simulate({ a: range(30, () => 0) }, { delayMs: 1000 }, (_, index) => ({
    result: index < 7 ? 'faulted' : 'answered',
  }));
  const gaps = range(9, (index) => log[index + 1].sent - log[index].sent);
  expect(gaps).toEqual([1000, 1000, 2000, 4000, 8000, 8000, 8000, 1000, 1000]);
});

it('asks a host for less at once when it slows down', () => {
  const log = simulate({ a: range(60, () => 0) }, { perHost: 8 }, (_, index) => ({
    answerMs: index < 16 ? 50 : 20_000,
  }));
  expect(openAt(log, 0)).toBe(8);
  expect(openAt(log, log.at(-1).start)).toBe(1);
});

it('keeps a heap in order through removals', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(50), fc.boolean()), { maxLength: 60, size: 'max' }), (pairs) => {
      const heap = new Heap((a, b) => a.key < b.key);
      const members = pairs.map(([key, isKept]) => ({ key, isKept, heapIndex: -1 }));
      for (const member of members) heap.add(member);
      for (const member of members) if (!member.isKept) heap.remove(member);
      const drained = [];
      for (; heap.first !== undefined; heap.remove(heap.first)) drained.push(heap.first.key);
      expect(drained).toEqual(pairs.flatMap(([key, isKept]) => (isKept ? [key] : [])).toSorted((a, b) => a - b));
    }),
    { seed: 6 },
  );
});

it.each([
  ['120', 120_000],
  [' 1.5 ', 1500],
  ['Sun, 06 Nov 1994 08:49:47 GMT', 10_000],
  ['Sunday, 06-Nov-94 08:49:47 GMT', 10_000],
  ['Sun Nov  6 08:49:47 1994', 10_000],
  ['Sun, 06 Nov 1994 08:00:00 GMT', 0],
  ['-5', undefined],
  ['soon 5', undefined],
])("reads Retry-After: %s by the server's own clock", (value, ms) => {
  const headers = [
    ['date', 'Sun, 06 Nov 1994 08:49:37 GMT'],
    ['retry-after', value],
  ];
  expect(retryAfterMs({ headers }, Date.now())).toBe(ms);
});

it('doubles the wait between tries, with jitter', () => {
  const waits = range(50, () => backoffMs(100, 3));
  expect(new Set(waits).size).toBeGreaterThan(40);
  expect(waits.filter((ms) => ms < 200 || ms > 600)).toEqual([]);
});
