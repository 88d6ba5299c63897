import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Signals } from '../../../src/crawler/model/signals.js';
import { ReplayOrder } from '../../../src/crawler/replay/order.js';
import { range } from '../../support/crawling.js';

/** Pages by rank, each with the higher ranks that it offers. Some ranks are never offered, which leaves gaps. */
const sites = fc.array(fc.array(fc.integer({ min: 1, max: 12 }), { maxLength: 4 }), { minLength: 1, maxLength: 60 });

function oneAtATime(offersOf) {
  const seen = new Set([0]);
  return range(100).filter((rank) => seen.has(rank) && offersOf(rank).map((offer) => seen.add(offer)));
}

it('commits as it would one at a time, however work and claims are delayed, and with little room', async () => {
  const property = fc.asyncProperty(
    sites,
    fc.integer({ min: 1, max: 4 }),
    fc.scheduler(),
    async (steps, room, chance) => {
      const offersOf = (rank) => (steps[rank] ?? []).map((step) => rank + step);
      const [seen, frontier, committed] = [new Set([0]), [0], []];
      const claim = () => ({ rank: frontier.shift(), id: 0 });
      const signals = new Signals();
      const order = new ReplayOrder({ peek: () => frontier[0], claim }, signals, room, room);
      let most = 0;

      async function request(claimed) {
        const outcome = { items: [], requests: offersOf(claimed.rank) };
        await order.inOrder(claimed, chance.schedule(Promise.resolve(() => outcome)));
        committed.push(claimed.rank);
        const fresh = outcome.requests.filter((rank) => !seen.has(rank) && seen.add(rank));
        frontier.push(...fresh);
        frontier.sort((a, b) => a - b);
        signals.emit('committing', claimed, outcome);
        await chance.schedule(Promise.resolve()).then(wake);
      }

      const wake = () => {
        for (let start = order.next(true); start !== undefined; start = order.next(true)) void request(start.claim);
        most = Math.max(most, order.inFlight);
      };
      signals.on('wake', wake);
      wake();
      void chance.schedule(Promise.resolve()).then(() => (signals.emit('startRequestsQueued'), wake()));
      await chance.waitIdle();
      expect(committed).toEqual(oneAtATime(offersOf));
      expect(most).toBeLessThanOrEqual(room * 2 + 12);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 400 });
});
