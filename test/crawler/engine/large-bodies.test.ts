import { expect, it, onTestFinished, vi } from 'vitest';
import { BodyBudget } from '../../../src/crawler/downloader/body/budget.js';

it('lets small bodies pass, forgets one that was stopped, and never waits for ever', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [budget, admitted] = [new BodyBudget(), []];
  const requests = { huge: {}, stopped: {}, large: {}, small: {} };
  const sizes = { huge: 1e9, stopped: 5e6, large: 5e6, small: 1000 };
  for (const [name, holder] of Object.entries(requests))
    void budget.reserve(holder, sizes[name]).then(() => admitted.push(name));
  budget.hold(requests.stopped, 0);
  await vi.advanceTimersByTimeAsync(1000);
  expect(admitted).toEqual(['huge', 'small']);
  await vi.advanceTimersByTimeAsync(10_000);
  expect([admitted, vi.getTimerCount()]).toEqual([['huge', 'small', 'large'], 0]);
});
