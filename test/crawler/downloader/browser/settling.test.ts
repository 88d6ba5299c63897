import { expect, it, onTestFinished, vi } from 'vitest';
import { SAMPLE_MS, Settling } from '../../../../src/crawler/downloader/browser/settling.js';

it.each([
  ['nothing', {}, 30_000, 600],
  ['a clock', { redrawnSize: 9 }, 30_000, 2300],
  ['a poll', { isPolling: true }, 30_000, 5000],
  ['a silent worker', { dueInMs: 0 }, 30_000, 10_000],
  ['a silent worker and a short timeout', { dueInMs: 0 }, 2000, 1200],
])('waits a bounded time for a page with %s', (_, work, timeoutMs, expectedMs) => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const settling = new Settling(timeoutMs);
  let ms = 0;
  for (; !settling.isDone && !settling.isRestless; ms += SAMPLE_MS) {
    vi.advanceTimersByTime(SAMPLE_MS);
    settling.add({ isParsed: true, isCutShort: false, changes: 0, requests: 0, isWaiting: false, work });
  }
  expect(ms).toBe(expectedMs);
});

it.each([
  ['comes to rest after its timer', (ms) => Number(ms >= 6000), true],
  ['never rests', (ms) => Math.floor(ms / 1000), false],
])('on a machine where each sample is slow, tells a page that %s', (_, changesAt, isDone) => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const settling = new Settling(30_000);
  for (let ms = 500; ms < 10_000 && !settling.isDone && !settling.isRestless; ms += 500) {
    vi.advanceTimersByTime(500);
    const work = ms < 6000 ? { dueInMs: 6000 - ms } : {};
    settling.add({ isParsed: true, isCutShort: false, changes: changesAt(ms), requests: 0, isWaiting: false, work });
  }
  expect([settling.isDone, settling.isDone || settling.isRestless]).toEqual([isDone, true]);
});
