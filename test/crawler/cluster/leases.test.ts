/** The deadlines that keep a stale worker from sending, at moments that a whole process can't be stopped at. */
import { expect, it, onTestFinished, vi } from 'vitest';
import { Errand } from '../../../src/crawler/cluster/coordinator/errand.js';
import { Member } from '../../../src/crawler/cluster/coordinator/member.js';
import { clock } from '../../../src/crawler/cluster/protocol.js';
import { Labour } from '../../../src/crawler/cluster/worker/labour.js';
import { resolveSettings } from '../../../src/crawler/spider/settings.js';
import { site } from '../../support/crawling.js';

const download = (url) => ({ order: { url, method: 'GET', headers: {}, body: null }, options: { named: true } });

it.each([-86_400_000, 86_400_000])('gives a deadline by the clock of a worker that is %i ms off', (skew) => {
  const carried = [];
  const member = new Member('w', { carry: (assignment) => carried.push(assignment) });
  const before = clock();
  member.lapsedAt(before + skew);
  // A reading that was long on its way must not shorten the time allowed.
  member.lapsedAt(before + skew - 60_000);
  const [taken, untaken] = [new Errand(download('a'), false), new Errand(download('b'), false)];
  member.give(taken);
  member.give(untaken);
  const [{ id }, { startBy }] = carried;
  expect(startBy - skew).toBeLessThanOrEqual(clock() + untaken.allowanceMs);
  expect(startBy - skew).toBeGreaterThan(before + untaken.allowanceMs / 2);
  member.hear(id, { kind: 'taken' });
  expect(member.lapsedAt(startBy)).toEqual([]);
  expect(member.lapsedAt(startBy + 1)).toEqual([untaken]);
});

it('sends nothing that is past its deadline, even if the worker froze while it was connecting', async () => {
  const { origin, urls } = await site({ '*': 'page' });
  const reports = [];
  const labourWith = (timeoutMs) => {
    const labour = new Labour(
      { ...resolveSettings([]), timeoutMs },
      {},
      { write: ({ kind, fault }) => reports.push(fault ?? kind) },
    );
    onTestFinished(() => labour.close());
    return labour;
  };
  await labourWith(60_000).perform({ id: 1, startBy: clock() - 1, work: download(`${origin}/late`) });
  expect(reports).toEqual([]);

  // With its timer held back, as when the connection is ready first on waking.
  const labour = labourWith(60_000);
  const frozen = labour.perform({ id: 2, startBy: clock() + 30_000, work: download(`${origin}/frozen`) });
  const now = vi.spyOn(performance, 'now').mockReturnValue(clock() + 91_000);
  await frozen.finally(() => now.mockRestore());
  await labour.perform({ id: 3, startBy: Infinity, work: download(`${origin}/timely`) });
  expect(reports).toEqual([
    'taken',
    expect.objectContaining({ code: 'timeout', sent: false }),
    'taken',
    'sent',
    'page',
  ]);
  expect(urls()).toEqual(['/timely']);
});
